"""GraphQL over HTTP: one request or a batch, in the body or in the query string."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.services.parsed import Parsed

if TYPE_CHECKING:
    from graphql import DocumentNode, OperationDefinitionNode

MOST_TOKENS = 50_000
SURE_DEPTH = 20
LONGEST = 1 << 20
"""For all the documents of one request together."""

_MEMBERS = {"query", "operationName", "variables"}


def parse(content: Content) -> Parsed:
    """The `graphql` fact is the fields at the top of each operation. An operation's name is only a label."""
    asked = [*_in_query(content), *_in_body(content)]
    if not all(isinstance(source, str) for source, _ in asked):
        raise Unreadable("it has no query")
    if sum(len(source) + 1000 for source, _ in asked) > LONGEST:
        raise Unreadable("it is too long")
    if content.query.keys() - (set() if content.request.body.size else _MEMBERS):
        raise Unreadable("its URL may name another operation")
    reads = True
    fields: list[str] = []
    for source, name in asked:
        document = _document(source, MOST_TOKENS // len(asked))
        for operation in _chosen(document, name):
            reads &= operation.operation.value == "query"
            fields += _top_fields(document, operation)
    return Parsed(reads, {"graphql": list(dict.fromkeys(fields))})


def mutates_by_url(content: Content) -> bool:
    """On any host. A search for the word "mutation" does not parse, and stays a read."""
    return any(_mutates(source) for source, _ in _in_query(content) if "mutation" in source and "{" in source)


def _mutates(source: str) -> bool:
    try:
        return any(node.operation.value == "mutation" for node in _chosen(_document(source, None), None))
    except Unreadable:
        return sum(map(source.count, "{[")) > SURE_DEPTH  # an origin may parse deeper than this one does


def _in_query(content: Content) -> Iterator[tuple[str, str | None]]:
    names = content.query.get("operationName", [])
    for source in content.query.get("query", []):
        yield source, names[0] if len(names) == 1 else None


def _in_body(content: Content) -> Iterator[tuple[Any, Any]]:
    if not content.request.body.size:
        return
    if content.kind == "application/graphql":
        yield content.text(), None
        return
    for item in content.json if isinstance(content.json, list) else [content.json]:
        if not isinstance(item, dict) or item.keys() - _MEMBERS - _harmless(item):
            raise Unreadable("it may name a stored operation")
        yield item.get("query"), item.get("operationName")


def _harmless(item: dict[str, Any]) -> set[str]:
    extensions = item.get("extensions") or {}
    return {"extensions"} if isinstance(extensions, dict) and "persistedQuery" not in extensions else set()


def _document(source: str, tokens: int | None) -> "DocumentNode":
    import graphql  # large, and many gateways never need it

    try:
        return graphql.parse(source, no_location=True, max_tokens=tokens)
    except (graphql.GraphQLError, RecursionError):
        raise Unreadable("it is not GraphQL") from None


def _chosen(document: "DocumentNode", name: object) -> list["OperationDefinitionNode"]:
    nodes: list[Any] = list(document.definitions)
    operations = [node for node in nodes if node.kind == "operation_definition"]
    return [node for node in operations if node.name and node.name.value == name] or operations


def _top_fields(document: "DocumentNode", operation: "OperationDefinitionNode") -> Iterator[str]:
    nodes: list[Any] = list(document.definitions)
    fragments: dict[str, list[Any]] = {}
    for node in nodes:
        if node.kind == "fragment_definition":
            fragments.setdefault(node.name.value, []).append(node)
    pending: list[Any] = [operation]
    for node in pending:  # grows as it is walked
        if node.kind == "field":
            yield node.name.value
        elif node.kind == "fragment_spread":
            pending += fragments.pop(node.name.value, [])
        else:
            pending += node.selection_set.selections
