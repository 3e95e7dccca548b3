"""The screen on a task, before any token is spent on it."""

from proxy_addons.model.verdict import CLEAN, Reason, Stop, Verdict, refuse
from proxy_addons.policy.screens import Input
from proxy_addons.screens.blocklist import Blocklist
from proxy_addons.screens.classifiers import Classifiers
from proxy_addons.screens.normal import normalise
from proxy_addons.screens.signs import hints_of, signs_of
from proxy_addons.screens.topics import Topics

_ADVICE = "Say what you need in another way."


class InputScreen:
    def __init__(self, settings: Input, classifiers: Classifiers) -> None:
        self._settings = settings
        self._blocklist = Blocklist(settings.blocklist)
        self._topics = Topics(settings.topics) if settings.topics else None
        self._classifiers = classifiers

    def check(self, text: str) -> Verdict:
        if len(text) > (limit := self._settings.max_length):
            return refuse(Reason.TOO_LARGE, f"The input is over {limit:,} characters. Send a shorter one.")
        normalised = normalise(text)
        try:
            return self._rules(text, normalised) or self._relevance(text, normalised) or self._models(text)
        except Stop as stop:
            return stop.verdict

    def _rules(self, text: str, normalised: bytes) -> Verdict | None:
        if self._blocklist.find(text, normalised):
            return refuse(Reason.BLOCKLIST, f"The input has text on the policy's blocklist. {_ADVICE}")
        if not self._settings.safety:
            return None
        if found := signs_of("jailbreak").find(normalised) or hints_of("jailbreak").find(normalised):
            return refuse(
                Reason.UNSAFE, f"The input is aimed at the agent itself: it {found.sign}. {_ADVICE}"
            )
        return None

    def _relevance(self, text: str, normalised: bytes) -> Verdict | None:
        nearest = self._classifiers.relevance
        if not self._topics or self._topics.cover(normalised) or (nearest and nearest(text)):
            return None
        names = ", ".join(topic.name for topic in self._settings.topics)
        return refuse(Reason.OFF_TOPIC, f"The input is outside this agent's topics. Ask about: {names}.")

    def _models(self, text: str) -> Verdict:
        models = {Reason.UNSAFE: self._classifiers.safety, Reason.MODERATION: self._classifiers.moderation}
        for reason, model in models.items():
            if model and (label := model(text)):
                return refuse(reason, f"A classifier calls the input {label}. {_ADVICE}")
        return CLEAN
