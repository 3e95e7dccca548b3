"""Google's discovery documents, as google-api-python-client ships them."""

import json
import re
from urllib.parse import urlsplit

from benchmarks.services.specs.operation import described, wildcards
from proxy_addons.model.text import words
from proxy_addons.services.hosts import google_api

STANDARD = {"get", "list", "create", "update", "patch", "delete", "insert"}


def operations(folder):
    for file in sorted((folder / "googleapiclient/discovery_cache/documents").glob("*.*.json")):
        document = json.loads(file.read_bytes())
        for method in _methods(document):
            yield _operation(document, method)


def _methods(resource):
    yield from resource.get("methods", {}).values()
    for inner in resource.get("resources", {}).values():
        yield from _methods(inner)


def _operation(document, method):
    origin = document["rootUrl"].rstrip("/")
    template = "/" + document["servicePath"] + _template(method).removeprefix("/")
    api, call = google_api(urlsplit(origin).hostname), method["id"].rpartition(".")[2]
    # The older APIs also answer on the shared host, under their own names.
    shared = template.startswith(f"/{document['name']}/") or document["servicePath"]
    answer = method.get("response", {}).get("$ref", "")
    return described(
        method["id"],
        call,
        method["httpMethod"],
        origin,
        template,
        apis=tuple({api, "www"} - {None} if shared else filter(None, [api])),
        rpc=_rpc(method["id"], call),
        doc=method.get("description", ""),
        starts_job=answer.endswith("Operation") and "operations" not in method["id"].lower(),
        returns=set(_text_fields(document.get("schemas", {}), {"$ref": answer})),
    )


def _template(method):
    """`{+name}` is spelled out by its parameter's pattern, which shows where it may have more segments."""

    def spell(slot):
        pattern = method["parameters"][slot[1]].get("pattern", ".*").strip("^$")
        return re.sub(r"\.[*+]", "**", pattern.replace("[^/]+", "*"))

    spelled = wildcards(re.sub(r"\{\+(\w+)}", spell, method["path"]))
    spelled = spelled.replace("/documents/*/**:", "/documents**:")  # Firestore also takes these at its root
    return spelled if re.fullmatch(r"[\w/*:$.-]+", spelled) else method.get("flatPath", method["path"])


def _rpc(name, call):
    """A pattern for its gRPC method: `topics.list` is ListTopics, and `documents.runQuery` is RunQuery."""
    start = "".join(map(str.title, words(call))) if not call.isalnum() else call[0].upper() + call[1:]
    resource = name.split(".")[-2]
    resource = resource[0].upper() + re.sub("(ies|s)$", "", resource[1:])
    return f"{start}*{resource}*" if call in STANDARD else f"{start}*"


def _text_fields(schemas, schema, name="", depth=0):
    schema = schemas.get(schema["$ref"], {}) if "$ref" in schema else schema
    if depth > 3 or "input only" in schema.get("description", "").lower():
        return
    for member, inner in schema.get("properties", {}).items():
        yield from _text_fields(schemas, inner, member, depth + 1)
    if "items" in schema:
        yield from _text_fields(schemas, schema["items"], name, depth)
    if schema.get("type") == "string" and "enum" not in schema:
        yield name
