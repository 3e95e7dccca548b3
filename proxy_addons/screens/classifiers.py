"""The optional classifiers: which model does each job, and what happens when one fails."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import NamedTuple

from proxy_addons.model.verdict import Reason, Stop, fail
from proxy_addons.policy import PolicyError
from proxy_addons.policy.screens import Classifier, Screens

type Classify = Callable[[str], str | None]
"""Gives the label or topic that a text has, if any. Raises `Stop` on a failure that must refuse."""


class _Default(NamedTuple):
    model: str
    threshold: float
    labels: tuple[str, ...] = ()


DEFAULTS = {
    "relevance": _Default("Xenova/all-MiniLM-L6-v2", 0.25),
    "safety": _Default("protectai/deberta-v3-base-prompt-injection-v2", 0.9, ("INJECTION",)),
    "moderation": _Default("Xenova/toxic-bert", 0.8, ("toxic", "severe_toxic", "threat", "identity_hate")),
    "personal_data": _Default("Xenova/bert-base-NER", 0.9, ("PER",)),
}


class Classifiers:
    """Each is None unless the policy asks for it."""

    def __init__(self, settings: Screens) -> None:
        self.relevance = _load("relevance", settings)
        self.safety = _load("safety", settings)
        self.moderation = _load("moderation", settings)
        self.personal_data = _load("personal_data", settings)


def _load(job: str, settings: Screens) -> Classify | None:
    chosen: Classifier | None = getattr(settings.classifiers, job)
    if chosen is None:
        return None
    if not all(map(find_spec, ("huggingface_hub", "onnxruntime", "tokenizers"))):
        raise PolicyError(f"screens.classifiers.{job}: install holdgate[classifiers] to use it.")
    from proxy_addons.screens import models

    default = DEFAULTS[job]
    name = chosen.folder or chosen.model or default.model
    try:
        model = models.load(name, chosen.revision, chosen.weights)
        scorer: models.Scorer = (
            models.Nearness(model, settings.input.topics)
            if job == "relevance"
            else models.Labels(model, chosen.labels or default.labels)
        )
    except Exception as error:  # the hub, the tokenizer and the runtime share no base class
        why = str(error).strip().partition("\n")[0]
        raise PolicyError(f"screens.classifiers.{job}: the model {name} can't be loaded: {why}") from None

    def classify(text: str) -> str | None:
        try:
            score, label = scorer.best(text, chosen.timeout)
        except Exception as error:
            return _failed(job, chosen, error)
        return label if score >= (chosen.threshold or default.threshold) else None

    return classify


def _failed(job: str, chosen: Classifier, error: Exception) -> str | None:
    if chosen.on_failure == "allow":
        return "any topic" if job == "relevance" else None
    what = "ran out of time" if isinstance(error, TimeoutError) else f"failed ({type(error).__name__})"
    raise Stop(fail(Reason.CLASSIFIER, f"The {job} classifier {what}. Try a shorter text, or tell the user."))
