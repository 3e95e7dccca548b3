"""A first draft of a service, from an OpenAPI or Swagger description. A person must review it."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import yaml

from proxy_addons.formats.readings import SAFE_METHODS
from proxy_addons.model.text import printable, shorten, words

type Node = dict[str, Any]

_METHODS = ("get", "put", "post", "delete", "patch")
_READING = {
    "get",
    "list",
    "search",
    "find",
    "lookup",
    "retrieve",
    "describe",
    "count",
    "preview",
    "calculate",
}
_CHANGING = {
    "create",
    "add",
    "update",
    "set",
    "save",
    "delete",
    "remove",
    "cancel",
    "send",
    "reset",
    "revoke",
}
_CHANGING |= {"start", "stop", "trigger", "upsert", "replace", "approve", "logout", "unsubscribe"}
_SECRET = {"secret", "secrets", "password", "credential", "credentials"}
_AMOUNT = re.compile(r"(?i)(?:\w*amount\w*|total|price)\.(?:value|amount)|amount(?:_?(?:in_?)?cents)?|total")
_MINOR_UNITS = re.compile(r"(?i)cents|minor unit|smallest (?:currency |denomination|unit)")
_RECIPIENTS = {"to", "cc", "bcc", "recipients"}


def draft_service(saved: bytes, name: str | None, host: str | None) -> str:
    """YAML that a policy can include. Raises ValueError, with words for a person."""
    spec = _Spec(saved)
    hosts, base = spec.servers()
    if not (hosts := [host] if host else hosts):
        raise ValueError("it does not say which host serves the API. Give --host.")
    name = name or "_".join(words(str(spec.resolve(spec.root.get("info")).get("title", "")))[:3]) or "api"
    found = [entry for each in spec.operations() if (entry := _endpoint(spec, base, *each))]
    times: Counter[str] = Counter(write=1)
    for endpoint, _ in found:  # a rule that names one operation must not cover another
        times[endpoint["name"]] += 1
        endpoint["name"] += f"_{times[endpoint['name']]}" * (times[endpoint["name"]] > 1)
    # The first that matches is taken, so fixed segments go before variable ones, and writes before reads.
    found.sort(key=lambda it: (["{" in part for part in it[0]["path"].split("/")], "read" in it[0]))
    lines = [
        "# Drafted from an OpenAPI description. Check each line marked CHECK: it is a guess from a name.",
        "# An unlisted GET passes. A write is held, unless you give it `risk: {reversible: true}`.",
        "services:",
        f"  - name: {json.dumps(name)}",
        f"    hosts: {json.dumps(hosts)}",
        "    operations:",
    ]
    for endpoint, doubt in [*found, ({"name": "write"}, "")]:
        lines += [f"      # CHECK: {doubt}"] if doubt else []
        text = yaml.safe_dump([endpoint], sort_keys=False, width=1000)
        lines += [f"      {line}" for line in text.splitlines()]
    return "\n".join(lines) + "\n"


class _Spec:
    def __init__(self, saved: bytes) -> None:
        try:
            is_json = saved.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
            self.root = json.loads(saved) if is_json else yaml.load(saved, yaml.CBaseLoader)
        except (ValueError, yaml.YAMLError, RecursionError) as error:
            raise ValueError(f"it is neither JSON nor YAML: {' '.join(str(error).split())}") from None
        if not (isinstance(self.root, dict) and isinstance(self.root.get("paths"), dict)):
            raise ValueError("it has no `paths`, so it is not an OpenAPI description.")

    def resolve(self, node: Any) -> Node:
        """What a `$ref` within the file points to. Anything that is no mapping counts as an empty one."""
        for _ in range(20):
            if not (isinstance(node, dict) and isinstance(reference := node.get("$ref"), str)):
                break
            node = self.root if reference.startswith("#/") else None
            for step in reference.split("/")[1:]:
                node = (
                    node.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(node, dict) else None
                )
        return node if isinstance(node, dict) else {}

    def each(self, node: Node, key: str) -> list[Node]:
        return [self.resolve(item) for item in node[key]] if isinstance(node.get(key), list) else []

    def servers(self) -> tuple[list[str], str]:
        """The hosts, and the path that they share."""
        urls = [f"//{self.root.get('host', '')}{self.root.get('basePath', '')}"] * ("swagger" in self.root)
        for server in self.each(self.root, "servers"):
            url = str(server.get("url", ""))
            for name, variable in self.resolve(server.get("variables")).items():
                url = url.replace(f"{{{name}}}", str(self.resolve(variable).get("default", "")))
            urls.append(url)
        parts = [urlsplit(url) for url in urls]
        base = parts[0].path.rstrip("/") if parts else ""
        hosts = (it.hostname or "" for it in parts if it.path.rstrip("/") == base)
        return list(dict.fromkeys(it for it in hosts if re.fullmatch(r"[\w-]+(\.[\w-]+)+", it))), base

    def operations(self) -> Iterator[tuple[str, str, Node]]:
        for path, item in self.root["paths"].items():
            if isinstance(item, dict) and "$ref" in item and not self.resolve(item):
                raise ValueError(
                    f"{path} is described in another file. Bundle the description into one first."
                )
            for method, operation in self.resolve(item).items() if path.startswith("/") else ():
                if method in _METHODS:
                    yield method.upper(), path, self.resolve(operation)

    def body_fields(self, operation: Node) -> dict[str, Node]:
        content = self.resolve(self.resolve(operation.get("requestBody")).get("content"))
        parameters = self.each(operation, "parameters")
        bodies = [*map(self.resolve, content.values()), *(it for it in parameters if it.get("in") == "body")]
        fields = {str(it.get("name")): it for it in parameters if it.get("in") == "formData"}
        return fields | dict(field for body in bodies for field in self._fields(body.get("schema"), "", 0))

    def _fields(self, node: Any, prefix: str, depth: int) -> Iterator[tuple[str, Node]]:
        schema = self.resolve(node)
        for part in self.each(schema, "allOf") if depth < 4 else ():
            yield from self._fields(part, prefix, depth + 1)
        for name, inner in self.resolve(schema.get("properties")).items():
            yield prefix + name, self.resolve(inner)
            yield from () if prefix else self._fields(inner, f"{name}.", depth + 1)


def _endpoint(spec: _Spec, base: str, method: str, template: str, operation: Node) -> tuple[Node, str] | None:
    """With what is doubtful about it. None for a GET that only reads."""
    path, captures = _pattern(base + template)
    fixed = words(re.sub(r"\{[^}]*}", "", template))
    group, _, own_name = str(operation.get("operationId", "")).rpartition("/")
    named = words(own_name)
    title = " ".join(re.sub(r"[{}]", "", str(operation.get("summary", ""))).split())
    endpoint: Node = {
        "name": "_".join([*words(group), *named] or [method.lower(), *fixed])[:90],
        "methods": method,
        "path": path,
    }
    # Many descriptions start each name with its method, which says nothing.
    verbs = {*[word for word in named if word != method.lower()][:1], *words(title)[:1]}
    verbs |= (
        set(words(template.rpartition("/")[2])) & _READING
        if not template.endswith("}") and not title
        else set()
    )
    summary = printable(shorten(title.rstrip("."), 80)) or " ".join(named) or f"{method} {{path}}"
    summary += "".join(f" {{{name}}}" for name in captures if title or named)
    if method in SAFE_METHODS:
        if _SECRET & set(fixed[-1:]):
            secret = {"risk": {"write": False, "secret": True}, "summary": summary, "replayable": False}
            return endpoint | secret, "held, since its answer may hold a secret."
        changes = verbs & _CHANGING and not verbs & _READING
        return (endpoint | {"summary": summary}, "a GET that seems to change something.") if changes else None
    reads = verbs & _READING and not _CHANGING & {*named, *words(title)}
    if method == "POST" and reads and "*" not in path:
        return endpoint | {
            "read": True
        }, f"passes as a read: {printable(shorten(title, 80)) or 'by its name'}"
    measures, doubt = _measures(spec.body_fields(operation))
    summary += ", amount {amount}" * ("amount_from" in measures)
    summary += ", to {recipients}" * ("recipients_from" in measures)
    return endpoint | {"summary": summary} | measures, doubt


def _pattern(template: str) -> tuple[str, list[str]]:
    captures: list[str] = []

    def capture(slot: re.Match[str]) -> str:
        name = "_".join(words(slot[0])) or "id"
        is_taken = name in (*captures, "method", "host", "origin", "path", "amount", "recipients", "digest")
        captures.append(f"{name}_{len(captures) + 1}" if is_taken else name)
        return f"{{{captures[-1]}}}"

    return re.sub(r"\{[^}]*}", capture, re.split(r"[?#]", template)[0]), captures


def _measures(fields: dict[str, Node]) -> tuple[Node, str]:
    plain = {name: it for name, it in fields.items() if it.get("type") in ("integer", "number", "string")}
    if amount := next(filter(_AMOUNT.fullmatch, plain), None):
        minor = _MINOR_UNITS.search(f"{amount} {plain[amount].get('description', '')}")
        measures = {"risk": {"money": True}, "amount_from": f"body.{amount}"}
        unit = "hundredths" if minor else "whole units"
        return measures | ({"amount_decimals": 2} if minor else {}), f"taken for money, in {unit}."
    if people := [f"body.{name}" for name in fields if name.lower() in _RECIPIENTS]:
        return {"recipients_from": people}, "taken for a message to people."
    return {}, ""
