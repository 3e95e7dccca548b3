"""Runs a command, under bubblewrap, where the gateway is the only way out."""

from proxy_addons.sandbox.errors import CannotSeal
from proxy_addons.sandbox.gateway import GatewayInfo
from proxy_addons.sandbox.launch import Launch
from proxy_addons.sandbox.process import Sandbox
from proxy_addons.sandbox.relay import WayOut
from proxy_addons.sandbox.sharing import shared_gateway
from proxy_addons.sandbox.workspace import Wishes

__all__ = ["CannotSeal", "GatewayInfo", "Launch", "Sandbox", "WayOut", "Wishes", "shared_gateway"]
