"""The command's environment."""

from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from proxy_addons.sandbox.environment import client_variables

PROXY_PORT = 3128
"""In the sandbox's own network. It leaves 8080 to the agent's servers."""
CLIENT_FILES = Path("/run/holdgate")

# The gateway's settings, and the addresses of things that the sandbox does not have.
_DROPPED = (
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
)
_KEPT = ("HOLDGATE_POLICY",)


def sandbox_variables(outside: Mapping[str, str], secret: Collection[str], login: str) -> dict[str, str]:
    def passes(name: str) -> bool:
        return name in _KEPT or not (name in secret or any(fnmatchcase(name, each) for each in _DROPPED))

    proxy = f"127.0.0.1:{PROXY_PORT}"
    return {
        **{name: value for name, value in outside.items() if passes(name)},
        **client_variables(f"http://{login}{proxy}", CLIENT_FILES),
        "HOLDGATE_LISTEN": proxy,
    }
