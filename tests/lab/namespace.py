import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[2] / ".tools/bin"
"""Where .ci/tools puts programs that are newer than Debian's."""


def become_root():
    """Enter a user namespace, unless this process may already make network namespaces."""
    uid, gid = os.geteuid(), os.getegid()
    if uid != 0:
        os.unshare(os.CLONE_NEWUSER)
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"0 {uid} 1")
        Path("/proc/self/gid_map").write_text(f"0 {gid} 1")


def seal():
    os.unshare(os.CLONE_NEWNET)
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "the network is not sealed"
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("HOLDGATE_"):
            del os.environ[name]
    os.environ["XDG_CONFIG_HOME"] = "/nonexistent"  # or the developer's own policy would apply


def add_address(address):
    """Make `address` one of this namespace's own."""
    subprocess.run(
        ["ip", "address", "replace", address, "dev", "lo", *["nodad"] * (":" in address)], check=True
    )


def require(program, among=None):
    """The path of a program that a test needs. Without it the test is skipped, or fails in CI."""
    if not (path := shutil.which(program, path=among)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return path
