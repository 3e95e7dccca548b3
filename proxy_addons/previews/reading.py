"""What a preview leaves out: a body or a file a page at a time, and the values behind its masks."""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from proxy_addons.formats.archives import Unpacker, allowance_for
from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.formats.streams import Bomb, Stream
from proxy_addons.model.request import Request
from proxy_addons.previews.fields import PARTS, rows_of
from proxy_addons.previews.files import MARGIN, uploaded
from proxy_addons.previews.masking import Masker, Redact, inert

PAGE = 200_000


@dataclass(frozen=True)
class BodyPage:
    path: str | None
    """Of the file, if it is not a page of the body itself."""
    number: int
    text: str
    next: int | None


def page_of(request: Request, redact: Redact, number: int, file: int | None = None) -> BodyPage | None:
    """Of the body, or of one of the preview's files. Both count from 1. Raises `Unreadable`."""
    content, masker = Content(request), Masker(redact)
    allowance = allowance_for(request.body.size)
    try:
        files = uploaded(content, Unpacker(allowance))
        chosen = next(islice(files, file - 1, None), None) if file else None
        if file and not chosen:
            return None
        allowance.expect(number * PAGE)
        pages = list(islice(_pages(chosen.chunks if chosen else content.chunks()), number - 1, number + 1))
    except Bomb as bomb:
        raise Unreadable(str(bomb)) from None
    clean = masker.code if file else masker.prose
    path = masker.line(chosen.path[:1000]) if chosen else None
    return BodyPage(path, number, clean(pages[0]), number + 1 if pages[1:] else None) if pages else None


def revealed(request: Request, redact: Redact, hide: Redact, row: str) -> list[str]:
    """The values of a row that `Preview.masked` names. `hide` keeps back the gateway's own secrets."""
    content, masker = Content(request), Masker(redact)
    with suppress(Unreadable):
        for part in PARTS:
            if row.startswith(f"{part}."):
                rows = islice(rows_of(content, part), 5000)
                return [
                    inert(hide(it[:PAGE])) for name, it in rows if f"{part}.{masker.line(name[:2000])}" == row
                ]
    return []


def _pages(chunks: Iterable[bytes]) -> Iterator[str]:
    """A page ends after a line or a field where it can, so that a credential is not cut from its name."""
    stream, decoder = Stream(chunks), codecs.getincrementaldecoder("utf-8")("backslashreplace")
    while data := stream.peek(PAGE):
        breaks = (data.rfind(mark, -MARGIN) + 1 for mark in (b"\n", b"&", b",", b" "))
        length = next(filter(None, breaks), PAGE) if len(data) == PAGE else len(data)
        yield decoder.decode(stream.read(length), final=not stream.peek(1))
