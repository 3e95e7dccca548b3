"""Mail shown as mail, whether it is sent as a whole message or as a service's fields."""

import re
from decimal import Decimal

from proxy_addons.formats.content import Content
from proxy_addons.formats.mail import RAW_FIELDS, Mail, raw_message, read_mail
from proxy_addons.model.findings import ShownFile
from proxy_addons.previews.masking import Masker
from proxy_addons.previews.preview import Extent, Preview, Rows

_ADDRESS = r"(?:addresses|recipients)?(?:\.emailaddress)?(?:\.(?:email|address))?"
_LABELS = {
    "From": rf"from(?:emailaddress)?{_ADDRESS}|source|sender",
    "To": f"to{_ADDRESS}",
    "Cc": f"cc{_ADDRESS}",
    "Bcc": f"bcc{_ADDRESS}",
    "Reply to": f"(?:h:)?reply[-_]?to(?:_list)?{_ADDRESS}",
    "Subject": r"subject(?:\.data)?",
    "Text": r"text|body|textbody|body\.text\.data|content\.value|body\.content",
    "HTML": r"html|htmlbody|body\.html\.data",
}
_ENVELOPE = r"(?:(?:personalizations|messages?|destination|content\.simple)\.)?"
_PATTERNS = {label: re.compile(f"(?i){_ENVELOPE}(?:{names})") for label, names in _LABELS.items()}
_ROUTINE = {"mime-version", "content-type", "content-transfer-encoding"}


def show_as_mail(preview: Preview, content: Content, recipients: Decimal, masker: Masker) -> None:
    """Moves rows into the mail's own places. Those that have no such place stay, so nothing is hidden."""
    found: dict[str, list[str]] = {label: [] for label in _LABELS}
    rows = preview.fields
    if raw := raw_message(content):
        rows = _rows(read_mail(raw), masker) + [row for row in rows if row[0] not in RAW_FIELDS]
    preview.fields = []
    kinds = {name.removesuffix(".type"): value for name, value in rows if name.endswith(".type")}
    for name, value in rows:
        plain = re.sub(r"\[\d+]|\.member\.\d+", "", name).removeprefix(".")
        if plain == "content.value" and kinds.get(name.removesuffix(".value")) == "text/html":  # SendGrid's
            plain = "html"
        if label := next((label for label, pattern in _PATTERNS.items() if pattern.fullmatch(plain)), None):
            found[label].append(value)
        else:
            preview.fields.append((name, value))
    texts, pages = found.pop("Text"), found.pop("HTML")
    subject = ("Subject", " | ".join(found.pop("Subject")) or "(none)")
    total = f"{recipients:,}" if recipients.is_finite() else "not known"
    addressed = [(label, ", ".join(values)) for label, values in found.items() if values]
    # The total comes first: a long list of addresses may be cut short.
    preview.facts += [("Recipients", total), *addressed, subject]
    preview.text = "\n\n".join(texts or pages)
    preview.files += [ShownFile("The HTML version", "as its source", page) for page in pages if texts]


def _rows(mail: Mail, masker: Masker) -> Rows:
    rows = [(name, value) for name, value in mail.headers if name.lower() not in _ROUTINE]
    rows += [("html" if kind == "text/html" else "text", text) for kind, text in mail.texts]
    return [(masker.line(name), masker.prose(value[: Extent.WHOLE]).strip()) for name, value in rows]
