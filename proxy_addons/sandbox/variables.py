"""The command's environment."""

import os
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from proxy_addons.sandbox.environment import client_variables
from proxy_addons.sandbox.keys import looks_like_key

PROXY_PORT = 3128
"""In the sandbox's own network. It leaves 8080 to the agent's servers."""
CLIENT_FILES = Path("/run/holdgate")

# The gateway's settings, and the addresses of things that the sandbox does not have.
_MEANINGLESS = (
    "HOLDGATE_*",
    "*_PROXY",
    "*_proxy",
    "XDG_*_HOME",
    "XDG_RUNTIME_DIR",
    "TMPDIR",
    "SSH_AUTH_SOCK",
    "DBUS_*",
    "DOCKER_HOST",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "TMUX",
    "GIT_CONFIG_*",
    "GIT_ASKPASS",
)


def sort_variables(
    outside: Mapping[str, str], withheld: Collection[str], passed: Collection[str]
) -> tuple[dict[str, str], list[str]]:
    """Those that go in, and the names of those that stay out because they look like keys."""
    offered = {
        name: value
        for name, value in outside.items()
        if name not in withheld and not any(fnmatchcase(name, each) for each in _MEANINGLESS)
    }
    keys = [name for name, value in offered.items() if name not in passed and looks_like_key(name, value)]
    return {name: value for name, value in offered.items() if name not in keys}, sorted(keys)


def search_path() -> str:
    """Hold messages name `holdgate wait`, so that must be found however the user started Holdgate."""
    return os.pathsep.join([*os.get_exec_path(), str(CLIENT_FILES / "bin")])


def own_variables(run: str, policy: Path | None) -> dict[str, str]:
    proxy = f"127.0.0.1:{PROXY_PORT}"
    return {
        **client_variables(f"http://{proxy}", CLIENT_FILES),
        "PATH": search_path(),
        "HOLDGATE_LISTEN": proxy,
        "HOLDGATE_RUN": run,
        **({"HOLDGATE_POLICY": str(policy)} if policy else {}),
    }
