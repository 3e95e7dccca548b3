"""The refusals for bodies that are over their limits."""

from proxy_addons.model.verdict import Reason, Verdict, refuse
from proxy_addons.policy.values import format_size


def request_too_large(limit: int) -> Verdict:
    advice = "Send less, or ask the user to raise limits.request_body."
    return refuse(Reason.REQUEST_TOO_LARGE, f"The request's body is over {format_size(limit)}. {advice}")


def response_too_large(limit: int) -> Verdict:
    advice = "Fetch a part of it, or ask the user to raise limits.response_body."
    return refuse(Reason.RESPONSE_TOO_LARGE, f"The response is over {format_size(limit)}. {advice}")
