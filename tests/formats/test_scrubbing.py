import base64
from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from proxy_addons.formats.scrubbing import Scrubber

SECRET = "sk/live+51d0a7c2e9"


def scrub(chunks):
    scrubber = Scrubber([SECRET])
    return b"".join(map(scrubber.feed, chunks)) + scrubber.finish()


@given(st.sampled_from([SECRET, quote(SECRET, safe=""), SECRET.replace("/", "\\/")]), st.integers(1, 40))
def test_a_secret_is_masked_however_it_is_split(form, size):
    text = f"<{form}|{form}>".encode()
    chunks = [text[start : start + size] for start in range(0, len(text), size)]
    assert scrub(chunks) == b"<%s|%s>" % (b"*" * len(form), b"*" * len(form))


@given(st.binary(max_size=9), st.binary(max_size=9))
def test_a_secret_is_masked_anywhere_inside_base64(before, after):
    assert b"*" * 22 in scrub([base64.b64encode(before + SECRET.encode() + after)])


@given(st.lists(st.sampled_from([b"sk", b"/live", b"s", b" ", b"c2s"])))
def test_other_text_is_unchanged(chunks):
    assert scrub(chunks) == b"".join(chunks)


def test_an_event_is_not_kept_back():
    assert Scrubber([SECRET]).feed(b"data: sk\n\n") == b"data: sk\n\n"
