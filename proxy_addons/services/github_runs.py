"""What started the workflow run that a request asks GitHub to repeat. A deploy is a workflow run too."""

import re
from contextlib import suppress
from urllib.parse import quote

from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.model.findings import NO_FINDINGS, Findings, Inquiry
from proxy_addons.services.asking import ask

_RERUN = re.compile(r"((?:/[\w.-]+)+)/actions/(runs|jobs)/(\d+)/rerun(?:-failed-jobs)?", re.ASCII)


def look_up(content: Content) -> Inquiry[Findings]:
    request = content.request
    if not (found := _RERUN.fullmatch(request.target.path)):
        return NO_FINDINGS
    repository, kind, number = found.groups()
    with suppress(Unreadable, KeyError, TypeError, ValueError):
        run = number
        if kind == "jobs":
            run = str(int((yield from ask(request, f"{repository}/actions/jobs/{number}")).json["run_id"]))
        answer = (yield from ask(request, f"{repository}/actions/runs/{run}")).json
        event, branch = str(answer["event"]), str(answer["head_branch"])
        if event == "pull_request" and not answer["pull_requests"]:
            event = "closed or forked pull_request"
        if event == "push":  # GitHub gives a tag's name as the branch
            tags = (yield from ask(request, f"{repository}/git/matching-refs/tags/{quote(branch)}")).json
            event = "tag" if any(tag["ref"] == f"refs/tags/{branch}" for tag in tags) else event
        words = f"'{answer.get('name')}' ({event} on {branch})"
        return Findings(names={number: words}, trigger=(event, branch))
    return Findings(names={number: ""})
