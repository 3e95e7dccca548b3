"""GitHub's OpenAPI description, from @octokit/openapi."""

import json

from benchmarks.services.specs.operation import described


def operations(folder):
    document = json.loads((folder / "api.github.com.json").read_bytes())
    for path, methods in document["paths"].items():
        for method, spec in methods.items():
            answer = spec["responses"].get("200", {}).get("content", {}).get("application/json", {})
            yield described(
                spec["operationId"],
                spec["operationId"].partition("/")[2],
                method,
                spec.get("servers", document["servers"])[0]["url"],
                path,
                doc=f"{spec['summary']}. {spec.get('description', '')}",
                returns=set(_text_fields(document["components"]["schemas"], answer.get("schema", {}))),
            )


def _text_fields(schemas, schema, name="", depth=0):
    schema = schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    for member, inner in schema.get("properties", {}).items() if depth < 2 else ():
        yield from _text_fields(schemas, inner, member, depth + 1)
    if "items" in schema:
        yield from _text_fields(schemas, schema["items"], name, depth)
    if schema.get("type") == "string" and "enum" not in schema:
        yield name
