"""Who may decide a draft, and where they do it from."""

from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from proxy_addons.policy.hosts import as_address
from proxy_addons.policy.values import Duration, Many, Name, Section


def _private_url(text: str) -> str:
    parts = urlsplit(text)
    address = as_address(parts.hostname or "")
    local = parts.hostname == "localhost" or (address and address.is_loopback)
    if not (parts.hostname and (parts.scheme == "https" or (parts.scheme == "http" and local))):
        raise ValueError("a secret is sent there, so write it like https://example.com/path.")
    return text


def _switched(value: Any) -> Any:
    if isinstance(value, bool | str):
        if str(value).strip().lower() not in ("false", "no", "none", "never", "off"):
            raise ValueError("write false, or the largest grant, such as {uses: 5, for: 1h}.")
        return {"uses": 0}
    return value


PrivateUrl = Annotated[str, AfterValidator(_private_url)]
SlackId = Annotated[str, StringConstraints(pattern=r"^[A-Z][A-Z0-9]+$")]


class GrantLimit(Section):
    uses: Annotated[int, Field(ge=0, le=10_000)] = 10_000
    seconds: Annotated[Duration, Field(alias="for")] = 30 * 86400


class Quorum(Section):
    """The people who must agree to a draft. By default, any one approver."""

    groups: Many[Name] = ()
    count: Annotated[int, Field(ge=1, le=100)] = 1
    owner: bool = True
    """Whether the person that the run works for is one of them."""
    grant: Annotated[GrantLimit, BeforeValidator(_switched)] = GrantLimit.model_construct()

    @model_validator(mode="after")
    def _no_empty_groups(self) -> Self:
        if "groups" in self.model_fields_set and not self.groups:
            raise ValueError("groups is empty, which would let anyone approve. Fill it in or remove it.")
        return self


class Oidc(Section):
    issuer: PrivateUrl
    client_id: Name
    client_secret_env: str
    scopes: Many[str] = ("email", "profile")
    name_claim: Name = "email"
    groups_claim: Name = "groups"
    approvers: Many[Name] = ()
    viewers: Many[Name] = ()

    @model_validator(mode="after")
    def _admits_someone(self) -> Self:
        if not (self.approvers or self.viewers):
            raise ValueError("say who may sign in: list the provider's groups under approvers or viewers.")
        return self


class Slack(Section):
    channel: Name
    token_env: str
    signing_secret_env: str
    users: Annotated[dict[SlackId, Name], Field(min_length=1)]
    """Slack's member ids, and the approvers that they are."""
    api_url: PrivateUrl = "https://slack.com/api"
