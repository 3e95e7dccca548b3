"""conda-forge builds its Python against an old C library, so it lacks some of Linux's calls and constants."""

import ast
import subprocess
from pathlib import Path

import proxy_addons
from tests.lab.namespace import TOOLS, require

MODULES = {"errno", "fcntl", "mmap", "os", "resource", "select", "signal", "socket", "termios", "time"}
MISSING = """
import sys
for module, name in (each.split(".") for each in sys.argv[1:]):
    hasattr(__import__(module), name) or print(f"{module}.{name}")
"""


def names_in(source):
    nodes = list(ast.walk(ast.parse(source)))
    imported = MODULES & {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    for node in nodes:
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in imported:
            yield f"{node.value.id}.{node.attr}"
        if isinstance(node, ast.ImportFrom) and node.module in MODULES:
            yield from (f"{node.module}.{name.name}" for name in node.names)


def test_it_has_every_system_call_and_constant_that_the_source_names():
    files = Path(proxy_addons.__file__).parent.rglob("*.py")
    names = {name for file in files for name in names_in(file.read_text())}
    assert "socket.SOCK_SEQPACKET" in names
    assert subprocess.check_output([require("python", TOOLS), "-c", MISSING, *names], text=True).split() == []
