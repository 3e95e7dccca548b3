"""What the ids in a GitHub mutation stand for. Only GitHub's own answer is believed."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.model.findings import NO_FINDINGS, Findings, Inquiry
from proxy_addons.services import graphql
from proxy_addons.services.asking import ask

MOST_IDS = 100
"""As many as `nodes` takes."""
MOST_VALUES = 20_000

_ID_FIELD = re.compile(r"(?!clientMutationId$)(?:id|ids|\w*[a-z]Ids?)")
_ANY = "Issue", "Discussion", "Milestone"
_QUERY = (
    "query($ids: [ID!]!) { nodes(ids: $ids) { __typename"
    " ... on Repository { nameWithOwner }"
    " ... on PullRequest { number title headRefName baseRefName repository { nameWithOwner } }"
    + "".join(f" ... on {kind} {{ number title repository {{ nameWithOwner }} }}" for kind in _ANY)
    + " ... on IssueComment { issue { number title } repository { nameWithOwner } }"
    " ... on PullRequestReview { pullRequest { number title } repository { nameWithOwner } }"
    " ... on PullRequestReviewComment { pullRequest { number title } repository { nameWithOwner } }"
    " ... on PullRequestReviewThread { pullRequest { number title } repository { nameWithOwner } }"
    " ... on Label { name repository { nameWithOwner } }"
    " ... on Ref { name repository { nameWithOwner } }"
    " ... on User { login } } }"
)


def look_up(content: Content) -> Inquiry[Findings]:
    try:
        graphql.parse(content)
        fields = graphql.arguments(content)
        by_field = [list(_ids(each)) if len(fields) <= MOST_IDS else [] for each in fields]
    except Unreadable:
        return NO_FINDINGS
    ids = list(dict.fromkeys(name for each in by_field for name in each))
    nodes: dict[str, Any] = dict.fromkeys(ids)
    with suppress(Unreadable, KeyError, TypeError, ValueError):
        if 0 < len(ids) <= MOST_IDS and "authorization" in content.request.headers:
            query = json.dumps({"query": _QUERY, "variables": {"ids": ids}}).encode()
            kind = [("Content-Type", "application/json")]
            answer = yield from ask(content.request, content.request.target.path, query, kind)
            nodes = dict(zip(ids, answer.json["data"]["nodes"], strict=True))
    known = {name: node if isinstance(node, dict) else {} for name, node in nodes.items()}
    homes = [_repository(node) for node in known.values() if node.get("__typename") != "User"]
    names = {name: _in_words(node) for name, node in list(known.items())[:MOST_IDS]}
    repositories = homes if all(by_field) and homes and all(homes) else None
    kinds = frozenset(str(node.get("__typename")) for node in known.values())
    return Findings(names=names, repositories=repositories, kinds=kinds)


def _ids(arguments: dict[str, Any]) -> Iterator[str]:
    pending = list(arguments.items())
    for field, value in islice(pending, MOST_VALUES):  # grows as it is walked
        if isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list):
            pending += [(field, item) for item in value]
        elif isinstance(value, str) and _ID_FIELD.fullmatch(field):
            yield value[:200]
    if len(pending) > MOST_VALUES:
        raise Unreadable("it has too many values")


def _repository(node: dict[str, Any]) -> str:
    holder = node.get("repository") or node
    return str(holder.get("nameWithOwner", "")) if isinstance(holder, dict) else ""


def _in_words(node: dict[str, Any]) -> str:
    """Such as: acme/app#12 'Fix the total' (PullRequest, fix into main)"""
    if not node:
        return ""
    item = node.get("issue") or node.get("pullRequest") or node
    numbered = (
        f"#{item['number']} '{item.get('title')}'" if isinstance(item, dict) and "number" in item else ""
    )
    name = " ".join(
        filter(None, [_repository(node) + numbered, str(node.get("name") or node.get("login") or "")])
    )
    branches = f", {node.get('headRefName')} into {node['baseRefName']}" if "baseRefName" in node else ""
    return f"{name} ({node.get('__typename')}{branches})".strip()
