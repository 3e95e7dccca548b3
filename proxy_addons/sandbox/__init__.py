"""Runs a command, under bubblewrap, where the gateway is the only way out."""

from proxy_addons.sandbox.errors import CannotSeal
from proxy_addons.sandbox.gateway import GatewayInfo
from proxy_addons.sandbox.layout import Layout, plan
from proxy_addons.sandbox.process import Sandbox
from proxy_addons.sandbox.sharing import shared_gateway
from proxy_addons.sandbox.variables import sandbox_variables

__all__ = ["CannotSeal", "GatewayInfo", "Layout", "Sandbox", "plan", "sandbox_variables", "shared_gateway"]
