"""What the origin made of a draft that it was sent."""

from proxy_addons.engine.flow import Flow
from proxy_addons.model.request import Response
from proxy_addons.services.outcomes import rejection


def rejection_in(flow: Flow, answer: Response) -> str | None:
    """An answer that the gateway withholds is its own, and says nothing of the origin's."""
    if not (flow.verdict.allowed and flow.verdict.operation):
        return None
    reason = rejection(flow.verdict.operation.name, answer)
    return reason and flow.config.judge.leaks.redact(reason[:10_000])
