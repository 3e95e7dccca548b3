"""Requests as plain values, for the tests that need no gateway."""

import json
from dataclasses import replace
from functools import cache

from proxy_addons.decision.judge import Judge
from proxy_addons.formats.content import FORM
from proxy_addons.model.findings import Findings, Move
from proxy_addons.model.principal import Principal
from proxy_addons.model.request import Bytes, Headers, Request
from proxy_addons.model.target import Target
from proxy_addons.policy import parse_policy
from proxy_addons.services import git

JSON, MULTIPART = "application/json", "multipart/form-data; boundary=b"
OLD, NEW, NONE = "1" * 40, "2" * 40, "0" * 40


def ask(line, body=b"", kind=None, headers=(), agent=""):
    """`line` is like "POST example.com/path". Text is sent as a form, and a dict or list as JSON."""
    method, url = line.split(" ", 1)
    authority, slash, resource = url.partition("/")
    if isinstance(body, dict | list):
        body, kind = json.dumps(body), kind or JSON
    fields = [("Content-Type", kind or FORM)] if body else []
    fields += headers.items() if isinstance(headers, dict) else headers
    target = Target.parse(f"https://{authority}").at(slash + resource)
    return Request(
        method,
        target,
        Headers(fields),
        Bytes(body.encode() if isinstance(body, str) else body),
        Principal(agent),
    )


@cache
def judge(policy=""):
    return Judge(parse_policy(f"version: 1\n{policy}"))


def outcome(request, policy=""):
    return judge(policy).decide(request).outcome


def packets(*lines):
    """git's pkt-lines, with None for a flush."""
    return "".join("0000" if line is None else f"{len(line.encode()) + 4:04x}{line}" for line in lines)


def push(*refs, new=NEW, options=(), pack="PACK", to="github.com/acme/app.git", kind=None, changes=()):
    """Taken to have been examined, with nothing found in it."""
    first, *others = (f"{OLD} {new} {git.full_ref(ref)}" for ref in refs)
    offer = "\0 report-status side-band-64k" + " push-options" * bool(options)
    body = packets(first + offer, *others, None, *([*options, None] if options else [])) + pack
    report = git.described(refs, Move(kind or ("delete" if new == NONE else "fast-forward")), changes)
    return replace(ask(f"POST {to}/git-receive-pack", body, git.PUSH), findings=Findings(report))


def multipart(*parts, boundary="b"):
    """Each part is what follows `form-data; ` in its head, and its value."""
    pieces = [
        f"--{boundary}\r\nContent-Disposition: form-data; {head}\r\n\r\n{value}\r\n" for head, value in parts
    ]
    return "".join(pieces) + f"--{boundary}--\r\n"
