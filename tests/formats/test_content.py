import gzip
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proxy_addons.formats.content import LARGEST, Content
from tests.asking import JSON, MULTIPART, ask, multipart


def values(place, body=b"", kind=None, query="", headers=()):
    return Content(ask(f"POST a.com/{query}", body, kind, headers)).values(place)


@pytest.mark.parametrize(
    ("name", "body", "kind", "expected"),
    [
        ("a", '{"a": 1.50}', JSON, ["1.50"]),
        ("a", '\ufeff{"\\u0061": true}', "application/vnd.api+json; charset=UTF-8", ["true"]),
        ("a.b", {"a": [{"b": "x"}, {"b": ["y", None]}]}, None, ["x", "y", "null"]),
        ("a", {"b": 1}, None, []),
        ("a.b", "a[0][b]=x&a%5B1%5D%5Bb%5D=y+z", None, ["x", "y z"]),
        ("a", "a=1;x", None, ["1;x", "1"]),
        ("a", "x=0;a=1", None, ["1", ""]),
        ("a", multipart(('name="a"', "1"), ('name="f"; filename="a"', "2")), MULTIPART, ["1"]),
    ],
)
def test_fields_are_read(name, body, kind, expected):
    assert values(f"body.{name}", body, kind) == expected


AMBIGUOUS = {
    "repeated key": ("a", '{"a": 1, "a": 2}', JSON),
    "other case": ("a", {"a": 1, "A": 2}),
    "also in the query": ("a", "a=1", None, "?a=2"),
    "also an object": ("a", "a=1&A[b]=2"),
    "parent replaced": ("a.b", {"a": {"b": 1}, "A": None}),
    "dotted key": ("a.b", {"a.b": 1}),
    "left out of an item": ("a.b", {"a": [{"b": 1}, {"c": 1}]}),
    "left out of a batch": ("a", [{"a": 1}, {}]),
    "two documents": ("a", '{"a": 1} {"a": 2}', JSON),
    "JSON as a form": ("a", '{"x": "&a=1&", "a": 2}'),
    "undeclared": ("a", '{"a": 1}', "text/plain"),
    "two types": ("a", "a=1", None, "", {"Content-Type": JSON}),
    "character set": ("a", '{"a": 1}', f"{JSON}; charset = utf-7"),
    "not UTF-8": ("a", b"a=1&\xff"),
    "unknown coding": ("a", "a=1", None, "", {"Content-Encoding": "compress"}),
    "deep": ("a", "[" * 100_000, JSON),
    "file": ("a", multipart(('name="a"; filename="f"', "1")), MULTIPART),
    "part with two names": ("a", multipart(('name="b"; name="a"', "1")), MULTIPART),
    "part with an encoded name": ("a", multipart(('name="a"', "1"), ("name*=utf-8''a", "2")), MULTIPART),
    "encoded part": ("a", multipart(('name="a"\r\nContent-Transfer-Encoding: base64', "1234")), MULTIPART),
    "unfinished part": ("a", multipart(('name="a"', "1"))[:-8], MULTIPART),
}


@pytest.mark.parametrize("case", AMBIGUOUS)
def test_what_origins_may_read_differently_has_no_value(case):
    name, *request = AMBIGUOUS[case]
    assert values(f"body.{name}", *request) is None


def test_a_body_is_decompressed_up_to_a_limit():
    for padding, expected in ((0, ["1"]), (LARGEST, None)):
        body = gzip.compress(b"a=1&b=" + b"x" * padding, 1)
        assert values("body.a", body, headers={"Content-Encoding": "gzip"}) == expected


@pytest.mark.parametrize(
    ("body", "kind", "expected"), [("a=2", "image/png", ["1"]), ("a=2", None, None), ("{", JSON, None)]
)
def test_only_a_body_of_fields_can_contradict_the_query(body, kind, expected):
    assert values("query.a", body, kind, "?a=1") == expected


@given(st.dictionaries(st.text("abc_", min_size=1, max_size=3), st.text(max_size=8), min_size=1))
def test_the_three_encodings_agree(fields):
    parts = multipart(*((f'name="{name}"', value) for name, value in fields.items()))
    for body, kind in ((fields, None), (urlencode(fields), None), (parts, MULTIPART)):
        assert {name: values(f"body.{name}", body, kind) for name in fields} == {
            name: [value] for name, value in fields.items()
        }
