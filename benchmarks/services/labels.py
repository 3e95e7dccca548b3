"""What each operation should count as, by evidence that the generator does not look at."""

import re

from proxy_addons.model.text import words

READS = (
    "get list return retrieve fetch search describe download read show find look lookup view count display"
)
WRITES = """
accept acknowledge activate add append apply approve archive assign associate attach cancel change clear close
commit configure confirm copy create deactivate delete deny deploy detach disable dismiss edit enable expire
import insert invite mark merge modify move patch pause pay post promote publish purge redact refund register
reject remove rename replace reset restart restore resume revoke rotate save send set start stop submit
transfer trigger unarchive undelete uninstall update upgrade upload write
"""
BY_VERB = dict.fromkeys(READS.split(), "read") | dict.fromkeys(WRITES.split(), "write")
RBAC = {"read": "read", "list": "read", "watch": "read", "get": "read"}


def label(vendor, operation):
    """`read`, `write`, or None where the vendor does not say."""
    if operation.permission:
        return "write" if "Write" in operation.permission else "read"
    if vendor == "kubernetes":
        return None if operation.call.startswith("log_") else RBAC.get(words(operation.call)[0], "write")
    if operation.method in ("PUT", "PATCH", "DELETE"):
        return "write"
    first = re.sub(r"^(?:this (?:method|operation|endpoint|api)|use this \w+ to) ", "", operation.doc.lower())
    verb = "".join(re.findall(r"[a-z]+", first)[:1])
    stems = (verb, verb.removesuffix("s"), verb.removesuffix("es"), verb.removesuffix("ies") + "y")
    return next(filter(None, map(BY_VERB.get, stems)), None)
