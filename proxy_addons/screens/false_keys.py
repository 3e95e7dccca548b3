"""What has the shape of a key but is no secret: a placeholder, a sample, or a key that is public."""

import re

from proxy_addons.screens.key_formats import DATABASE_URL, GOOGLE, Format
from proxy_addons.screens.patterns import Match

FEWEST_RANDOM = 10
"""With fewer characters than this beside its filler, a key is a placeholder."""
NEARBY = 400

_FILLER = re.compile(
    rb"(.)\1{3,}|0?1234(?:56?7?8?9?0?)?|abcd(?:ef?g?h?i?j?k?l?m?n?o?p?q?r?s?t?u?v?w?x?y?z?)?|[_.-]"
    rb"|your|here|goes|api|key|token|secret|access|personal|example|sample|placeholder|replace|redacted"
    rb"|dummy|fake|test|actual|real|with|insert|paste",
    re.IGNORECASE,
)
_AWS_SAMPLE = re.compile(rb"EXAMPLE(?:KEY)?$")
# A signed request or URL names its access key, which is no secret there.
_BEFORE_SIGNED = re.compile(rb"(?:AWSAccessKeyId\W{1,8}|AWS )$")
_AFTER_SIGNED = re.compile(rb"(?:\\?/|%2F)\d{8}")

_NO_PASSWORD = re.compile(rb"^[$<{%*\[#]|pass|pwd|secret|change|example|postgres|xxx|\.\.\.", re.IGNORECASE)
_NO_SERVER = re.compile(
    rb"@(?:127\.[\d.]+|0\.0\.0\.0|host\.docker\.internal|(?:.*\.)?(?:example(?:\.\w+)?|localhost|test|invalid))$"
)

# Firebase's web key is in every page that uses it. Only its setting tells it from Google's secret keys.
_FIREBASE_NAME = re.compile(rb"(?:firebase\w{0,12}key|current_key)\W{1,12}$", re.IGNORECASE)
_PLAIN_NAME = re.compile(rb"(?:\bapiKey|>API_KEY</key>\s*<string)\W{1,12}$")
_FIREBASE_SETTINGS = re.compile(rb"authDomain|messagingSenderId|firebaseapp\.com|GCM_SENDER_ID")


def is_no_secret(kind: Format, key: Match, data: bytes, start: int) -> bool:
    """`key` has the secret part in its group, and is at `start` in `data`."""
    end = start + len(key[0])
    before, after = data[max(start - NEARBY, 0) : start], data[end : end + NEARBY]
    if kind is DATABASE_URL:
        is_the_user = b"//%b:" % key[1] in key[0]
        return is_the_user or bool(_NO_PASSWORD.search(key[1]) or _NO_SERVER.search(key[0]))
    if kind is GOOGLE and key[0].startswith(b"AIza") and _is_for_firebase(before[-60:], before + after):
        return True
    if key[0].startswith((b"AKIA", b"ASIA")) and (
        _BEFORE_SIGNED.search(before) or _AFTER_SIGNED.match(after)
    ):
        return True
    return bool(_AWS_SAMPLE.search(key[1])) or len(_FILLER.sub(b"", key[1])) < FEWEST_RANDOM


def _is_for_firebase(name: bytes, around: bytes) -> bool:
    return bool(
        _FIREBASE_NAME.search(name) or (_PLAIN_NAME.search(name) and _FIREBASE_SETTINGS.search(around))
    )
