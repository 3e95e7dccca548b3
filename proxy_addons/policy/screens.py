"""The screens on what comes in and what goes out."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from proxy_addons.policy.conditions import PathPattern
from proxy_addons.policy.hosts import Host
from proxy_addons.policy.values import AnyCase, Duration, File, Many, Name, Section, Size, UniqueNames

type Mode = Literal["flag", "block", "off"]
type PersonalKind = Literal["card", "iban", "national_id", "email", "phone"]


def _compilable(pattern: str) -> str:
    import re2  # few policies have patterns, and the shell check must start quickly

    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(f"this is not an RE2 pattern: {error.args[0].decode()}.") from None
    return pattern


def _blocklist_entry(entry: str) -> str:
    if pattern := between_slashes(entry):
        _compilable(pattern)
    return entry


def between_slashes(entry: str) -> str | None:
    """The pattern in a blocklist entry that is written /like this/. Any other entry is a phrase."""
    return entry[1:-1] if len(entry) > 2 and entry[0] == entry[-1] == "/" else None


Phrase = Annotated[str, StringConstraints(min_length=1)]
Pattern = Annotated[Phrase, AfterValidator(_compilable)]
Blocklist = Many[Annotated[Phrase, AfterValidator(_blocklist_entry)]]
Score = Annotated[float, Field(gt=0, lt=1)]


class HostMode(Section):
    host: Annotated[Many[Host], Field(min_length=1)]
    mode: Annotated[Mode, AnyCase]


class Untrusted(Section):
    """Somewhere that strangers write the text."""

    host: Many[Host] = ()
    path: Many[PathPattern] = ()
    operation: Many[Phrase] = ()
    tool: Many[Phrase] = ()

    @model_validator(mode="after")
    def _names_a_source(self) -> Self:
        if bool(self.tool) == bool(self.host or self.path or self.operation):
            raise ValueError("give either a tool, or any of host, path and operation.")
        return self


class Results(Section):
    mode: Annotated[Mode, AnyCase] = "flag"
    hosts: Many[HostMode] = ()
    blocklist: Blocklist = ()
    mark_for: Annotated[Duration, Field(gt=0)] = 3600
    untrusted: Many[Untrusted] = ()
    trusted_destinations: Many[Phrase] = ()
    remember_for: Annotated[Duration, Field(gt=0)] = 24 * 3600
    read_ahead: Size = 1 << 20
    read_ahead_for: Duration = 0.5
    scan_limit: Size = 16 << 20
    classify: bool = False
    """Also ask the safety classifier."""


class Leaks(Section):
    keys: Annotated[Literal["refuse", "off"], AnyCase] = "refuse"
    keys_to: Many[Host] = ()
    personal_data: Annotated[Literal["hold", "refuse", "off"], AnyCase] = "off"
    personal_data_to: Many[Host] = ()


class PersonalData(Section):
    kinds: Many[Annotated[PersonalKind, AnyCase]] = ("card", "iban", "national_id", "email", "phone")
    bulk: Annotated[int, Field(ge=1)] = 5
    """How many different email addresses, or phone numbers, count as a leak."""
    region: Annotated[str, StringConstraints(to_upper=True, pattern=r"^[A-Za-z]{2}$")] = "US"


class Topic(Section):
    name: Name
    keywords: Many[Phrase] = ()
    examples: Many[Phrase] = ()


def _named(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


class Input(Section):
    max_length: Annotated[int, Field(ge=1)] = 100_000
    blocklist: Blocklist = ()
    safety: bool = True
    topics: Annotated[Many[Annotated[Topic, BeforeValidator(_named)]], UniqueNames] = ()


class Claim(Section):
    action: Name
    says: Annotated[Many[Phrase], Field(min_length=1)]


class Output(Section):
    max_length: Annotated[int, Field(ge=1)] = 1_000_000
    json_schema: Annotated[dict[str, Any] | File | None, Field(alias="schema")] = None
    required: Many[Pattern] = ()
    forbidden: Many[Pattern] = ()
    secrets: bool = True
    personal_data: bool = True
    claims: Many[Claim] = ()


class Classifier(Section):
    model: str | None = None
    """A name on the Hugging Face hub. With neither this nor `folder`, the default for the job."""
    folder: File | None = None
    revision: str | None = None
    weights: str = "onnx/model.onnx"
    labels: Many[Phrase] = ()
    threshold: Score | None = None
    timeout: Annotated[Duration, Field(gt=0)] = 10
    on_failure: Annotated[Literal["refuse", "allow"], AnyCase] = "refuse"

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.model and self.folder:
            raise ValueError("give a model or a folder, not both.")
        return self


def _switched(value: Any) -> Any:
    """`on` takes the default model, and a bare name takes that one."""
    if value in (True, "on", False, "off"):
        return {} if value in (True, "on") else None
    return {"model": value} if isinstance(value, str) else value


type Switch = Annotated[Classifier | None, BeforeValidator(_switched)]


class Classifiers(Section):
    relevance: Switch = None
    safety: Switch = None
    moderation: Switch = None
    personal_data: Switch = None


class Screens(Section):
    results: Results = Results.model_construct()
    leaks: Leaks = Leaks.model_construct()
    personal_data: PersonalData = PersonalData.model_construct()
    input: Input = Input.model_construct()
    output: Output = Output.model_construct()
    classifiers: Classifiers = Classifiers.model_construct()

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.results.classify and not self.classifiers.safety:
            raise ValueError("results.classify needs a model. Add `safety: on` under classifiers.")
        if self.classifiers.relevance and not self.input.topics:
            raise ValueError("the relevance classifier has nothing to compare with. Add input.topics.")
        return self
