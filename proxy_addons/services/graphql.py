"""GraphQL over HTTP: one request or a batch, in the body or in the query string."""

import hashlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.services.objects import brief, is_prose, without_prose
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
    if not all(isinstance(source, str) for source, _, _ in asked):
        raise Unreadable("it has no query")
    if sum(len(source) + 1000 for source, _, _ in asked) > LONGEST:
        raise Unreadable("it is too long")
    if content.query.keys() - (set() if content.request.body.size else _MEMBERS):
        raise Unreadable("its URL may name another operation")
    reads = True
    fields: list[str] = []
    objects: list[str] = []
    for source, name, variables in asked:
        document = _document(source, MOST_TOKENS // len(asked))
        for operation in _chosen(document, name):
            if operation.operation.value != "query":
                reads = False
                objects.append(_object(document, operation, variables))
            fields += _top_fields(document, operation)
    return Parsed(reads, {"graphql": list(dict.fromkeys(fields)), "objects": objects})


def arguments(content: Content) -> list[dict[str, Any]]:
    """Of each field at the top of a request that `parse` accepts, with its variables filled in."""
    from graphql import value_from_ast_untyped

    found = []
    for source, name, variables in [*_in_query(content), *_in_body(content)]:
        if not isinstance(variables, dict | None):  # an origin may read them from text
            raise Unreadable("its variables are not an object")
        document = _document(source, MOST_TOKENS)
        for operation in _chosen(document, name):
            values = _values(operation, variables)
            for field in _fields(document, operation, nested=False):
                given = field.arguments or ()
                found.append({it.name.value: value_from_ast_untyped(it.value, values) for it in given})
    return found


def mutates_by_url(content: Content) -> bool:
    """On any host. A search for the word "mutation" does not parse, and stays a read."""
    return any(_mutates(it) for it in content.query.get("query", []) if "mutation" in it and "{" in it)


def _mutates(source: str) -> bool:
    try:
        return any(node.operation.value == "mutation" for node in _chosen(_document(source, None), None))
    except Unreadable:
        return sum(map(source.count, "{[")) > SURE_DEPTH  # an origin may parse deeper than this one does


def _in_query(content: Content) -> Iterator[tuple[str, str | None, object]]:
    names = content.query.get("operationName", [])
    for source in content.query.get("query", []):
        yield source, names[0] if len(names) == 1 else None, content.query.get("variables")


def _in_body(content: Content) -> Iterator[tuple[Any, Any, object]]:
    if not content.request.body.size:
        return
    if content.kind == "application/graphql":
        yield content.text(), None, None
        return
    for item in content.json if isinstance(content.json, list) else [content.json]:
        if not isinstance(item, dict) or item.keys() - _MEMBERS - _harmless(item):
            raise Unreadable("it may name a stored operation")
        yield item.get("query"), item.get("operationName"), item.get("variables")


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
    return (field.name.value for field in _fields(document, operation, nested=False))


def _object(document: "DocumentNode", operation: "OperationDefinitionNode", variables: object) -> str:
    """A mutation's arguments, and a digest of its fields, since the verb may be a nested one."""
    import graphql

    values = _values(operation, variables)
    # Each variable is spelled once, however often it is used.
    spelled = {name: without_prose(value) for name, value in values.items()}

    def spell(name: str, node: Any) -> str:
        if node.kind == "object_value":
            members = filter(None, (spell(it.name.value, it.value) for it in node.fields))
            return f"{name}={{{', '.join(members)}}}"
        if node.kind == "list_value":
            return f"{name}=[{', '.join(spell('', item) for item in node.values)}]"
        if node.kind == "variable":
            value, text = values.get(node.name.value), spelled.get(node.name.value, "null")
        else:
            value, text = node.kind == "string_value" and node.value, graphql.print_ast(node)
        return "" if is_prose(name, value) else f"{name}={text}"

    fields = list(_fields(document, operation, nested=True))
    arguments = [spell(it.name.value, it.value) for field in fields for it in field.arguments or ()]
    unread = [] if isinstance(variables, dict | None) else [without_prose(variables)]
    shape = hashlib.sha256(" ".join(field.name.value for field in fields).encode()).hexdigest()[:16]
    return f"{brief(', '.join(filter(None, arguments + unread)))} #{shape}"


def _values(operation: "OperationDefinitionNode", variables: object) -> dict[str, Any]:
    from graphql import value_from_ast_untyped

    given = variables if isinstance(variables, dict) else {}
    defaults = {it.variable.name.value: it.default_value for it in operation.variable_definitions or ()}
    return {name: given.get(name, it and value_from_ast_untyped(it)) for name, it in defaults.items()}


def _fields(document: "DocumentNode", operation: "OperationDefinitionNode", *, nested: bool) -> Iterator[Any]:
    nodes: list[Any] = list(document.definitions)
    fragments: dict[str, list[Any]] = {}
    for node in nodes:
        if node.kind == "fragment_definition":
            fragments.setdefault(node.name.value, []).append(node)
    pending: list[Any] = [operation]
    for node in pending:  # grows as it is walked
        if node.kind == "fragment_spread":
            pending += fragments.pop(node.name.value, [])
            continue
        if node.kind == "field":
            yield node
        if node.selection_set and (nested or node.kind != "field"):
            pending += node.selection_set.selections
