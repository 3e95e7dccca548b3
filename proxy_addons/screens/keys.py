"""Finds secrets in text: keys in the well-known formats, and the gateway's own."""

import re
from collections.abc import Callable, Iterator, Mapping, Set
from functools import cache, cached_property
from typing import NamedTuple

from proxy_addons.formats.scrubbing import spellings
from proxy_addons.policy.hosts import HostSet
from proxy_addons.screens.encoded import from_escaped_base64
from proxy_addons.screens.false_keys import is_no_secret
from proxy_addons.screens.key_formats import FORMATS, Format
from proxy_addons.screens.patterns import Match, Pattern, any_of, literal, over_bytes, utf8, which_of

MASK = b"[secret]"

_START = r"(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2})"
_GROUP = re.compile(r"\((?!\?)")


class Key(NamedTuple):
    format: Format
    text: bytes
    """The whole key. One that was found under base64 is decoded."""

    @property
    def name(self) -> str:
        return self.format.name

    @property
    def homes(self) -> HostSet:
        """The hosts that it is a credential for."""
        return HostSet(self.format.hosts)


class _Finder:
    """One pass of RE2 finds the places, and only there are the formats told apart."""

    def __init__(self, flags: str = "") -> None:
        self._formats = {f"(?{flags}:{shape})": each for each in FORMATS for shape in each.shapes}
        self.places = over_bytes(_START + any_of(_GROUP.sub("(?:", shape) for shape in self._formats))

    def keys(self, data: bytes) -> Iterator[Key]:
        for place in self.places.finditer(data):
            kind, key = self.tell(place[0])
            if not is_no_secret(kind, key, data, place.span()[0] + key.span()[0]):
                yield Key(kind, key[0])

    def tell(self, place: bytes) -> tuple[Format, Match]:
        """The outermost key at a place. Its group is the secret part."""
        keys = [(self._formats[shape], _alone(shape).search(place)) for shape in self._shapes_in(place)]
        return min(((kind, key) for kind, key in keys if key), key=lambda found: found[1].span()[0])

    @cached_property
    def _shapes_in(self) -> Callable[[bytes], list[str]]:
        return which_of({shape: shape for shape in self._formats})


_alone = cache(over_bytes)
_AS_WRITTEN, _IN_ANY_CASE = _Finder(), _Finder("i")


def keys_in(data: bytes) -> Iterator[Key]:
    """As written, and under one layer of base64. Placeholders and public keys are left out."""
    yield from _AS_WRITTEN.keys(data)
    for decoded in from_escaped_base64(data):
        yield from _AS_WRITTEN.keys(decoded)


def key_of(value: str) -> Key | None:
    """The key that a value is, whole, such as an environment variable's."""
    data = utf8(value.strip())
    return next((key for key in _AS_WRITTEN.keys(data) if key.text == data), None)


def keys_in_host(host: str) -> Iterator[Key]:
    """A host's name has lost its capitals."""
    return _IN_ANY_CASE.keys(host.encode())


def mask_keys(text: str) -> str:
    data, places = utf8(text), _IN_ANY_CASE.places
    return places.sub(_masked, data).decode() if places.search(data) else text


def _masked(place: Match) -> bytes:
    _, match = _IN_ANY_CASE.tell(place[0])
    return place[0][: match.span()[0]] + MASK


class OwnSecrets:
    """Finds the gateway's secrets in any case: as written, escaped, in hex or inside base64."""

    def __init__(self, secrets: Mapping[str, str] | None = None) -> None:
        self._values: Mapping[str, Set[str]] = {}
        self._finder: tuple[list[str], Pattern | None] = [], None
        self.longest = 0
        self.replace({name: {value} for name, value in (secrets or {}).items()})

    def replace(self, values: Mapping[str, Set[str]]) -> None:
        """Tokens come and go while other threads search, so the names and their pattern change as one."""
        if values == self._values:
            return
        forms = {
            name: sorted({form for value in each for form in spellings(value)}, key=len, reverse=True)
            for name, each in values.items()
            if each
        }
        groups = [f"({'|'.join(literal(form.decode()) for form in each)})" for each in forms.values()]
        self._finder = list(forms), over_bytes("(?i)" + any_of(groups)) if groups else None
        self._values, self.longest = values, max((len(each[0]) for each in forms.values()), default=0)

    def names_in(self, data: bytes) -> Iterator[str]:
        names, pattern = self._finder
        for match in pattern.finditer(data) if pattern else ():
            yield names[match.lastindex - 1]

    def redact(self, text: str) -> str:
        """Mask these, and well-known keys too."""
        return mask_keys(self.mask(text))

    def mask(self, text: str) -> str:
        _, pattern = self._finder
        if pattern and pattern.search(data := utf8(text)):
            text = pattern.sub(MASK, data).decode()
        return text
