"""Text as a model would understand it, with escapes, markup and disguises taken off."""

import base64
import codecs
import html
import re
import unicodedata
from functools import lru_cache

from proxy_addons.screens.patterns import Match, over_bytes, utf8

# These have nothing to backtrack into, so `re` is linear on them, and much quicker than RE2 for each match.
_ESCAPE = re.compile(r"\\\\?+\\?+(?:u([0-9a-fA-F]{4})(?:\\{1,4}+u([dD][c-fC-F][0-9a-fA-F]{2}))?|([nrt/\"']))")
_ENTITY = re.compile(r"&(?:amp;)?+(#\d{1,16}+;?|#[xX][0-9a-fA-F]{1,16}+;?|\w{2,32}+;)", re.A)
_INLINE_TAG = re.compile(
    rb"<(?:/?+(?i:span|a|code|em|strong|b|i|u|s|font|small|mark|su[bp]|wbr)(?:>|(\s[^<>]*+)>)|!--\s*+-->)"
)
_entity = lru_cache(1024)(html.unescape)

# Only the digits that ASCII text encodes to, so that images and hashes are passed over.
_BASE64_OF_TEXT = r"[CDI-Za-f][AC-HQS-Xgi-nwyz0-3][ABEFIJMNQRUVYZcdghklopstwx014589][A-Za-z0-9+/]\n?"
_ENCODED_TEXT = over_bytes(rf"((?:[2-7][0-9a-fA-F]){{24,}})|(?:{_BASE64_OF_TEXT}){{7,}}")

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
_TAG_CHARACTERS = range(0xE0020, 0xE007F)
"""Invisible copies of ASCII, which models read."""


def normalise(text: str) -> bytes:
    """UTF-8, with the words in their order. After them comes what inline tags, base64 and hex hold."""
    if "\\" in text:
        text = _ESCAPE.sub(_unescape, text)
    if "&" in text:
        text = _ENTITY.sub(lambda match: _entity("&" + match[1]), text)
    data = text.encode("ascii", _FOLDING).replace(b"\0", b"")
    if b"<" in data:
        parts = _INLINE_TAG.split(data)
        data = b"\n".join([b"".join(parts[::2]), *filter(None, dict.fromkeys(parts[1::2]))])
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"%" in data:
        data = data.replace(b"%20", b" ")
    return b"\n\n".join([data, *map(_decoded, _ENCODED_TEXT.finditer(data))])


def fold(text: str) -> str:
    """Without accents or invisible characters, and with ASCII for whatever looks like it."""
    return text.encode("ascii", _FOLDING).decode()


class _Folded(dict[int, str]):
    """Filled as characters are met, since a table of all Unicode would slow every start."""

    def __missing__(self, code: int) -> str:
        folded = _fold_character(chr(code))
        if code < 0x20000:
            self[code] = folded
        return folded


def _fold_character(character: str) -> str:
    if ord(character) in _TAG_CHARACTERS:
        return chr(ord(character) & 0x7F)
    parts = unicodedata.normalize("NFKD", _CAPITAL_LOOK_ALIKES.get(character, character).casefold())
    visible = (part for part in parts[:4] if unicodedata.category(part) not in ("Mn", "Me", "Cf"))
    return "".join(_LOOK_ALIKES.get(part, part) for part in visible if part not in _FILLERS)


def _fold_run(error: UnicodeError) -> tuple[bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    return utf8(error.object[error.start : error.end].translate(_FOLDED)), error.end


_FOLDED = _Folded()
# The codec passes over ASCII much faster than a pattern does, and hands each other run to this.
_FOLDING = "holdgate.fold"
codecs.register_error(_FOLDING, _fold_run)


def _decoded(match: Match) -> bytes:
    data = base64.b16decode(match[1], casefold=True) if match[1] else base64.b64decode(match[0])
    return data.decode("ascii", "ignore").encode()


def _unescape(match: re.Match[str]) -> str:
    if letter := match[3]:
        return {"n": "\n", "r": "\r", "t": " "}.get(letter, letter)
    return bytes.fromhex(match[1] + (match[2] or "")).decode("utf-16-be", "replace")
