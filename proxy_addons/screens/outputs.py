"""The screen on an agent's answer, before a person or a program gets it."""

from collections.abc import Iterable

from proxy_addons.model.text import printable, shorten
from proxy_addons.model.verdict import CLEAN, Reason, Stop, Verdict, refuse
from proxy_addons.policy.screens import Screens
from proxy_addons.screens.claims import Fact, false_claim
from proxy_addons.screens.classifiers import Classifiers
from proxy_addons.screens.keys import OwnSecrets, keys_in
from proxy_addons.screens.normal import normalise
from proxy_addons.screens.patterns import over_utf8, utf8
from proxy_addons.screens.personal import Tally


class OutputScreen:
    def __init__(self, settings: Screens, own: OwnSecrets, classifiers: Classifiers) -> None:
        self._settings, self._personal = settings.output, settings.personal_data
        self._own, self._classifiers = own, classifiers
        self._required = {pattern: over_utf8(pattern) for pattern in settings.output.required}
        self._forbidden = [over_utf8(pattern) for pattern in settings.output.forbidden]
        self._schema = None
        if settings.output.json_schema is not None:
            from proxy_addons.screens.schemas import Schema  # jsonschema is slow to import

            self._schema = Schema(settings.output.json_schema)

    def check(self, text: str, facts: Iterable[Fact]) -> Verdict:
        if len(text) > (limit := self._settings.max_length):
            return refuse(Reason.TOO_LARGE, f"The answer is over {limit:,} characters. Give a shorter one.")
        written, normalised = utf8(text), normalise(text)
        either = written if written == normalised else written + b"\n" + normalised
        try:
            return (
                self._secrets(either)
                or self._personal_data(either)
                or self._patterns(written, normalised)
                or self._shape(text)
                or self._claims(normalised, facts)
                or self._models(text)
            )
        except Stop as stop:
            return stop.verdict

    def _secrets(self, data: bytes) -> Verdict | None:
        found = [f"the gateway's secret '{name}'" for name in self._own.names_in(data)]
        if self._settings.secrets:
            found += (key.name for key in keys_in(data))
        return refuse(Reason.SECRET, f"The answer holds {found[0]}. Leave it out.") if found else None

    def _personal_data(self, data: bytes) -> Verdict | None:
        if self._settings.personal_data and (found := Tally(self._personal).add(data)):
            return refuse(Reason.PERSONAL_DATA, f"The answer holds {found}. Leave that out.")
        return None

    def _patterns(self, written: bytes, normalised: bytes) -> Verdict | None:
        for number, pattern in enumerate(self._forbidden, 1):
            if pattern.search(written) or pattern.search(normalised):
                return refuse(Reason.BLOCKLIST, f"The answer matches forbidden pattern {number}. Reword it.")
        for source, pattern in self._required.items():
            if not pattern.search(written):
                return refuse(Reason.FORMAT, f"The answer must match /{source}/. Add what is missing.")
        return None

    def _shape(self, text: str) -> Verdict | None:
        if self._schema and (problem := self._schema.problem(text)):
            return refuse(
                Reason.FORMAT, f"The answer {self._shown(problem)}. Give JSON that fits the schema."
            )
        return None

    def _claims(self, normalised: bytes, facts: Iterable[Fact]) -> Verdict | None:
        if fact := false_claim(normalised, facts, self._settings.claims):
            action, advice = self._shown(fact.action), "Say that it has not happened yet, and why."
            return refuse(
                Reason.FALSE_CLAIM, f"The answer says that {action} is done, but it is not. {advice}"
            )
        return None

    def _models(self, text: str) -> Verdict:
        models = {
            Reason.PERSONAL_DATA: self._classifiers.personal_data,
            Reason.MODERATION: self._classifiers.moderation,
        }
        for reason, model in models.items():
            if model and (label := model(text)):
                return refuse(reason, f"A classifier finds {label} in the answer. Reword it.")
        return CLEAN

    def _shown(self, text: str) -> str:
        return shorten(printable(self._own.redact(text)), 200)
