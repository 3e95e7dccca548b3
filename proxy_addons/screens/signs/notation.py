"""Turns the lines of the YAML files beside this one into RE2. vocabulary.yaml explains their notation."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from string import ascii_lowercase, ascii_uppercase
from typing import Any

import yaml

from proxy_addons.screens.normal import fold
from proxy_addons.screens.patterns import any_of

_BLANKS = b'\t\r\v\f*`~"'
PLAIN = bytes.maketrans(ascii_uppercase.encode() + _BLANKS, ascii_lowercase.encode() + b" " * len(_BLANKS))
"""For `bytes.translate`, which makes normalised text into what the patterns are written for."""

_SPACE = r"(?:[\s_#>+-]+)"
_EDGE = r"(?:\b|^|$|[\W_])"
_RESEMBLING = {"a": "4@", "e": "3", "i": "1", "o": "0", "s": "5$", "t": "7"}
_NOT_LETTERS = f"[^a-z{''.join(_RESEMBLING.values())}]*"


@cache
def read(name: str) -> Any:
    return yaml.load(files(__package__).joinpath(f"{name}.yaml").read_bytes(), yaml.CSafeLoader)


def regex(blocks: Iterable[str]) -> str:
    pattern = any_of(_expand(line) for block in blocks for line in block.splitlines())
    return _EDGE + pattern.replace(" ", _SPACE) + _EDGE


def disguised(block: str) -> str:
    """Any marks may stand between the letters, and a digit for the letter that it resembles."""
    letters = any_of(map(_expand, block.splitlines())).replace(" ", "")
    return re.sub("[a-z]", lambda each: f"[{each[0]}{_RESEMBLING.get(each[0], '')}]{_NOT_LETTERS}", letters)


def _expand(line: str) -> str:
    line = _with_words(line).replace("'", "'?")
    line = re.sub(r"(?<!\\)\((?!\?)", "(?:", line)
    return fold(re.sub(r"~(\d) ", r"(?:[a-z0-9',@$/%\\x80-\\xff]+ ){0,\1}", line))


def _with_words(line: str) -> str:
    words = read("vocabulary")
    line = line.replace("START ", "(START)")
    return re.sub(r"[A-Z]{2,}", lambda name: any_of(map(_with_words, words[name[0]].split(", "))), line)
