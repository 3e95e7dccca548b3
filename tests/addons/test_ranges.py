import gzip
import random
import re

import pytest

from tests.lab.gateway import Gateway
from tests.lab.shop import API, NOTES

KEY = "shop-key-51d0a7c2e9"
FILE = random.Random(1).randbytes(30_000) + KEY.encode() + random.Random(2).randbytes(30_000)
MASKED = FILE.replace(KEY.encode(), b"*" * len(KEY))


@pytest.fixture(scope="module")
def gate(hosts, tmp_path_factory):
    secrets = [{"name": "shop", "env": "SHOP_KEY", "hosts": "api.shop.com"}]
    folder = tmp_path_factory.mktemp("ranges")
    started = Gateway(hosts, folder, env={"SHOP_KEY": KEY}, secrets=secrets, rules=[NOTES])
    yield started.start()
    started.crash()


def serve(visit):
    """Takes any unit for bytes, as some servers do. `most` caps a part, and `gzip` claims a coding."""
    data, coding = (
        (gzip.compress(FILE, 0), {"Content-Encoding": "gzip"}) if "gzip" in visit.query else (FILE, {})
    )
    if not (found := re.search(r"(\d*)-(\d*)", visit.headers["X-Ms-Range"] or visit.headers["Range"] or "")):
        return visit.reply(200, data, coding)
    start = int(found[1]) if found[1] else max(len(data) - int(found[2]), 0)
    part = data[start : int(found[2]) + 1 if found[1] and found[2] else None]
    part = part[: int(visit.query.get("most", len(data)))]
    if not part:
        return visit.reply(416, b"", {"Content-Range": f"bytes */{len(data)}"})
    return visit.reply(
        206, part, coding | {"Content-Range": f"bytes {start}-{start + len(part) - 1}/{len(data)}"}
    )


@pytest.fixture
def get(gate, lab):
    lab.routes["/file"] = serve
    with gate.client() as client:
        yield lambda wanted, query="", name="Range": client.get(f"{API}/file?{query}", headers={name: wanted})


@pytest.mark.parametrize("name", ["Range", "X-Ms-Range"])
def test_a_secret_does_not_come_back_in_pieces(get, name):
    pieces = [get(f"bytes={start}-{start + 4}", name=name).content for start in range(29_990, 30_030, 5)]
    assert b"".join(pieces) == MASKED[29_990:30_030]


@pytest.mark.parametrize(
    ("wanted", "start", "stop"),
    [
        ("0-0", 0, 1),
        ("0-", 0, len(FILE)),
        ("30005-", 30_005, len(FILE)),
        ("10-30004", 10, 30_005),
        ("60000-99999", 60_000, len(FILE)),
        ("-30005", len(FILE) - 30_005, len(FILE)),
        ("-99999", 0, len(FILE)),
    ],
)
def test_the_client_gets_exactly_the_range_that_it_asked_for(get, wanted, start, stop):
    reply = get(f"bytes={wanted}")
    assert (reply.status_code, reply.headers["content-range"]) == (
        206,
        f"bytes {start}-{stop - 1}/{len(FILE)}",
    )
    assert reply.content == MASKED[start:stop]


def test_a_part_that_the_origin_cuts_short_ends_before_its_margin(get):
    assert get("bytes=0-", "most=30005").content == MASKED[: 30_005 - 4096]


def test_several_ranges_get_the_whole(get):
    reply = get("bytes=30000-30004,30005-30009")
    assert (reply.status_code, reply.content) == (200, MASKED)


@pytest.mark.parametrize(("wanted", "query"), [("items=30000-30004", ""), ("bytes=0-25930", "gzip=1")])
def test_a_part_that_cannot_be_checked_is_withheld(get, wanted, query):
    reply = get(wanted, query)
    assert (reply.status_code, reply.headers["holdgate-reason"]) == (502, "origin")


def test_a_range_that_says_what_to_change_is_not_widened(gate, lab):
    """As in Azure's Put Page, which clears the bytes that it names."""
    lab.routes["/notes"] = serve
    reply = gate.curl(f"{API}/notes", "-XPUT", "-HX-Ms-Range: bytes=30000-30004")
    assert [seen.headers["x-ms-range"] for seen in lab.seen] == ["bytes=30000-30004"]
    assert reply.outcome == (502, "response_withheld")


def test_pages_in_another_unit_pass(get, lab):
    lab.routes["/file"] = lambda visit: visit.reply(206, b"[]", {"Content-Range": visit.headers["Range"]})
    assert get("id 1..9").headers["content-range"] == "id 1..9"


@pytest.mark.parametrize("done", [12_345, len(FILE)])
def test_curl_resumes_a_download(gate, lab, tmp_path, done):
    lab.routes["/file"] = serve
    (tmp_path / "file").write_bytes(MASKED[:done])
    reply = gate.curl(f"{API}/file", "-C", "-", "-o", tmp_path / "file")
    assert (reply.exit, reply.status) == (0, 206 if done < len(FILE) else 416)
    assert (tmp_path / "file").read_bytes() == MASKED
