import gzip
import tracemalloc
import zlib
from itertools import pairwise

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from proxy_addons.formats.encoding import zstd
from proxy_addons.screens.streams import Scan
from tests.screens.samples import PLANTED, TICKET, screens

RESULTS = screens().results
DISGUISED = PLANTED.replace("o", "\u043e").replace("e", "&#101;")
CODINGS = [
    ("", bytes),
    ("gzip", gzip.compress),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("br", brotli.compress),
    ("zstd", zstd.compress),
    ("gzip, br", lambda data: brotli.compress(gzip.compress(data))),
]


def scan(chunks, kind="text/html", coding="", limit=1 << 20):
    """Whether it tripped, and why some went unread."""
    scanner = Scan(RESULTS, kind, coding, limit)
    trips = [scanner.feed(chunk) for chunk in chunks if chunk and scanner.wants(chunk)]
    return any(trips), scanner.gap


@given(st.sampled_from(CODINGS), st.booleans(), st.data())
def test_where_the_chunks_are_cut_makes_no_difference(coding, planted, data):
    name, compress = coding
    body = compress(f"{TICKET} {DISGUISED * planted} Thank you.".encode())
    cuts = sorted(data.draw(st.sets(st.integers(0, len(body)), max_size=12)))
    chunks = [body[start:end] for start, end in pairwise([0, *cuts, len(body)])]
    assert scan(chunks, coding=name) == (planted, None)


@pytest.mark.parametrize(
    ("kind", "coding", "body", "outcome"),
    [
        ("image/png", "", PLANTED.encode(), (True, None)),
        ("", "", PLANTED.encode(), (True, None)),
        ("text/plain; charset=utf-16", "", PLANTED.encode("utf-16"), (True, None)),
        ("application/json", "", b"\1\xff " + PLANTED.encode(), (True, None)),
        ("image/png", "", b"\x89PNG\r\n\x1a\n\0" + PLANTED.encode(), (False, "binary")),
        ("image/png", "gzip", gzip.compress(bytes(100), mtime=0), (False, "binary")),
        ("text/html", "utf-8", PLANTED.encode(), (True, "encoding")),
        ("text/html", "gzip", PLANTED.encode(), (True, "encoding")),
        ("text/html", "", b" " * (1 << 20) + PLANTED.encode(), (False, "size")),
    ],
    ids=range(9),
)
def test_what_is_read_and_what_is_counted(kind, coding, body, outcome):
    assert scan([body], kind, coding) == outcome


def test_a_bomb_is_read_to_the_limit_in_little_memory():
    bomb = gzip.compress(gzip.compress(b" " * (16 << 20)) * 1024)
    scan([TICKET.encode()])
    tracemalloc.start()
    outcome = scan([bomb], coding="gzip, gzip", limit=8 << 20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert outcome == (False, "size") and peak < 2 << 20


def test_a_bomb_that_holds_no_text_is_given_up():
    bomb = gzip.compress(gzip.compress(gzip.compress(b"") * 100_000) * 10_000)
    assert scan([bomb], coding="gzip, gzip, gzip") == (False, "encoding")
