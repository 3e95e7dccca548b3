"""The mitmproxy addons that a user adds to the gateway."""

from typing import Any, Self

from pydantic import Field, model_validator

from proxy_addons.policy.values import File, Section


class Addon(Section):
    """A bare string is a path if it ends in `.py`, and else a module's name."""

    path: File | None = None
    module: str | None = Field(None, pattern=r"^\w+(\.\w+)*$")
    options: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _from_string(cls, value: Any) -> Any:
        if isinstance(value, str):
            return {"path" if value.strip().endswith(".py") else "module": value}
        return value

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.path) == bool(self.module):
            raise ValueError("give either a path or a module.")
        return self
