"""Prepares one run: first what the gateway is to be asked, then what the command gets."""

import getpass
import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from pydantic import ValidationError

from proxy_addons.model.text import printable
from proxy_addons.policy.runs import RunPlan
from proxy_addons.sandbox.checkout import Checkout
from proxy_addons.sandbox.errors import CannotSeal
from proxy_addons.sandbox.gateway import GatewayInfo
from proxy_addons.sandbox.git.origins import doubt_about
from proxy_addons.sandbox.keys import find_keys
from proxy_addons.sandbox.profiles import load_profile
from proxy_addons.sandbox.scratch import Scratch
from proxy_addons.sandbox.variables import own_variables, sort_variables
from proxy_addons.sandbox.workspace import Wishes, Workspace


class Launch:
    def __init__(self, wishes: Wishes, profile: str | None, gateway: GatewayInfo, state: Path) -> None:
        self._wishes, self._gateway, self._program = wishes, gateway, Path(wishes.program).name
        self._profile = load_profile(self._program, profile)
        self._scratch = Scratch(state)
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            self.checkout = Checkout(self._scratch)
            self.workspace = Workspace(self.checkout, self._profile, wishes, gateway, self._scratch)
            self._keys = find_keys(self._profile.keys, os.environ, wishes.passed, self.checkout.which)
            on_failure.pop_all()
        self.caveats = list(filter(None, [self.workspace.layout.caveat()]))

    def plan(self, preset: str | None) -> RunPlan:
        user, repository = user_name(), self.checkout.origin
        if doubt := doubt_about(repository, self.checkout.project, self._scratch.state):
            if preset:
                raise CannotSeal(doubt)
            self.caveats.append(doubt)
            repository = None
        if preset and not repository:
            raise CannotSeal(f"The preset {preset} needs a repository with a remote, and there is none here.")
        if preset:
            self.caveats.append(f"Ordinary work on {repository} passes without a question.")
        keys = [key for key in self._keys.lent if key.variable not in self._gateway.secret_variables]
        labels = [printable(label)[:100] for label in (self._program, self.checkout.tree.name, user)]
        plan = {"labels": labels, "owner": user, "keys": keys, "quiet": self._profile.quiet}
        try:
            return RunPlan.model_validate(plan | {"repository": repository, "preset": preset})
        except ValidationError as error:
            raise CannotSeal(f"The run can't be described: {error.errors()[0]['msg']}.") from None

    def equip(self, name: str, ca: bytes, placeholders: Mapping[str, str]) -> dict[str, str]:
        """Gives the command's variables."""
        profile, passed = self._profile, self._wishes.passed
        self.workspace.equip(ca, self._keys.git_passwords(placeholders))
        placeholders = {name: value for name, value in placeholders.items() if name not in passed}
        moved = [home.variable for home in profile.home]
        withheld = {*self._gateway.secret_variables, *profile.unset, *moved, *placeholders}
        variables, dropped = sort_variables(os.environ, withheld, passed)
        if dropped:
            self.caveats.append(
                f"Left out what looks like keys: {', '.join(dropped)}. --pass NAME lets one in."
            )
        return profile.variables | variables | placeholders | own_variables(name, self._gateway.shown_policy)

    def close(self) -> None:
        self._scratch.close()


def user_name() -> str:
    try:
        return printable(getpass.getuser())[:100]
    except (KeyError, OSError):
        return str(os.getuid())
