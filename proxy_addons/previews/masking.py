"""Text made fit to show: credentials masked, and nothing left that a page or a terminal would act on."""

import re
from collections.abc import Callable

from proxy_addons.decision.credentials import is_placeholder
from proxy_addons.formats.redaction import CREDENTIAL_NAME
from proxy_addons.model.text import printable

type Redact = Callable[[str], str]

_SURELY = re.compile(
    r"(?:passw(?:or)?d|passphrase|secret|token|credential|cookie|authorization|otp"
    r"|(?:api|access|private|secret|client|signing|encryption)[-_]?key)s?(?:[-_]?(?:value|string|confirmation))?$",
    re.IGNORECASE,
)
"""Other names, such as `key`, `signature` and `session`, are as often those of ordinary values."""
_OPAQUE = re.compile(r"[\w+/=.%~:-]{12,}", re.ASCII)
_RANDOM_RUN = re.compile(r"(?=[a-zA-Z]*\d)(?=\d*[a-zA-Z])[a-zA-Z0-9]{12}")
_FILE_NAME = re.compile(r"\.[a-z][a-z0-9]{1,6}$")
_LABEL = re.compile(r"""\b([\w-]{1,40})["']?\s?[=:>]\s?["']?""")
_VALUE = re.compile(r"""(?:(?:bearer|basic|token) )?([^\s"'&<,;]{4,})""", re.IGNORECASE)
_CODE = re.compile(r"[(`]|\$\{")
_URL_PASSWORD = re.compile(r"(://[^\s/\\?#:@]{0,200}:)([^\s/\\?#@]{1,200})@")
_LABELLED = re.compile(CREDENTIAL_NAME.pattern.replace("$", "").replace("^", ""), re.IGNORECASE)


def mask(value: str) -> str:
    return f"(masked, {len(value):,} character{'s' * (len(value) != 1)})"


def inert(text: str) -> str:
    """Line breaks stay, and the other characters that don't print are spelled out."""
    lines = text.replace("\r\n", "\n").expandtabs(4).split("\n")
    return "\n".join(map(printable, lines))


class Masker:
    def __init__(self, redact: Redact) -> None:
        """`redact` hides the gateway's own secrets and well-known keys."""
        self._redact = redact

    def line(self, text: str) -> str:
        return printable(self._redact(text))

    def code(self, text: str) -> str:
        """For a file or a diff, where a guess from a name would hide what the approver is there to read."""
        return inert(self._redact(text))

    def prose(self, text: str) -> str:
        return inert(self.hidden(text))

    def hidden(self, text: str) -> str:
        return _mask_labelled(self._redact(text))

    def field(self, name: str, value: str) -> str:
        return mask(value) if _is_credential(_telling_part(name), value) else self.hidden(value)

    def header(self, name: str, value: str) -> str:
        return (
            mask(value) if CREDENTIAL_NAME.search(name) and not is_placeholder(value) else self.hidden(value)
        )


def _telling_part(field: str) -> str:
    """`token` for `keys.token[0]`, `secret` for `secret.value`, and `amount` for `session.amount`."""
    parts = (part for part in reversed(re.split(r"[].[]", field[-200:])) if part not in ("", "value"))
    return next((part for part in parts if not part.isdigit()), "")


def _is_credential(name: str, value: str) -> bool:
    if not (CREDENTIAL_NAME.search(name) or _SURELY.search(name)) or is_placeholder(value):
        return False
    if _SURELY.search(name) and not name.lower().endswith("tokens"):
        return value not in ("", "true", "false", "null")
    return bool(_OPAQUE.fullmatch(value) and _RANDOM_RUN.search(value[:200]) and not _FILE_NAME.search(value))


def _mask_labelled(text: str) -> str:
    """Masks `token=...` and its kin wherever they stand, and the password in a URL."""
    shown: list[str] = []
    done = 0
    for label in _LABEL.finditer(text) if _LABELLED.search(text) else ():
        named = label.start() >= done and CREDENTIAL_NAME.search(label[1])
        value = _VALUE.match(text, label.end(), label.end() + 4096) if named else None
        if value and not _CODE.search(value[1]) and _is_credential(label[1], value[1]):
            shown += text[done : value.start(1)], mask(value[1])
            done = value.end()
    return _URL_PASSWORD.sub(lambda url: f"{url[1]}{mask(url[2])}@", "".join(shown) + text[done:])
