import base64
import bz2
import gzip
import io
import random
import tarfile
import zipfile
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proxy_addons.decision.judge import Judge
from proxy_addons.formats import archives
from proxy_addons.policy import parse_policy
from proxy_addons.screens.keys import OwnSecrets
from tests.asking import MULTIPART, ask, judge
from tests.packing import TOKEN, encrypted_zip, tarred, zipped

OPEN = "rules: [{name: open, host: files.example.com, action: allow}]\n"
URL = "PUT files.example.com/up/site"
BINARY = "application/octet-stream"


def upload(data, name="site"):
    head = f'--b\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
    return ask(URL, head.encode() + data + b"\r\n--b--\r\n", MULTIPART)


def mail(data):
    message = EmailMessage()
    message["To"] = "a@example.com"
    message.set_content("Attached.")
    message.add_attachment(data, "application", "zip", filename="site")
    return message.as_bytes()


def framed(data):
    body = b"".join(b"%x\r\n%s\r\n" % (len(it), it) for it in (data[:9], data[9:])) + b"0\r\n\r\n"
    return ask(URL, body, BINARY, {"Content-Encoding": "aws-chunked"})


def text64(data):
    return base64.b64encode(data).decode()


PACKINGS = {
    "zip": zipped,
    "stored zip": lambda files: zipped(files, zipfile.ZIP_STORED),
    "zipapp": lambda files: b"#!/usr/bin/env python3\n" + zipped(files),
    "zip of UTF-16": lambda files: zipped({name: text.encode("utf-16") for name, text in files.items()}),
    "tar": lambda files: tarred(files, ""),
    "tar.gz": tarred,
    "tar.bz2": lambda files: tarred(files, "bz2"),
    "tar.xz": lambda files: tarred(files, "xz"),
    "tar.zst": lambda files: archives.zstd.compress(tarred(files, "")),
    "two gzip members": lambda files: (
        gzip.compress((it := tarred(files, ""))[:600]) + gzip.compress(it[600:])
    ),
    "zip in tar.gz": lambda files: tarred({"lib.whl": zipped(files)}),
}
CARRIERS = {
    "body": lambda data: ask(URL, data, BINARY),
    "called a form": lambda data: ask(URL, data),
    "compressed body": lambda data: ask(URL, gzip.compress(data), BINARY, {"Content-Encoding": "gzip"}),
    "multipart": upload,
    "npm": lambda data: ask(URL, {"_attachments": {"site": {"data": text64(data), "length": len(data)}}}),
    "mail": lambda data: ask(URL, mail(data), "message/rfc822"),
    "gmail": lambda data: ask(URL, {"raw": base64.urlsafe_b64encode(mail(data)).decode()}),
    "aws-chunked": framed,
}


@pytest.mark.parametrize("carry", CARRIERS.values(), ids=CARRIERS)
@pytest.mark.parametrize("pack", PACKINGS.values(), ids=PACKINGS)
def test_a_key_is_found_and_its_file_named(pack, carry):
    files = {"index.html": "<p>Hello</p>\n" * 50}
    assert judge(OPEN).decide(carry(pack(files))).allowed
    verdict = judge(OPEN).decide(carry(pack(files | {"conf/.env": f"ACCESS={TOKEN}\n"})))
    assert (verdict.outcome, verdict.reason) == ("refused", "secret")
    assert "/conf/.env" in verdict.message and TOKEN not in verdict.message


@pytest.mark.parametrize("carrier", ["body", "multipart"])
def test_a_key_is_found_in_a_file_of_utf_16(carrier):
    assert judge(OPEN).decide(CARRIERS[carrier](f"$key = '{TOKEN}'".encode("utf-16"))).reason == "secret"


def test_the_gateway_s_own_secret_is_found_in_a_large_zip():
    own = Judge(parse_policy(f"version: 1\n{OPEN}"), OwnSecrets({"shop": "lab-key-0123456789"}))
    noise = random.Random(1).randbytes((3 << 20) - 9)  # the secret lies across two pieces
    verdict = own.decide(upload(zipped({"a.bin": noise, "b.bin": noise + b"lab-key-0123456789"})))
    assert "the gateway's secret 'shop' in site/b.bin" in verdict.message


def linked(target):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, target
        archive.addfile(link)
    return packed.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        tarred({TOKEN: "a file's name"}),
        linked(TOKEN),
        gzip.compress(tarred({"a": "b"}, "") + TOKEN.encode()),
        gzip.compress(f"{TOKEN} ".encode() + random.Random(1).randbytes(5000))[:2000],
    ],
    ids=["name", "link", "after the end", "cut short"],
)
def test_a_key_outside_any_file_is_found(data):
    verdict = judge(OPEN).decide(upload(data))
    assert verdict.reason == "secret" and TOKEN not in verdict.message


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (encrypted_zip(), "site/payroll.csv for secrets: it is encrypted"),
        (zipped({"a": "b"}, zipfile.ZIP_LZMA), "another method"),
        (b"7z\xbc\xaf\x27\x1c" + bytes(50), "the 7z format"),
        (tarred({"a": random.Random(1).randbytes(5000)})[:3000], "damaged"),
        (zipped({"a": "b"})[:40], "damaged"),
    ],
    ids=["encrypted", "lzma", "7z", "half a tar.gz", "half a zip"],
)
def test_what_can_t_be_opened_is_held_unless_keys_may_go_there(data, cause):
    verdict = judge(OPEN).decide(upload(data))
    assert (verdict.outcome, verdict.reason) == ("held", "unscreened") and cause in verdict.message
    assert judge(OPEN + "screens: {leaks: {keys_to: files.example.com}}").decide(upload(data)).allowed


def nested(layers):
    return zipped({"z": nested(layers - 1)}) if layers else b"core"


def declaring(size):
    member = tarfile.TarInfo("vast")
    member.size = size
    return gzip.compress(member.tobuf())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (bz2.compress(bytes(4 << 20)) * 10, "expands to more than"),
        (zipped({"a": bytes(2 << 20)}).replace((2 << 20).to_bytes(4, "little"), b"\0\0\0\x7f"), "expands"),
        (declaring(1 << 32), "expands to more than"),
        (gzip.compress(gzip.compress(b"") * 100_000), "expands to more than"),
        (tarred({"x" * (2 << 20): ""}), "header of more than"),
        (nested(9), "layers"),
    ],
    ids=["bzip2", "zip", "tar", "empty members", "long name", "deep"],
)
def test_a_bomb_is_refused(monkeypatch, data, cause):
    monkeypatch.setattr(archives, "FREE_EXPANSION", 8 << 20)
    verdict = judge(OPEN).decide(upload(data))
    assert (verdict.outcome, verdict.reason) == ("refused", "too_large") and cause in verdict.message


def test_personal_data_in_an_archive_is_held():
    policy = OPEN + "screens: {leaks: {personal_data: hold}}"
    verdict = judge(policy).decide(upload(zipped({"cards.csv": "Ann,4242 4242 4242 4242\n"})))
    assert verdict.reason == "personal_data" and "site/cards.csv" in verdict.message


@settings(max_examples=300)
@given(st.sampled_from(list(PACKINGS)), st.lists(st.tuples(st.floats(0, 1), st.integers(0, 255)), max_size=4))
def test_damage_never_breaks_the_screen(packing, damage):
    data = bytearray(PACKINGS[packing]({"a.txt": "text\n" * 20, "b/c.txt": "more"}))
    for place, byte in damage:
        data[int(place * (min(len(data), 1700) - 1))] = byte
    assert judge(OPEN).decide(upload(bytes(data))).reason in ("rule", "unscreened", "too_large")
