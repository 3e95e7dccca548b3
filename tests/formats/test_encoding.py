import gzip
import random
import zlib

import brotli
import pytest

from proxy_addons.formats.encoding import Undecodable, decode, take, zstd

COMPRESS = {
    "": bytes,
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": zstd.compress,
    "gzip, BR": lambda data: brotli.compress(gzip.compress(data), quality=1),
}
TEXT = random.Random(1).randbytes(100_000) + bytes(1 << 20)


@pytest.mark.parametrize("coding", COMPRESS)
@pytest.mark.parametrize("size", [977, 1 << 30])
def test_any_split_decodes_whole(coding, size):
    data = COMPRESS[coding](TEXT)
    assert b"".join(decode((data[n : n + size] for n in range(0, len(data), size)), coding)) == TEXT


@pytest.mark.parametrize("coding", ["gzip", "zstd"])
def test_every_member_is_decoded(coding):
    assert b"".join(decode([COMPRESS[coding](b"one") + COMPRESS[coding](b"two")], coding)) == b"onetwo"


@pytest.mark.parametrize("coding", ["gzip", "br", "zstd"])
def test_a_bomb_comes_in_small_pieces(coding):
    pieces = decode([COMPRESS[coding](bytes(32 << 20))], coding)
    assert max(map(len, pieces)) <= 256 << 10


@pytest.mark.parametrize("coding", ["gzip", "br", "zstd", "compress", "gzip,gzip,gzip,gzip"])
def test_what_cannot_be_decoded_says_so(coding):
    with pytest.raises(Undecodable):
        list(decode([b"plain text, not compressed"], coding))


def test_take_says_whether_it_got_everything():
    assert take([b"ab", b"cd"], 4) == (b"abcd", True)
    assert take([b"ab", b"cd"], 3) == (b"abc", False)


def test_codings_that_wrap_a_vast_nothing_are_given_up_on():
    nothing = gzip.compress(gzip.compress(gzip.compress(b"") * 50_000) * 1000)
    with pytest.raises(Undecodable, match="next to nothing"):
        list(decode([nothing], "gzip, gzip, gzip"))


def test_codings_that_wrap_a_large_body_are_read():
    body = random.Random(0).randbytes(5 << 20)
    assert b"".join(decode([gzip.compress(gzip.compress(gzip.compress(body)))], "gzip,gzip,gzip")) == body
