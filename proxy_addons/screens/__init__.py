"""Screens on text: results that an agent reads, tasks that it is given, and answers that it gives."""

from collections.abc import Iterable

from proxy_addons.model.verdict import Verdict
from proxy_addons.policy import Policy
from proxy_addons.screens.claims import Fact
from proxy_addons.screens.classifiers import Classifiers
from proxy_addons.screens.inputs import InputScreen
from proxy_addons.screens.keys import OwnSecrets
from proxy_addons.screens.outputs import OutputScreen
from proxy_addons.screens.results import ResultScreen

__all__ = ["Fact", "Screens"]


class Screens:
    """Every check blocks until it has a verdict, and may be called from any thread."""

    def __init__(self, policy: Policy, own: OwnSecrets | None = None) -> None:
        """Raises PolicyError if a model or a schema that the policy names can't be loaded."""
        settings, own = policy.screens, own or OwnSecrets()
        classifiers = Classifiers(settings)
        self.results = ResultScreen(settings.results, own, classifiers)
        self._inputs = InputScreen(settings.input, classifiers)
        self._outputs = OutputScreen(settings, own, classifiers)

    def result(self, text: str, host: str | None = None) -> Verdict:
        return self.results.check(text, host)

    def input(self, text: str) -> Verdict:
        return self._inputs.check(text)

    def output(self, text: str, facts: Iterable[Fact] = ()) -> Verdict:
        return self._outputs.check(text, facts)
