"""Git LFS uploads (git-lfs/docs/api): a batch names the objects, and its answer says where each one goes.

Those places can be on any host. The gateway adds a ticket to the headers that the answer tells the client to
send there. A ticket is good for one agent, one URL and the content with one hash, so any worker can check it.
"""

import hashlib
import hmac
import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.model.request import Bytes, Headers, Request, Response
from proxy_addons.model.target import Target
from proxy_addons.model.verdict import Stop
from proxy_addons.services.git import LFS

UPLOAD = "git.lfs_upload"
TICKET = "Holdgate-Ticket"
TICKET_SECONDS = 6 * 3600

_METHODS = {"upload": "PUT", "verify": "POST"}
_TICKET = re.compile(r"((\d{1,12}) ([0-9a-f]{64}) (\d{1,15})) (\w+)", re.ASCII)

type Sign = Callable[[str], str]


def repository(url: str) -> str:
    """The same for a push, its first request and its batches."""
    return re.sub(r"(\.git)?/(git-receive-pack|info/refs|info/lfs/objects/batch)(\?.*)?$", "", url)


def objects_in(batch: Request) -> dict[str, int]:
    """Ids and sizes. Empty if any is unclear."""
    with suppress(Unreadable, KeyError, TypeError, ValueError):
        objects = {item["oid"]: int(item["size"]) for item in Content(batch).json["objects"]}
        if all(re.fullmatch(r"[0-9a-f]{64}", name) for name in objects):
            return objects
    return {}


def nothing_to_upload(objects: dict[str, int]) -> Response:
    answer = {"objects": [{"oid": name, "size": size} for name, size in objects.items()]}
    return Response(200, "OK", Headers([("Content-Type", LFS)]), Bytes(json.dumps(answer).encode()))


def with_tickets(batch: Request, answer: bytes, sign: Sign, now: float) -> bytes:
    """An answer that is not understood is left as it is."""
    objects = objects_in(batch)
    with suppress(Stop, KeyError, TypeError, ValueError, AttributeError, RecursionError):
        document = json.loads(answer)
        for item in (item for item in document["objects"] if item["oid"] in objects):
            terms = f"{now + TICKET_SECONDS:.0f} {item['oid']} {objects[item['oid']]}"
            actions: dict[str, Any] = item.get("actions") or {}
            for name in actions.keys() & _METHODS:
                signature = sign(_signed(batch, _METHODS[name], actions[name]["href"], terms))
                actions[name]["header"] = (actions[name].get("header") or {}) | {
                    TICKET: f"{terms} {signature}"
                }
        return json.dumps(document).encode()
    return answer


def ticketed(request: Request, sign: Sign, now: float) -> tuple[str, int] | None:
    """The object that the request's ticket is for, if it is a good one."""
    ticket = _TICKET.fullmatch(request.headers.get(TICKET.lower()))
    if not ticket or int(ticket[2]) < now:
        return None
    expected = sign(_signed(request, request.method, request.target.url, ticket[1]))
    return (ticket[3], int(ticket[4])) if hmac.compare_digest(expected, ticket[5]) else None


def carries_only(request: Request, name: str, size: int) -> bool:
    """The object itself, or for the call that verifies it, its id and size."""
    if request.method == "POST":
        return Content(request).body == {"oid": [name], "size": [str(size)]}
    digest = hashlib.sha256()
    for chunk in request.body.chunks():
        digest.update(chunk)
    return digest.hexdigest() == name


def _signed(request: Request, method: str, url: str, terms: str) -> str:
    return json.dumps([request.principal.name, method, Target.parse(url).url, terms])
