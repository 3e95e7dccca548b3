"""The kinds of command that are refused, and what an agent is told to do instead."""

from collections.abc import Collection
from enum import StrEnum, auto
from typing import NamedTuple

MAX_SIZE = 256 * 1024
"""Of a command or a script, unless the policy says otherwise."""


class Kind(StrEnum):
    HTTP_WRITE = auto()
    CODE_WRITE = auto()
    GIT_PUSH = auto()
    PUBLISH = auto()
    DEPLOY = auto()
    GITHUB_WRITE = auto()
    CLOUD_UPLOAD = auto()
    REMOTE_SHELL = auto()
    EMAIL = auto()
    RAW_SOCKET = auto()
    DECISION = auto()
    UNKNOWN = auto()


class Explanation(NamedTuple):
    does: str
    ask: str
    tools: tuple[str, ...] = ()

    def advice(self, available: Collection[str]) -> str:
        if tools := [tool for tool in self.tools if tool in available]:
            return f"Use {' or '.join(tools)} instead."
        return self.ask


_SEND = "Use an approved tool, or ask the user to send it."

EXPLANATIONS = {
    Kind.HTTP_WRITE: Explanation("sends an HTTP write", _SEND),
    Kind.CODE_WRITE: Explanation("sends an HTTP write", _SEND),
    Kind.GIT_PUSH: Explanation("pushes to a repository", "Ask the user to push.", ("github_open_pr",)),
    Kind.PUBLISH: Explanation("changes what a registry publishes", "Ask the user to publish."),
    Kind.DEPLOY: Explanation("changes a live service", "Ask the user to deploy.", ("deploy_website",)),
    Kind.GITHUB_WRITE: Explanation(
        "writes to a code host", "Ask the user to make the change.", ("github_open_issue", "github_open_pr")
    ),
    Kind.CLOUD_UPLOAD: Explanation("writes to cloud storage", "Ask the user to do it.", ("save_to_library",)),
    Kind.REMOTE_SHELL: Explanation("logs in or copies to another computer", "Ask the user to do it."),
    Kind.EMAIL: Explanation("sends mail", "Ask the user to send it.", ("gmail_send",)),
    Kind.RAW_SOCKET: Explanation("opens a raw connection", _SEND),
    Kind.DECISION: Explanation("makes a decision that belongs to a person", "Ask the user to decide."),
    Kind.UNKNOWN: Explanation(
        "can't be checked before it runs", "Write it out in full, or ask the user to run it."
    ),
}
