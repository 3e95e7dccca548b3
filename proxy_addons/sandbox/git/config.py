"""Which of git's settings go into the sandbox, and which of the command's changes to them come out."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from proxy_addons.sandbox.git.program import Entries, Git, as_config
from proxy_addons.screens.keys import mask_keys

FORGES = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org")

# Credentials, and what can't work without a key, a socket or a route that the sandbox lacks.
_WITHHELD = re.compile(
    r"(credential|sendemail|imap|gpg)\..*|core\.(sshcommand|askpass|gitproxy|fsmonitor)|.*\.gpgsign"
    r"|https?\.(.*\.)?(extraheader|cookiefile|proxy.*|ssl.*)|remote\..*\.proxy.*|url\.(ssh://|.*@).*"
    r"|.*\.[^.]*(token|password|secret|apikey)[^.]*"
)
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/@\s]*:[^/@\s]*@|(?<=https://)[^/@\s]*@")
_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git)://(?:[^/@]*@)?|[^/@:]+@)([\w.-]+)(?::\d+)?[:/]+(.+?)(?:\.git)?/*"
)

_ANY, _NAME = r"[^\n]*", r"\w[\w.-]*|\."
_URL = r"(https?://|ssh://|git://|\w[\w.-]*@)\w\S*"
_MAY_CHANGE = {
    r"branch\..+\.(remote|pushremote)|remote\.pushdefault": _NAME,
    r"branch\..+\.(merge|rebase|description|[a-z]+-merge-base)": r"(?s).*",
    r"remote\..+\.(fetch|tagopt|gh-resolved|promisor|partialclonefilter)": _ANY,
    r"submodule\.(.+\.)?active|user\.(name|email)|pull\.(rebase|ff)|push\.(default|autosetupremote)": _ANY,
    r"core\.(repositoryformatversion|filemode|bare|logallrefupdates|symlinks|ignorecase|autocrlf)": _ANY,
    r"core\.sparsecheckout(cone)?|index\.sparse|lfs\.repositoryformatversion": _ANY,
    r"extensions\.(worktreeconfig|objectformat|refstorage|relativeworktrees)": _ANY,
}
_MAY_ADD = {r"(remote|submodule)\..+\.url": _URL}
"""Not change, or remove and add again: the user's next push would go to the command's choice of server."""


def locate(url: str) -> tuple[str, str] | None:
    """The host and path of a remote."""
    return (match[1].lower(), match[2]) if (match := _REMOTE.fullmatch(url)) else None


def without_credentials(entries: Entries) -> Entries:
    return {
        key: [mask_keys(_LOGIN_IN_URL.sub("", value)) for value in values]
        for key, values in entries.items()
        if not _WITHHELD.fullmatch(key)
    }


def personal_config(entries: Entries, ssh_hosts: Iterable[str], passwords: Mapping[str, str]) -> bytes:
    """The sandbox's ~/.gitconfig. `passwords` are placeholders, by host."""
    kept = {
        key: values for key, values in without_credentials(entries).items() if not key.startswith("include")
    }
    for host in sorted({*FORGES, *ssh_hosts}):
        kept.setdefault(f"url.https://{host}/.insteadof", []).extend([f"git@{host}:", f"ssh://git@{host}/"])
    for host, password in passwords.items():
        helper = f"!f() {{ echo username=x-access-token; echo password={password}; }}; f"
        kept[f"credential.https://{host}.helper"] = ["", helper]
    return as_config(kept)


@dataclass(frozen=True)
class RepositoryConfig:
    git: Git
    folder: Path
    """Where the file lies."""
    tree: Path
    """A new submodule's files must be in here."""

    def inward(self, real: bytes) -> bytes:
        return as_config(without_credentials(self.git.parse(real)))

    def outward(self, before: bytes, after: bytes, real: bytes) -> bytes:
        old, new, present = map(self.git.parse, (before, after, real))
        changes = {key: new.get(key, []) for key in old | new if old.get(key) != new.get(key)}
        allowed = {key: values for key, values in changes.items() if self._allows(key, values, present)}
        return self.git.edit(real, allowed) if allowed else real

    def tidy(self, before: bytes, after: bytes) -> bytes:
        try:
            allowed = self.outward(before, after, before)
            return after if self.git.parse(allowed) == self.git.parse(after) else allowed
        except ValueError:
            return before

    def _allows(self, key: str, values: list[str], present: Entries) -> bool:
        if key == "core.worktree":
            places = [(self.folder / value).resolve() for value in values]
            return "modules" in self.folder.parts and all(self.tree in place.parents for place in places)
        patterns = _MAY_CHANGE if key in present else _MAY_CHANGE | _MAY_ADD
        return any(
            re.fullmatch(name, key) and all(re.fullmatch(pattern, value) for value in values)
            for name, pattern in patterns.items()
        )
