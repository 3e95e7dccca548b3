"""The secrets that the gateway keeps: where each comes from, and where it may go."""

import re
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationInfo,
    model_validator,
)

from proxy_addons.policy.agents import Word
from proxy_addons.policy.hosts import Host
from proxy_addons.policy.values import AnyCase, Duration, File, Many, Section

PREFIX = "holdgate-secret-"
SLOT = "{secret}"

_SHELL_WORDS = {"|", "||", "&&", ";", ">", "<"}


def _split(command: Any) -> Any:
    if not isinstance(command, str):
        return command
    words = shlex.split(command)
    if _SHELL_WORDS.intersection(words) or "$" in command:
        raise ValueError("no shell runs this command. For a pipe or a variable, write [sh, -c, '...'].")
    return words


def _find_files(words: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
    """The command does not run in the policy's folder, where an agent may have put settings for it."""
    folder: Path = (info.context or {}).get("folder", Path())
    return tuple(
        str((folder / Path(word).expanduser()).absolute())
        if word.startswith(("./", "../", "~/")) or (number == 0 and "/" in word)
        else word
        for number, word in enumerate(words)
    )


def _path_pattern(pattern: str) -> str:
    if not pattern.startswith("/") or pattern.count(SLOT) != 1:
        raise ValueError(f"write a path with {SLOT} in it once, such as /bot{SLOT}/*.")
    return pattern


def _https(url: str) -> str:
    if not re.fullmatch(r"https://[^/@\s]+(/\S*)?", url):
        raise ValueError("write a full https:// URL, with no password in it.")
    return url


Command = Annotated[tuple[str, ...], BeforeValidator(_split), AfterValidator(_find_files)]
HttpsUrl = Annotated[str, AfterValidator(_https)]
Variable = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class Source(Section):
    """Where a value is read from."""

    KINDS: ClassVar[tuple[str, ...]] = ("env", "file", "command")

    env: str | None = None
    file: File | None = None
    command: Command = ()

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(bool(getattr(self, kind)) for kind in self.KINDS) != 1:
            raise ValueError(f"say where the value is: give one of {', '.join(self.KINDS)}.")
        return self


class Aws(Section):
    """With no keys named, they come from AWS's usual credential chain."""

    access_key_env: str | None = None
    secret_key_env: str | None = None
    session_token_env: str | None = None
    profile: str | None = None

    @property
    def key_variables(self) -> list[str]:
        return list(filter(None, (self.access_key_env, self.secret_key_env, self.session_token_env)))

    @model_validator(mode="after")
    def _keys_or_chain(self) -> Self:
        if self.key_variables and (self.profile or not (self.access_key_env and self.secret_key_env)):
            raise ValueError("give both access_key_env and secret_key_env, or a profile, or neither.")
        return self


class OAuth(Section):
    token_url: HttpsUrl
    client_id: str
    client_secret: Source | None = None
    refresh_token: Source | None = None
    client_auth: Annotated[Literal["body", "basic"], AnyCase] = "body"
    scope: Many[str] = ()
    parameters: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_grant(self) -> Self:
        if not (self.client_secret or self.refresh_token):
            raise ValueError("give a client_secret, a refresh_token, or both.")
        return self


class GitHubApp(Section):
    app_id: str
    installation_id: int
    private_key: Source
    repositories: Many[str] = ()
    permissions: dict[str, str] = Field(default_factory=dict)
    api_url: HttpsUrl = "https://api.github.com"


class Secret(Source):
    KINDS = (*Source.KINDS, "aws", "oauth", "github_app")

    name: Word
    aws: Aws | None = None
    oauth: OAuth | None = None
    github_app: GitHubApp | None = None
    refresh: Annotated[Duration, Field(gt=0)] = 300
    """How long a value is used, when its source does not say."""

    hosts: Annotated[Many[Host], Field(min_length=1)]
    agents: Many[Word] = ()
    tools: Many[str] = ()
    headers: Many[Annotated[str, StringConstraints(to_lower=True)]] = ()
    query: Many[str] = ()
    body: Many[str] = ()
    path: Many[Annotated[str, AfterValidator(_path_pattern)]] = ()
    variables: Many[Variable] | None = None

    @property
    def placeholder(self) -> str:
        return PREFIX + self.name

    @property
    def is_minted(self) -> bool:
        return bool(self.command or self.oauth or self.github_app)

    @property
    def sources(self) -> dict[str, Source]:
        """All that is read for it, by key."""
        oauth, app = self.oauth, self.github_app
        sources = {
            "": self if self.env or self.file or self.command else None,
            "client_secret": oauth and oauth.client_secret,
            "refresh_token": oauth and oauth.refresh_token,
            "private_key": app and app.private_key,
        }
        return {key: source for key, source in sources.items() if source}

    @model_validator(mode="after")
    def _keys_apply(self) -> Self:
        if self.aws and (self.headers or self.query or self.body or self.path or self.tools):
            raise ValueError("an aws secret only signs, so it takes no headers, query, body, path or tools.")
        if "refresh" in self.model_fields_set and not (self.command or self.oauth):
            raise ValueError("refresh applies only to a command or to oauth.")
        return self


def placeholder_variables(secrets: Iterable[Secret], agent: str) -> dict[str, str]:
    """What to set on this agent's computer. Of the secrets that want one variable, the first gets it."""
    variables: dict[str, str] = {}
    for secret in secrets:
        if not secret.tools and (not secret.agents or agent in secret.agents):
            variables = dict.fromkeys(_variables_of(secret), secret.placeholder) | variables
    return variables


def _variables_of(secret: Secret) -> tuple[str, ...]:
    if secret.variables is not None:
        return secret.variables
    if secret.aws:
        return ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
    own = (secret.env,) if secret.env else ()
    return (*own, "GH_TOKEN", "GITHUB_TOKEN") if "api.github.com" in secret.hosts else own
