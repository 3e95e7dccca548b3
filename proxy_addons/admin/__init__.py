"""The admin port: open health and metrics, and behind a token the JSON API and the console."""

from proxy_addons.admin.app import create_app
from proxy_addons.admin.backend import Backend, Installation
from proxy_addons.admin.slack import SlackCourier

__all__ = ["Backend", "Installation", "SlackCourier", "create_app"]
