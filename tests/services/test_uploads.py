"""Uploads whose second step goes to a URL that the origin has just issued."""

import pytest

SLACK = [
    ("https://slack.com/api/files.getUploadURLExternal", "-d", "filename=a.txt&length=1"),
    ("https://files.slack.com/upload/v1/CwABAAAA", "-d", "x"),
    ("https://slack.com/api/files.completeUploadExternal", "-d", "channel_id=C1"),
]
GHCR = [
    ("https://ghcr.io/v2/acme/app/blobs/uploads/", "-XPOST"),
    ("https://ghcr.io/v2/acme/app/blobs/upload/1f0c?digest=sha256:2d71", "-XPUT", "-d", "x"),
    ("https://ghcr.io/v2/acme/app/manifests/latest", "-XPUT", "-d", "x"),
]


@pytest.mark.parametrize("steps", [SLACK, GHCR], ids=["slack", "ghcr"])
def test_an_approval_covers_the_content_but_not_its_publication(gateway, lab, steps):
    gate = gateway()
    gate.approve(gate.curl(*steps[0]).hold)
    assert [gate.curl(*step).reason for step in steps] == [None, None, "held"]
    assert [seen.body for seen in lab.seen[1:]] == [b"x"]
