"""What an operation does: by its method, name, traits and answer, or by the exceptions where those mislead.

Descriptions and permissions are not looked at here. They are the sweep's labels.
"""

import re
from fnmatch import fnmatchcase
from pathlib import Path

import yaml

from proxy_addons.formats.readings import SAFE_METHODS
from proxy_addons.model.text import words

EXCEPTIONS = yaml.safe_load(Path(__file__).with_name("exceptions.yaml").read_text())

QUALIFIERS = {"batch", "bulk", "admin", "transact"}
READING = {
    *("get", "list", "describe", "search", "lookup", "query", "scan", "select", "filter", "count", "read"),
    *("retrieve", "fetch", "find", "head", "is", "info", "history", "check", "validate", "preview"),
    *("calculate", "compare", "estimate", "suggest", "autocomplete", "aggregate", "wait", "simulate"),
}
CHANGING = {
    *("activate", "cancel", "close", "collect", "confirm", "create", "finish", "move", "restart", "restore"),
    *("execute", "poll", "start", "stop", "upload"),
}
ABOUT_CREDENTIALS = re.compile(r"(?i)token|secret|credential|password|key|auth|jwt|access|assume|session")
NAMES_A_CREDENTIAL = re.compile(
    r"(?i)(get|retrieve|describe)\w*(credentials|password(data)?|auth(code|string)|unlockcode|streamkey"
    r"|(login|embed|presigned)url)"
)
CREDENTIAL = re.compile(
    r"(?:password|passphrase|secret|secret(?:string|binary|value)|keystring|credentials?"
    r"|(?:private|secret|secretaccess|api|shared|stream|license|auth)key|privatekey(?:pem|data|base64)"
    r"|^token|(?:access|session|refresh|auth|authorization|bearer|id|api|security|identity)token|^jwt)$"
)


def effect(vendor, operation, exceptions=EXCEPTIONS):
    """`read`, `write`, `secret` or `secret if FIELD`."""
    for name, patterns in exceptions.get(vendor, {}).items():
        if any(fnmatchcase(operation.name, pattern) for pattern in patterns):
            return name
    if not _reads(operation):
        return "write"
    return "secret" if _hands_out_credentials(operation) else "read"


def credentials_in(operation):
    return sorted(name for name in operation.returns if CREDENTIAL.search(name.lower().replace("_", "")))


def is_fetch(operation):
    """Whether the gateway takes it for a read, if no table lists it."""
    return operation.method in SAFE_METHODS and not operation.by_action


def _reads(operation):
    verb = next((word for word in words(operation.call) if word not in QUALIFIERS), "")
    if operation.readonly or is_fetch(operation):
        return verb not in CHANGING and not (operation.starts_job and verb not in READING)
    return verb in READING and operation.method in ("GET", "POST") and not operation.starts_job


def _hands_out_credentials(operation):
    """A field alone says little: many answers share their schema with a request, and leave it empty."""
    subject = operation.call + " " + operation.path.rstrip("/*").rpartition("/")[2]
    named = ABOUT_CREDENTIALS.search(subject) and credentials_in(operation)
    return bool(named or NAMES_A_CREDENTIAL.fullmatch(operation.call))
