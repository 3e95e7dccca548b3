"""Credentials that are known by their label, and not by their format."""

import re

from proxy_addons.formats.redaction import CREDENTIAL_NAME

_LABEL = re.compile(r"""\b([\w-]{1,40})["']?\s?[=:>]\s?["']?""")
_VALUE = re.compile(r"""(?:(?:bearer|basic|token) )?([^\s"'&<,;]{4,})""", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"(://[^\s/\\?#:@]{0,200}:)([^\s/\\?#@]{1,200})@")


def mask(value: str) -> str:
    return f"(masked, {len(value):,} characters)"


def names_credential(field: str) -> bool:
    """By its last telling part: `keys.token[0]` and `secret.value` do, and `session.amount` does not."""
    parts = (part for part in reversed(re.split(r"[].[]", field)) if part not in ("", "value"))
    return bool(CREDENTIAL_NAME.search(next((part for part in parts if not part.isdigit()), "")))


def mask_labelled(text: str) -> str:
    """Masks `token=...` and its kin wherever they stand, and the password in a URL."""
    shown: list[str] = []
    done = 0
    for label in _LABEL.finditer(text):
        is_credential = label.start() >= done and CREDENTIAL_NAME.search(label[1])
        if is_credential and (value := _VALUE.match(text, label.end())):
            shown += text[done : value.start(1)], mask(value[1])
            done = value.end()
    return _URL_PASSWORD.sub(lambda url: f"{url[1]}{mask(url[2])}@", "".join(shown) + text[done:])
