"""The `coding` preset: the writes of an ordinary pull request, in the repository that a run started in.

It is asked only about writes that no rule matches. Whatever the origin did not confirm is not routine.
"""

import re

from proxy_addons.formats.content import Content
from proxy_addons.formats.readings import Reading
from proxy_addons.model.findings import Move, RefUpdate
from proxy_addons.model.request import Request
from proxy_addons.policy import Policy
from proxy_addons.policy.approvers import Quorum
from proxy_addons.policy.runs import Run
from proxy_addons.services import graphql
from proxy_addons.services.catalogue import Meaning
from proxy_addons.services.git import full_ref
from proxy_addons.services.repositories import posted_repository
from proxy_addons.services.repository_names import repositories_of

_WORK_BRANCH = re.compile(r"(?i)refs/heads/(?!(main|master|gh-pages|HEAD)$|refs/).+")
"""Making a branch of one of those names may deploy it, or have it taken for another."""
_WORKFLOW = re.compile(
    r"(?is)\.(github|gitea|forgejo)(/(workflows|actions)(/.*)?)?|\.(circleci|buildkite|woodpecker)(/.*)?"
    r"|\.gitlab(/ci(/.*)?)?|(\.gitlab-ci|\.travis|\.drone|\.woodpecker|(azure|bitbucket)-pipelines)\.ya?ml"
    r"|Jenkinsfile"
)
_MUTATIONS = {
    *("createPullRequest", "updatePullRequest", "markPullRequestReadyForReview", "convertPullRequestToDraft"),
    *("addComment", "addPullRequestReviewThreadReply"),
    *("addLabelsToLabelable", "removeLabelsFromLabelable", "requestReviews", "requestReviewsByLogin"),
    *("addAssigneesToAssignable", "replaceActorsForAssignable"),
}
_OF_PULL_REQUESTS = {"Repository", "PullRequest", "PullRequestReviewThread", "Label", "Milestone", "User"}
_PULLS = r"(/api/v3)?/repos/[^/]+/[^/]+/pulls"
_POSTED = re.compile(rf"{_PULLS}(/\d+/(comments(/\d+/replies)?|requested_reviewers))?")
_PATCHED = re.compile(rf"{_PULLS}/\d+")


def is_on(policy: Policy, run: Run) -> bool:
    """An approver's option gives way when the policy comes to limit who approves."""
    return bool(policy.preset or (run.plan.preset and policy.approvals.approvers == Quorum()))


def is_routine(run: Run, content: Content, reading: Reading, meaning: Meaning) -> bool:
    operation, facts, findings = meaning.operation, meaning.facts, content.request.findings
    repositories = repositories_of(content.request, reading, operation)
    if facts is None or not repositories or set(repositories) != {run.repository}:
        return False
    match operation.lookup:
        case "git-push":
            updates = findings.push.updates if findings.push else ()
            without_options = facts["ref"] == [update.ref for update in updates]
            return bool(updates) and without_options and all(_is_own_work(run, it) for it in updates)
        case "github-ids":
            is_listed = _MUTATIONS.issuperset(facts["graphql"]) and findings.kinds <= _OF_PULL_REQUESTS
            return is_listed and not any(map(_closes_or_retargets, graphql.arguments(content)))
        case "github-run":
            event, branch = findings.trigger
            return event == "pull_request" or (event == "push" and full_ref(branch) in run.branches)
    if reading.method == "PATCH" and _PATCHED.fullmatch(reading.path):
        return bool(content.body) and {*(content.body or ()), *content.query} <= {"title", "body"}
    takes_an_issue = "issue" in {*(content.body or ()), *content.query}
    return reading.method == "POST" and bool(_POSTED.fullmatch(reading.path)) and not takes_an_issue


def branches_made(run: Run, request: Request) -> list[str]:
    """Those that become the run's own when this request goes."""
    push, place = request.findings.push, posted_repository(request) or ""
    if not push or place.lower().partition("://")[2] != run.repository:
        return []
    return [update.ref for update in push.updates if update.is_new]


def _is_own_work(run: Run, update: RefUpdate) -> bool:
    is_own = update.is_new or (update.move is Move.FAST_FORWARD and update.ref in run.branches)
    spares_workflows = update.paths is not None and not any(map(_WORKFLOW.fullmatch, update.paths))
    return is_own and spares_workflows and bool(_WORK_BRANCH.fullmatch(update.ref))


def _closes_or_retargets(arguments: dict[str, object]) -> bool:
    """A new base would merge a pull request that is set to merge by itself into another branch."""
    given = arguments.get("input")
    return not isinstance(given, dict) or (
        "pullRequestId" in given and any(given.get(name) for name in ("state", "baseRefName"))
    )
