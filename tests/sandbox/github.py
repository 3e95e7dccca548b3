"""As much of GitHub as git and gh need for a pull request. It answers whichever fields a query selects."""

import json
import re

import graphql

from tests.clients.servers import git_backend, reply_json

APP, OTHER = ({"nameWithOwner": name} for name in ("acme/app", "acme/other"))
BUG = {"__typename": "Label", "id": "LA_1", "name": "bug", "repository": APP}
RUNS = {"7": ("pull_request", "fix"), "8": ("push", "main"), "9": ("push", "fix")}
RUNS |= {"5": ("pull_request", "merged"), "6": ("push", "v1")}
TAGS = ("refs/tags/v1", "refs/tags/fixed")
URL = "https://github.com/acme/app/pull/1"


class GitHub:
    def __init__(self, lab, folder):
        self.pull, self.changes = None, []
        lab.routes |= {"github.com": git_backend(folder), "api.github.com": self._answer}

    def _answer(self, visit):
        path = visit.path.partition("?")[0]
        if path == "/graphql":
            return reply_json(visit, {"data": self._graphql(json.loads(visit.body))})
        if visit.command != "GET":
            self.changes.append(path.removeprefix("/repos/acme/"))
        if found := re.search(r"/actions/(?:runs|jobs)/(\d)\d*$", path):
            event, branch = RUNS[found[1]]
            run = {"id": int(found[1]), "run_id": int(found[1]), "workflow_id": 1, "name": "CI"}
            run["pull_requests"] = [{"number": 1}] * (branch == "fix")
            return reply_json(visit, run | {"event": event, "head_branch": branch})
        if start := path.partition("/git/matching-refs/")[2]:
            return reply_json(visit, [{"ref": tag} for tag in TAGS if tag.startswith(f"refs/{start}")])
        return reply_json(visit, {"id": 1, "name": "CI"})

    def _graphql(self, asked):
        definitions = graphql.parse(asked["query"]).definitions
        fragments = {it.name.value: it for it in definitions if it.kind == "fragment_definition"}
        [operation] = [it for it in definitions if it.kind == "operation_definition"]
        variables = asked.get("variables") or {}
        if operation.operation.value == "query":
            return _select(self._root(variables), operation, fragments)
        name, given = operation.selection_set.selections[0].name.value, variables.get("input", {})
        self.changes.append(name)
        if name == "createPullRequest":
            self.pull = {"__typename": "PullRequest", "id": "PR_1", "number": 1, "url": URL, "state": "OPEN"}
            self.pull |= given | {"isDraft": given.get("draft"), "repository": APP}
            self.pull |= {"headRepositoryOwner": {"login": "acme"}, "mergeStateStatus": "CLEAN"}
        if name == "updatePullRequest":
            self.pull |= given
        result = {"pullRequest": self.pull, "commentEdge": {"node": {"url": URL}}}
        return _select({name: result}, operation, fragments)

    def _root(self, variables):
        repository = APP | {
            "__typename": "Repository",
            "id": "R_1",
            "name": "app",
            "owner": {"login": "acme"},
        }
        repository |= {"defaultBranchRef": {"name": "main"}, "viewerPermission": "WRITE"}
        repository |= {"pullRequest": self.pull, "pullRequests": {"nodes": [self.pull] if self.pull else []}}
        repository |= {"label": BUG, "labels": {"nodes": [BUG]}}
        nodes = {"R_1": repository, "PR_1": self.pull, "LA_1": BUG}
        nodes["I_1"] = {"__typename": "Issue", "number": 2, "repository": APP}
        nodes["TH_1"] = {"__typename": "PullRequestReviewThread", "repository": APP}
        nodes["PR_9"] = {"__typename": "PullRequest", "number": 9, "repository": OTHER}
        named = [nodes.get(name) for name in variables.get("ids", [])]
        return {"repository": repository, "viewer": {"login": "dev"}, "nodes": named}


def _select(value, node, fragments):
    if isinstance(value, list):
        return [_select(item, node, fragments) for item in value]
    if value is None or not node.selection_set:
        return value
    chosen = {}
    for each in node.selection_set.selections:
        if each.kind == "field":
            chosen[(each.alias or each.name).value] = _select(value.get(each.name.value), each, fragments)
        else:
            fragment = fragments[each.name.value] if each.kind == "fragment_spread" else each
            if value.get("__typename") == fragment.type_condition.name.value:
                chosen |= _select(value, fragment, fragments)
    return chosen
