"""How drafts wait for a person, and how that person hears of them."""

from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from proxy_addons.policy.approvers import Oidc, Quorum, Slack
from proxy_addons.policy.values import AnyCase, Duration, Section, Size


def _web_url(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("this is not a URL. Write it like https://example.com/path.")
    return text


WebUrl = Annotated[str, AfterValidator(_web_url)]


class Escalation(Section):
    after: Annotated[int, Field(ge=1, le=1000)] = 3
    within: Duration = 600


class Webhook(Section):
    url: WebUrl | None = Field(default=None, repr=False)
    url_env: str | None = None
    secret_env: str | None = None
    format: Annotated[Literal["json", "slack"], AnyCase] = "json"

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if bool(self.url) == bool(self.url_env):
            raise ValueError("say where it goes: give either url or url_env.")
        if self.format == "json" and not self.secret_env:
            raise ValueError("give secret_env, the variable that holds the signing key.")
        return self


class Approvals(Section):
    wait: Duration = 3
    expire: Duration = 24 * 3600
    collect: Duration = 3600
    retry: Duration = 15 * 60
    report: Duration = 10 * 60
    retention: Duration = 7 * 24 * 3600
    activity: Duration = 90 * 24 * 3600
    max_drafts: Annotated[int, Field(ge=1)] = 1000
    max_bytes: Size = 4 << 30
    escalation: Escalation = Escalation.model_construct()
    webhook: Webhook | None = None
    console_url: WebUrl | None = None
    approvers: Quorum = Quorum.model_construct()
    oidc: Oidc | None = None
    slack: Slack | None = None
