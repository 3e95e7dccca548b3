"""Google's APIs, by REST or by gRPC."""

from proxy_addons.formats.content import Content
from proxy_addons.formats.readings import Reading
from proxy_addons.services.hosts import google_api
from proxy_addons.services.tables import RPC, Effect, look_up


def effect(content: Content, reading: Reading) -> Effect | None:
    target = content.request.target
    if reading.method == "POST" and content.kind.startswith("application/grpc"):
        return rpc_effect(target.host, reading.path)
    found = look_up("google", google_api(target.host), reading.method, reading.path, content)
    # To Google an escaped colon is part of a name, so `things/a%3Asearch` is no search.
    dressed_up = "%3a" in target.path.lower().rpartition("/")[2].rpartition(":")[2]
    return None if found == "read" and dressed_up else found


def rpc_effect(host: str, path: str) -> Effect | None:
    """For a path like /google.pubsub.v1.Publisher/ListTopics. None if no such method is known to read."""
    service, _, method = path.removeprefix("/").partition("/")
    if not (service.startswith("google.") and ":" not in service and method.isalnum()):
        return None
    return look_up("google", google_api(host), RPC, method, None)
