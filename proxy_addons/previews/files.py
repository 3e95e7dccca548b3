"""The files of an upload, through its archives."""

from collections.abc import Iterator

from proxy_addons.formats.archives import File, Unpacker, allowance_for
from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.formats.streams import Bomb, Stream
from proxy_addons.formats.uploads import UTF16_MARKS, files_in
from proxy_addons.model.findings import ShownFile
from proxy_addons.previews.masking import Masker
from proxy_addons.previews.preview import Extent, Preview

MOST_FILES = 5000
START = 200_000
"""Of each file. The rest can be paged through."""
MARGIN = 8192
"""Masked along with the start and then dropped, so that no key is cut in two and left unmasked."""


def uploaded(content: Content, unpacker: Unpacker) -> Iterator[File]:
    """In the order that they are listed."""
    return (inner for file in files_in(content) for inner in unpacker.files(file) if not inner.inline)


def add_files(preview: Preview, content: Content, masker: Masker) -> None:
    unpacker, room, count = Unpacker(allowance_for(content.request.body.size)), int(Extent.WHOLE), 0
    try:
        for count, file in enumerate(uploaded(content, unpacker), 1):
            if count <= MOST_FILES:
                preview.files.append(shown := _shown(file, masker, min(room, START)))
                room = max(room - len(shown.text), 0)
    except (Unreadable, Bomb) as error:
        preview.omitted.append(f"Its files are not all listed: {masker.line(str(error))}.")
    if count > MOST_FILES:
        preview.omitted.append(f"Only {MOST_FILES:,} of its {count:,} files are listed.")
    for path, cause in list(unpacker.unopened.items())[:10]:
        preview.warnings.append(f"{masker.line(path[:300])} was not screened: {cause}.")


def as_text(start: bytes) -> str | None:
    """None for what is plainly not text."""
    encoding = "utf-16" if start.startswith(UTF16_MARKS) else "utf-8-sig"
    sample = start[:4096].decode(encoding, errors="replace")
    if sample.count("\ufffd") + sample.count("\0") > len(sample) // 8 + 1:
        return None
    return start.decode(encoding, errors="backslashreplace")


def _shown(file: File, masker: Masker, room: int) -> ShownFile:
    stream = Stream(file.chunks)
    start = stream.read(room + MARGIN)
    size = len(start) + sum(map(len, stream.pieces()))
    path, text = masker.line(file.path[:1000]), as_text(start)
    if text is None:
        return ShownFile(path, f"binary, {size:,} bytes", whole=False)
    shown = masker.code(text) if room else ""
    whole = size == len(start) and bool(room or not size)
    return ShownFile(path, f"{size:,} bytes", shown.removesuffix("\n") if whole else shown[:-MARGIN], whole)
