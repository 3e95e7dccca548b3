"""What each agent needs from its user's home, as data. The built-in profiles lie beside this file."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field

from proxy_addons.model.places import config_folder
from proxy_addons.policy.hosts import Host
from proxy_addons.policy.loader import load_document
from proxy_addons.policy.runs import Unwanted
from proxy_addons.policy.secrets import Variable
from proxy_addons.policy.values import Many, Section, suggest
from proxy_addons.sandbox.errors import CannotSeal

_COMMON = "common"


def _below(path: str) -> str:
    steps = Path(path := path.removeprefix("~/")).parts
    if not steps or steps[0] == "/" or ".." in steps:
        raise ValueError("write a path below the folder, such as .config/agent.")
    return path


Below = Annotated[str, AfterValidator(_below)]


class SettingsFile(Section):
    path: Below
    harmless: Many[str] = ()
    withheld: Many[str] = ()


class KnownKey(Section):
    variables: Annotated[Many[Variable], Field(min_length=1)]
    hosts: Annotated[Many[Host], Field(min_length=1)]
    host_from: Variable | None = None
    """If this holds a host or a URL, the key is for that host too."""
    query: Many[str] = ()
    login: Many[str] = ()
    """A command that prints the key, for when no variable has it."""
    git: Host | None = None
    """The host to which git gives it as a password."""


class Home(Section):
    """A folder of the agent's that a variable can move."""

    folder: Below
    variable: Variable
    beside: Many[Below] = ()
    """Files that then move into it."""


class Profile(Section):
    home: Many[Home] = ()
    read: Many[Below] = ()
    read_variables: Many[Variable] = ()
    write: Many[Below] = ()
    caches: Many[Below] = ()
    settings: Many[SettingsFile] = ()
    project_settings: Many[SettingsFile] = ()
    unset: Many[Variable] = ()
    variables: dict[Variable, str] = Field(default_factory=dict)
    keys: Many[KnownKey] = ()
    quiet: Many[Unwanted] = ()

    def __or__(self, other: Self) -> Self:
        return self.model_copy(
            update={
                name: ours | theirs if isinstance(ours, dict) else ours + theirs
                for (name, ours), (_, theirs) in zip(self, other, strict=True)
            }
        )


def load_profile(program: str, chosen: str | None) -> Profile:
    """The common profile and the named one. A user's file adds to the built-in one of its name."""
    files = [*Path(__file__).parent.glob("*.yaml"), *(config_folder() / "profiles").glob("*.yaml")]
    if chosen and chosen not in (names := sorted({file.stem for file in files})):
        raise CannotSeal(f"No profile is named '{chosen}'. {suggest(chosen, names)}")
    profile = Profile()
    for name in dict.fromkeys([_COMMON, chosen or program]):
        for file in (file for file in files if file.stem == name):
            profile |= load_document(Profile, file)
    return profile
