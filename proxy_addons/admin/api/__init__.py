"""The JSON API. The command line uses nothing else. Wherever an id goes, its first characters are enough."""

from proxy_addons.admin.api import contents, drafts, gateway, oversight, people

ROUTERS = (
    drafts.router,
    contents.router,
    oversight.router,
    people.router,
    people.for_viewers_too,
    gateway.router,
)
