"""Judging a request that is only described."""

import json

from proxy_addons.decision.judge import Judge
from proxy_addons.formats.content import FORM
from proxy_addons.model.findings import Findings
from proxy_addons.model.principal import Principal
from proxy_addons.model.request import Bytes, Headers, Request
from proxy_addons.model.target import Target
from proxy_addons.model.verdict import Stop, Verdict
from proxy_addons.policy.examples import Example
from proxy_addons.services import git


def judge_example(judge: Judge, example: Example) -> tuple[Verdict, Request | None]:
    try:
        target = Target.parse(example.url.strip())
    except Stop as stop:
        return stop.verdict, None
    headers = Headers(example.headers.items())
    if example.push:
        target = target.at(target.path.rstrip("/") + "/git-receive-pack")
        method, kind, body = "POST", git.PUSH, git.push_of(example.push)
    else:
        text = example.body if isinstance(example.body, str | None) else json.dumps(example.body)
        body = (text or "").encode(errors="replace")
        method, kind = example.method, "application/json" if body.lstrip().startswith((b"{", b"[")) else FORM
    if body and "content-type" not in headers:
        headers = headers.with_field("Content-Type", kind)
    push = git.described(example.push, example.kind, example.changes) if example.push else None
    findings = Findings(push, currency=example.currency.upper())
    request = Request(method, target, headers, Bytes(body), Principal(example.agent), findings=findings)
    return judge.decide(request), request


def mismatch(example: Example, verdict: Verdict) -> str | None:
    found = {"expect": verdict.outcome, "reason": verdict.reason, "rule": verdict.decided_by}
    wanted = {key: value for key in found if (value := getattr(example, key))}
    if wanted.items() <= found.items():
        return None
    by = f" by {verdict.decided_by}" if verdict.decided_by else ""
    return f"expected {', '.join(wanted.values())}, but it is {verdict.outcome} ({verdict.reason}){by}."
