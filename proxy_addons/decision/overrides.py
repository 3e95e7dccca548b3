"""A method or path that a request asks its origin to use in place of its own."""

import hashlib
from dataclasses import replace

from proxy_addons.formats.content import Content
from proxy_addons.formats.readings import readings
from proxy_addons.model.request import Request
from proxy_addons.model.text import printable, shorten
from proxy_addons.model.verdict import Verdict


def with_overrides(verdict: Verdict, request: Request) -> Verdict:
    """A verdict describes one reading. The approver must see the others, and a grant must be for them too."""
    bare = Request(request.method, request.target.at(request.target.path))
    plain, every = ({part for way in readings(Content(it)) for part in way} for it in (bare, request))
    if not (verdict.operation and (others := ", ".join(sorted(every - plain)))):
        return verdict
    remark = f" (may be read as {printable(shorten(others, 100))})"
    exactly = hashlib.sha256(ascii(others).encode()).hexdigest()[:32]
    operation = verdict.operation
    summary, target = operation.summary + remark, f"{operation.target}{remark} {exactly}"
    return replace(verdict, operation=replace(operation, summary=summary, target=target))
