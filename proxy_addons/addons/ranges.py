"""Keeps a secret from coming back in pieces too small to recognise.

A range is asked for with a margin on each side, so that a secret which touches it arrives whole and is
masked. The margins are then cut off, and the client gets just what it asked for.
"""

import re
from collections.abc import Iterable

from proxy_addons.engine.bodies import Reader
from proxy_addons.engine.flow import Flow
from proxy_addons.formats.ranges import Asked, Given
from proxy_addons.model.request import Headers, Request, Response
from proxy_addons.model.verdict import Reason, Stop, fail

LEAST_MARGIN = 4096

_RANGES = ("x-ms-range", "range")
"""Azure's own header outranks the usual one."""
_DOWNLOADS = ("GET", "HEAD", "POST")
"""With another method, a range names the bytes to change. If a part comes back even so, it is withheld."""
_UNCHECKED = fail(
    Reason.ORIGIN, "This part of the answer can't be checked for the gateway's secrets. Ask for all of it."
)


def margin_for(secrets: Iterable[str]) -> int:
    """The longest spelling of a character takes six."""
    return max([LEAST_MARGIN, *(6 * len(secret) for secret in secrets)])


def widened(request: Request, margin: int) -> Headers:
    """Several ranges at once are not passed on: a server may always answer those with the whole."""
    headers = request.headers
    for name in _RANGES if request.method.upper() in _DOWNLOADS else ():
        if asked := Asked.parse(headers.get(name)):
            headers = headers.with_field(name.title(), asked.header(margin))
            headers = headers.with_field("Accept-Encoding", "identity")
        elif "bytes" in headers.get(name).lower():  # some APIs count pages in other units
            headers = headers.without(name)
    return headers


def narrow(flow: Flow, margin: int, *, was_encoded: bool) -> None:
    """For an answer that is already being scrubbed."""
    headers = flow.head.headers
    described = f"{headers.get('content-range', '')} {headers.get('content-type', '')}".lower()
    if flow.head.status_code != 206 or not re.search(r"\bbytes\b|byteranges", described):
        return
    asked = next(filter(None, (Asked.parse(flow.egress.headers.get(name)) for name in _RANGES)), None)
    given = Given.parse(headers.get("content-range", ""))
    if was_encoded or not (asked and given):
        raise Stop(_UNCHECKED)
    if given.total is not None and asked.start >= given.total:
        flow.answer(
            Response(416, "Range Not Satisfiable", Headers([("Content-Range", f"bytes */{given.total}")]))
        )
        return
    if not (part := given.within(asked, margin)):
        raise Stop(_UNCHECKED)
    for name in ("content-md5", "content-digest"):
        headers.pop(name, None)
    headers["Content-Range"], headers["Content-Length"] = part.header(), str(part.stop - part.start)
    flow.reader = _Sliced(
        flow.reader, part.start - given.start, part.stop - part.start, given.stop - part.stop
    )


class _Sliced:
    """The far margin is read before the last bytes are given out, so that an answer cut short gives none."""

    def __init__(self, source: Reader, before: int, length: int, after: int) -> None:
        self._source, self._before, self._left, self._after = source, before, length, after

    async def read(self) -> bytes:
        while self._left:
            data = await self._next()
            data, self._before = data[self._before :], max(self._before - len(data), 0)
            wanted = data[: self._left]
            self._left -= len(wanted)
            self._after -= len(data) - len(wanted)
            while not self._left and self._after > 0:
                self._after -= len(await self._next())
            if wanted:
                return wanted
        return b""

    async def _next(self) -> bytes:
        if not (data := await self._source.read()):
            raise Stop(_UNCHECKED)
        return data
