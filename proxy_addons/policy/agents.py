"""Who may use the gateway."""

import ipaddress
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, StringConstraints, model_validator

from proxy_addons.policy.values import AnyCase, File, Many, Rate, Section

Word = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]
Cidr = Annotated[str, AfterValidator(lambda text: str(ipaddress.ip_network(text, strict=False)))]
Unmatched = Annotated[Literal["refuse", "hold", "observe"], AnyCase]


class Agent(Section):
    name: Word
    password_env: str | None = None
    password_file: File | None = None
    run_token_env: str | None = None
    """Holds a token that starts runs of this agent, and can do nothing else."""
    addresses: Many[Cidr] = ()
    rate: Rate | None = None
    unmatched_writes: Unmatched | None = None

    @model_validator(mode="after")
    def _identifiable(self) -> Self:
        if self.password_env and self.password_file:
            raise ValueError("give password_env or password_file, not both.")
        if not (self.password_env or self.password_file or self.addresses or self.run_token_env):
            raise ValueError(
                "nothing identifies this agent. Give password_env, password_file, addresses or run_token_env."
            )
        return self
