"""The console's pages and forms. The server renders everything, and a small script puts it in place."""

from proxy_addons.admin.console import contents, deciding, lists, queue, signin

ROUTERS = (signin.router, queue.router, contents.router, deciding.router, lists.router)
