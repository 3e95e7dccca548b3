"""The JSON API. The command line uses nothing else. Wherever an id goes, its first characters are enough."""

from proxy_addons.admin.api import drafts, gateway, oversight, people

ROUTERS = (drafts.router, oversight.router, people.router, people.for_viewers_too, gateway.router)
