"""Text as a model would understand it, with escapes, markup and disguises taken off.

No step calls Python for each match, because a page could be made of nothing but matches.
"""

import re
import unicodedata
from html.entities import html5
from itertools import repeat

from proxy_addons.screens.encoded import encoded_text
from proxy_addons.screens.patterns import utf8

# These have nothing to backtrack into, so `re` is linear on them, and much quicker than RE2 for each match.
_CODE_UNITS = re.compile(r"(\\u[0-9a-fA-F]{4}(?:\\u[0-9a-fA-F]{4})*+)")
_NAMED_ENTITY = re.compile(r"(&\w{3,32}+;)", re.A)
_NUMBERED_ENTITIES = {  # by their base
    10: re.compile(r"&#0*(\d{1,6}+)(?!\d);?", re.A),
    16: re.compile(r"&#[xX]0*([0-9a-fA-F]{1,5}+)(?![0-9a-fA-F]);?"),
}
_INLINE = "(?:span|a|code|em|strong|b|i|u|s|font|small|mark|su[bp]|wbr)"
_INLINE_TAG = re.compile(rf"<(?:/?+{_INLINE}(?:>|(\s[^<>]*+)>)|!--\s*+-->)".encode(), re.I)

_ESCAPES = {r"\n": "\n", r"\r": "\r", r"\t": " ", r"\/": "/", r"\"": '"', r"\'": "'"}
_NAMED = {f"&{name}": characters for name, characters in html5.items()}
_PIECE = 128
"""Most pieces of this size are all ASCII, and need no folding."""

_LOOK_ALIKES = dict(
    zip(
        "авекмнорстухіјѕԁԛԝһӏαβεηικμνορτυχζɡɑıɩᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢøłđ‘’ʼ“”«»‐‑–—。、",  # noqa: RUF001
        'abekmhopctyxijsdqwhlabenikmvoptuxzgaiiabcdefghijklmnoprstuvwyzold\'\'\'""""----.,',
        strict=True,
    )
)
_CAPITAL_LOOK_ALIKES = {"\N{GREEK CAPITAL LETTER NU}": "N", "\N{GREEK CAPITAL LETTER ETA}": "H"}
_FILLERS = "\N{HANGUL CHOSEONG FILLER}\N{HANGUL JUNGSEONG FILLER}"
"""Letters to Unicode, but they show nothing."""
_CASELESS = ("Lo", "So", "Co", "Cn")
"""Nine characters in ten are of these categories: ideographs, symbols, and those with no meaning yet."""
_TAG_CHARACTERS = range(0xE0020, 0xE007F)
"""Invisible copies of ASCII, which models read."""


def normalise(text: str) -> bytes:
    """UTF-8, with the words in their order. After them comes what inline tags, base64 and hex hold."""
    return undisguise(unescape(text))


def unescape(text: str) -> str:
    """Without JSON's escapes and HTML's entities, even where they were applied twice."""
    if "\\" in text:
        text = text.replace("\\\\", "\\").replace("\\\\", "\\")
        for escape, character in _ESCAPES.items():
            text = text.replace(escape, character)
        text = _without_code_units(text)
    if "&" in text:
        text = _without_entities(text)
    return text


def undisguise(text: str) -> bytes:
    """The rest of `normalise`, for text that is unescaped."""
    data = utf8(fold(text)).replace(b"\0", b"")
    if b"<" in data:
        parts = _INLINE_TAG.split(data)
        data = b"\n".join([b"".join(parts[::2]), *filter(None, dict.fromkeys(parts[1::2]))])
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"%" in data:
        data = data.replace(b"%20", b" ")
    return b"\n\n".join([data, *encoded_text(data)])


def fold(text: str) -> str:
    """Without accents or invisible characters, and with ASCII for whatever looks like it."""
    if text.isascii():
        return text
    pieces = (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
    return "".join(piece if piece.isascii() else piece.translate(_FOLDS) for piece in pieces)


class _Folds(dict[int, int | str]):
    """A table for `str.translate`, which works each character out when it is first met."""

    def __missing__(self, code: int) -> int | str:
        # Beyond the first two planes, only the invisible characters of plane 14 fold.
        if code >= 0x20000 and code >> 12 != 0xE0:
            return code
        folded = self[code] = _folded(code)
        return folded


_FOLDS = _Folds({code: code for code in range(128)} | dict.fromkeys(map(ord, _FILLERS), ""))


def _folded(code: int) -> int | str:
    if code in _TAG_CHARACTERS:
        return code & 0x7F
    if unicodedata.category(chr(code)) in _CASELESS and not unicodedata.decomposition(chr(code)):
        return code
    parts = unicodedata.normalize("NFKD", _CAPITAL_LOOK_ALIKES.get(chr(code), chr(code)).casefold())
    visible = (part for part in parts[:4] if unicodedata.category(part) not in ("Mn", "Me", "Cf"))
    plain = "".join(_LOOK_ALIKES.get(part, part) for part in visible if part not in _FILLERS)
    return unicodedata.normalize("NFC", plain)  # Korean syllables are put together again


def _without_code_units(text: str) -> str:
    parts = _CODE_UNITS.split(text)
    if len(parts) == 1:
        return text
    parts[1::2] = r"\U0010ffff".join(parts[1::2]).encode().decode("unicode_escape").split("\U0010ffff")
    return "".join(parts).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _without_entities(text: str) -> str:
    text = text.replace("&amp;", "&").replace("&lt;", "<").replace("&gt;", ">")
    for base, entity in _NUMBERED_ENTITIES.items():
        parts = entity.split(text)
        parts[1::2] = map(chr, map(int, parts[1::2], repeat(base)))
        text = "".join(parts)
    parts = _NAMED_ENTITY.split(text)
    parts[1::2] = map(_NAMED.get, parts[1::2], parts[1::2])
    return "".join(parts)
