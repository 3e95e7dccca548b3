"""A request or an answer made readable, with credentials masked and omissions stated."""

from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal

from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.formats.encoding import take
from proxy_addons.formats.uploads import is_encoded_file
from proxy_addons.model.findings import PushReport
from proxy_addons.model.request import Request, Response
from proxy_addons.previews.fields import Part, rows_of, typed
from proxy_addons.previews.files import MARGIN, add_files, as_text
from proxy_addons.previews.mail import show_as_mail
from proxy_addons.previews.masking import Masker, Redact, inert
from proxy_addons.previews.preview import Extent, Preview, Rows
from proxy_addons.previews.pushes import add_push
from proxy_addons.services import git
from proxy_addons.services.asking import content_of

MOST_ROWS = 5000

_UNNAMED = "Not known: the origin did not say what this is."
_NOT_KEPT = "The commits are not shown: the draft was stored without them."


def preview_request(request: Request, redact: Redact, recipients: Decimal | None = None) -> Preview:
    """With a count of `recipients`, it is shown as mail."""
    content, masker = Content(request), Masker(redact)
    preview = _head(content, masker)
    names = request.findings.names.items()
    preview.facts += [(masker.line(name), masker.line(words) or _UNNAMED) for name, words in names]
    if request.body.size and not _add_push(preview, content, masker):
        add_files(preview, content, masker)
        _add_body(preview, content, masker)
    if recipients is not None:
        with suppress(Unreadable):
            show_as_mail(preview, content, recipients, masker)
    return preview


def preview_answer(answer: Response, redact: Redact) -> Preview:
    content = content_of(answer)
    preview = _head(content, masker := Masker(redact))
    if answer.body.size:
        _add_body(preview, content, masker)
    return preview


def _head(content: Content, masker: Masker) -> Preview:
    preview = Preview(content.request.body.size)
    preview.headers = _rows(preview, "headers", rows_of(content, "headers"), masker)
    preview.query = _rows(preview, "query", rows_of(content, "query"), masker)
    return preview


def _add_push(preview: Preview, content: Content, masker: Masker) -> bool:
    try:
        push = git.read_push(content)
    except Unreadable:
        return False
    unexamined = PushReport([git.unexamined(*command) for command in push.commands], gaps=[_NOT_KEPT])
    add_push(preview, content.request.findings.push or unexamined, push.options, masker)
    return True


def _add_body(preview: Preview, content: Content, masker: Masker) -> None:
    with suppress(Unreadable):
        preview.fields = _rows(preview, "fields", rows_of(content, "fields"), masker)
        return
    try:
        data, whole = take(content.chunks(), Extent.WHOLE + MARGIN)
    except Unreadable as error:
        preview.omitted.append(f"The body is not shown: {error}.")
        return
    if (text := as_text(data)) is not None and not (preview.files and "\0" in text):
        preview.text = masker.prose(text) if whole else masker.prose(text)[:-MARGIN]
        preview.omitted += (
            [] if whole else [f"Only the start of the {preview.size:,} bytes of body is shown."]
        )
    elif not preview.files:
        preview.omitted.append(f"The body is {preview.size:,} bytes that are not text.")


def _rows(preview: Preview, part: Part, pairs: Iterable[tuple[str, str]], masker: Masker) -> Rows:
    rows: Rows = []
    room = int(Extent.WHOLE)
    for name, value in pairs:
        if room <= 0 or len(rows) == MOST_ROWS:
            preview.omitted.append(f"The {part.replace('fields', 'body')} has more fields than are shown.")
            break
        start, label = value[: room + MARGIN], masker.line(name[:2000])
        if preview.files and part == "fields" and len(value) > 200 and is_encoded_file(name, value):
            shown = f"(a file in base64, {len(value):,} characters)"
        else:
            shown = masker.header(name, start) if part == "headers" else masker.field(name, start)
            preview.masked += [f"{part}.{label}"] * (shown != start)
        if len(start) < len(value) and len(shown) > MARGIN:
            shown = shown[:-MARGIN] + "..."
            preview.omitted.append("A long value is cut short.")
        rows.append((label, typed(value, inert(shown))))
        room -= len(label) + len(shown)
    return rows
