"""Finds the few places in a text that are worth weighing, with no loop in Python over its words.

Each word, its class and their pairings with the words before it are hashed to slots in fitted/skim.npy.
A word is suspect when the weights in those slots add up, over the `WIDTH` words around it, to `SUSPECT`.
benchmarks/screens/train.py fits the weights, and must run again after a change here or in classes.yaml.

All of it is done in whole numbers. NumPy's floats, 64-bit products and `&` of booleans use AVX-512, which
lowers the clock of some Xeons for whatever runs next.
"""

import zlib
from collections.abc import Mapping
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from proxy_addons.screens.signs.wording import FITTED, TOKENS

type Numbers = NDArray[np.int64]

SLOTS = 2**18
WIDTH = 11
SUSPECT = 1000

_PRIME = 250_007
"""Under `SLOTS`. A remainder by a prime depends on all eight bytes."""
_TOKENS = TOKENS.replace(b" ", b"\0")
_MARK, _LETTER, _WIDE = 1, 2, 4
_KIND_FROM = {0: 0, 1: _MARK, ord("a"): _LETTER, 0xE3: _LETTER | _WIDE}
"""Chinese, Japanese and Korean characters start with 0xE3 or more, and each is a word."""
_KINDS = bytes(_KIND_FROM[max(first for first in _KIND_FROM if first <= byte)] for byte in range(256))
"""A word starts at a byte of a kind that the byte before it lacks."""
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
_NO_WORDS = np.zeros(2, np.int64)


class Skim:
    """Takes text that is normalised and in lower case."""

    def __init__(self, classes: Mapping[str, str]) -> None:
        with (FITTED / "skim.npy").open("rb") as file:
            self._weights: NDArray[np.int16] = np.load(file)
        # Words of several wide characters are never met whole. Of words that share a slot, the last decides.
        spaced = {word: name for word, name in classes.items() if word < "\N{IDEOGRAPHIC SPACE}"}
        _, listed = hashed_words(" ".join(spaced).encode())
        self._classes = np.arange(SLOTS)
        self._classes[listed] = [zlib.crc32(name.encode()) % SLOTS for name in spaced.values()]

    def suspects(self, text: bytes) -> list[int]:
        """Where the suspect words start, but for those whose own weight does not add to the sum."""
        starts, words = hashed_words(text)
        padded = np.zeros(len(words) + WIDTH, np.int64)
        own = padded[WIDTH // 2 + 1 :][: len(words)]
        own[:] = reduce(np.add, map(self._weights.take, self.features(words)))
        running = padded.cumsum()
        (centres,) = (running[WIDTH:] - running[:-WIDTH] >= SUSPECT).nonzero()
        found: list[int] = starts[centres[own[centres] > 0]].tolist()
        return found

    def features(self, words: Numbers) -> list[Numbers]:
        """Rows of slots, with a column for each word. A word that has no class stands for its own.

        Each row flips or shifts bits in its own way, so that the same words reach other slots in each.
        """
        words = np.concatenate([_NO_WORDS, words])
        classes = self._classes.take(words)
        word, its_class = words[2:], classes[2:]
        return [
            word,
            its_class ^ 1,
            word ^ (words[1:-1] >> 3),
            its_class ^ (classes[1:-1] >> 1),
            its_class ^ (classes[:-2] >> 2),
        ]


def hashed_words(text: bytes) -> tuple[Numbers, Numbers]:
    """Where each word or run of punctuation starts, and the slot of its first eight bytes."""
    # The full stop ends the last word, and the zeros let eight bytes be read from anywhere in the text.
    data = b"\0%b\0.\0\0\0\0\0\0" % text.translate(_TOKENS)
    kinds = np.frombuffer(data.translate(_KINDS), np.uint8)
    (bounds,) = (kinds[1:] & ~kinds[:-1] != 0).nonzero()
    starts, lengths = bounds[:-1], bounds[1:] - bounds[:-1]
    eight_bytes_at = np.ndarray(len(text), "<u8", data, offset=1, strides=1)
    stems = eight_bytes_at[starts] & _FIRST_BYTES.take(lengths, mode="clip")
    # Turned round, so that short words are large numbers too, and spread over the slots.
    return starts, (stems.byteswap() % _PRIME).view(np.int64)
