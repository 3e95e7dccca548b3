import pytest
from hypothesis import given
from hypothesis import strategies as st

from proxy_addons.formats.content import Content
from proxy_addons.formats.readings import normal_path, readings
from proxy_addons.model.verdict import Stop
from tests.asking import MULTIPART, ask, multipart


def paths(path, **options):
    return [reading.path for reading in readings(Content(ask(f"GET a.com{path}", **options)))]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("/a/b", ["/a/b"]),
        ("/x/%2e%2E/%61%c3%a9", ["/a%C3%A9"]),
        ("/x/..%2fa", ["/x/..%2Fa", "/a"]),
        ("/x/..;/a", ["/x/..;/a", "/a"]),
        ("//a", ["//a", "/a"]),
        ("/x\\..\\a", ["/x\\..\\a", "/a"]),
        ("/a%00.png", ["/a%00.png", "/a"]),
        ("/x/..%252Fa", ["/x/..%252Fa", "/x/..%2Fa", "/a"]),
    ],
)
def test_each_reading_of_a_path_is_found_and_the_plain_one_is_first(written, expected):
    assert paths(written) == expected


def test_a_header_can_name_another_path():
    assert paths("/a", headers={"X-Original-URL": "/b?c"}) == ["/a", "/b"]


@pytest.mark.parametrize(
    "asked",
    [
        ask("GET a.com/", headers={"X-HTTP-Method-Override": "delete"}),
        ask("GET a.com/", headers={"X_Method_Override": "GET, DELETE"}),
        ask("GET a.com/?%5Fmethod=delete"),
        ask("GET a.com/?a=1;_method=DELETE"),
        ask("GET a.com/?_HttpMethod=DELETE"),
        ask("GET a.com/?$httpMethod=DELETE"),
        ask("POST a.com/", "a=" + "x" * 200_000 + "&_method=DELETE"),
        ask("POST a.com/", {"_method": "DELETE"}),
        ask("POST a.com/", multipart(('name="_method"', "DELETE")), MULTIPART),
        ask("delete a.com/"),
    ],
)
def test_a_method_override_is_another_reading(asked):
    methods = [reading.method for reading in readings(Content(asked))]
    assert methods[0] == asked.method and "DELETE" in methods


def test_too_many_readings_are_refused():
    with pytest.raises(Stop, match="too many ways"):
        paths("/?" + "&".join(f"_method=M{number}" for number in range(70)))


@given(st.lists(st.sampled_from(["/", "a", ".", "..", "%2e", "%2F", "%5C", ";", "%61"]), max_size=8))
def test_readings_are_normal_and_have_no_dot_segments(pieces):
    found = paths("/" + "".join(pieces))
    assert found
    for path in found:
        assert path == normal_path(path) and {".", ".."}.isdisjoint(path.split("/"))


@pytest.mark.parametrize("key", ["_method", r"\u005fmethod"])
def test_an_override_is_found_in_json_that_the_gateway_will_not_parse(key):
    request = ask("POST a.com/", f'{{"a": 1, "a": 1, "{key}": "delete"}}', "application/json")
    assert [reading.method for reading in readings(Content(request))] == ["POST", "DELETE"]
