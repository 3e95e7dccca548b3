"""The reads that the gateway makes to understand a write. Each is judged as the agent's own would be."""

from collections.abc import Iterable

from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.model.findings import Inquiry
from proxy_addons.model.request import Bytes, Headers, Request, Response
from proxy_addons.model.target import Target

UNASKED = Response(0, "nothing was sent")

_ABOUT_THE_WRITE = ("content-", "accept", "idempotency-", "if-", "git-protocol", "range", "digest")


def ask(
    write: Request, resource: str, body: bytes = b"", headers: Iterable[tuple[str, str]] = ()
) -> Inquiry[Content]:
    """From the write's own origin, with its credentials. Raises `Unreadable` unless the answer is a 200."""
    kept = [field for field in write.headers.fields if not field[0].lower().startswith(_ABOUT_THE_WRITE)]
    target = write.target.at(resource)
    read = Request(
        "POST" if body else "GET", target, Headers([*kept, *headers]), Bytes(body), write.principal
    )
    answer = yield read
    if answer.status != 200:
        raise Unreadable(f"it answered {answer.status}" if answer.status else answer.phrase)
    return content_of(answer)


def content_of(answer: Response) -> Content:
    return Content(Request("", Target("https", "", 443), answer.headers, answer.body))


def unaided[T](inquiry: Inquiry[T]) -> T:
    """What an inquiry finds when the origin can't be asked."""
    try:
        next(inquiry)
        while True:
            inquiry.send(UNASKED)
    except StopIteration as end:
        found: T = end.value
        return found
