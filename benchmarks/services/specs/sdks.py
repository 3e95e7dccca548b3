"""Python SDKs that were generated from their vendors' specs. Their source is parsed, and never run."""

import ast
import re
from functools import cache

from benchmarks.services.specs.operation import described

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
STRIPE_HOSTS = {"meter_events": "meter-events"}


def openai(folder):
    return _stainless(folder / "openai", "https://api.openai.com", "/v1")


def anthropic(folder):
    return _stainless(folder / "anthropic", "https://api.anthropic.com", "")


def cloudflare(folder):
    return _stainless(folder / "cloudflare", "https://api.cloudflare.com", "/client/v4")


def stripe(folder):
    for file, function, call in _calls(folder / "stripe", "_*_service.py", r"_request(_stream)?"):
        method, path = (_text(argument) for argument in call.args[:2])
        if not (host := _keyword(call, "base_address")):
            continue  # a helper, not an operation
        name = f"{_module(file, folder / 'stripe').removesuffix('_service')}.{function.name}"
        form = {"headers": FORM, "body": b"a=1"} if method == "post" and path.startswith("/v1/") else {}
        origin = f"https://{STRIPE_HOSTS.get(host, host)}.stripe.com"
        yield described(name, function.name, method, origin, path, doc=_doc(function), **form)


def slack(folder):
    """Slack takes every method by GET and by POST, so the SDK's choice says nothing."""
    for _, function, call in _calls(folder / "slack_sdk/web", "client.py", "api_call"):
        name = _text(call.args[0])
        for method in ("GET", "POST"):
            path, verb = f"/api/{name}", name.rpartition(".")[2]
            yield described(name, verb, method, "https://slack.com", path, doc=_doc(function), by_action=True)


def kubernetes(folder):
    for _, function, call in _calls(folder / "kubernetes/client/api", "*_api.py", "param_serialize"):
        name = function.name.removeprefix("_").removesuffix("_serialize")
        method, path = _keyword(call, "method"), _keyword(call, "resource_path")
        yield described(name, name, method, "https://cluster.gr7.us-east-1.eks.amazonaws.com", path)


def gemini(folder):
    """Its older calls are in Google's discovery documents too."""
    for file, function, call in _calls(folder / "google/genai/_gaos", "*.py", "_build_request"):
        if path := _keyword(call, "path").replace("{api_version}", "v1beta"):
            origin, method = "https://generativelanguage.googleapis.com", _keyword(call, "method")
            name, details = f"generativelanguage.{file.stem}.{function.name}", {"doc": _doc(function)}
            details |= (
                {"body": b'{"model": "m"}'} if (method, path) == ("POST", "/v1beta/interactions") else {}
            )
            yield described(
                name, function.name, method, origin, path, apis=("generativelanguage",), **details
            )


def _stainless(package, origin, base):
    requests = r"_(get|post|put|patch|delete|get_api_list)"
    for file, function, call in _calls(package / "resources", "*.py", requests):
        method = _keyword(call, "method") or call.func.attr.split("_")[1]
        if not (path := _text(call.args[0])).startswith("/"):
            continue  # a URL that an earlier answer gave
        module = re.sub(r"\b(\w+)\.\1$", r"\1", _module(file, package / "resources"))
        details = {"doc": _doc(function), "returns": _returned(package, file, function)}
        for scope in ("accounts", "zones") if "_or_zone" in path else [""]:
            template = base + re.sub(r"\{accounts?_or_zones?}", scope, path)
            yield described(f"{module}.{function.name}", function.name, method, origin, template, **details)


def _calls(folder, files, attribute):
    """Each call of such a method, with the file and the function that it is in. Async twins are left out."""
    for file in sorted(folder.rglob(files)):
        for owner in ast.parse(file.read_bytes()).body:
            if isinstance(owner, ast.ClassDef) and not owner.name.startswith("Async"):
                for function in (it for it in owner.body if isinstance(it, ast.FunctionDef)):
                    for call in (it for it in ast.walk(function) if isinstance(it, ast.Call)):
                        if re.fullmatch(attribute, getattr(call.func, "attr", "")):
                            yield file, function, call


def _text(node):
    """A string, whether it is plain, an f-string, or given to `format` or `path_template`."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(parts):
            return "".join(_text(part) or f"{{{ast.unparse(part.value)}}}" for part in parts)
        case ast.Call(ast.Attribute(inner, "format")) | ast.Call(_, [inner, *_]) | ast.IfExp(_, inner):
            return _text(inner)
    return ""


def _keyword(call, name):
    return next((_text(keyword.value) for keyword in call.keywords if keyword.arg == name), "")


def _module(file, root):
    return ".".join(part.lstrip("_") for part in file.relative_to(root).with_suffix("").parts)


def _doc(function):
    return " ".join((ast.get_docstring(function) or "").partition("Args:")[0].split())


def _returned(package, file, function):
    """The text fields of the classes in the modules that its return type comes from."""
    fields = set()
    for name in re.findall(r"\w+", ast.unparse(function.returns) if function.returns else ""):
        if found := re.search(rf"from \.+(types[\w.]+) import {name}\b", _source(file)):
            source = _source(package / (found[1].replace(".", "/") + ".py"))
            fields.update(re.findall(r"(?m)^    (\w+): (?:Optional\[)?str\b", source))
    return fields


@cache
def _source(file):
    return file.read_text() if file.exists() else ""
