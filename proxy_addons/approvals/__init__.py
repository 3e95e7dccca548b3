"""Drafts and what goes with them: grants, marks, refusals and approvers."""

from proxy_addons.approvals.admission import Admission
from proxy_addons.approvals.conflict import Conflict, Forbidden
from proxy_addons.approvals.decisions import Terms
from proxy_addons.approvals.refusals import Refusal
from proxy_addons.approvals.writes import Write
from proxy_addons.decision.admission import NextAction
from proxy_addons.model.lifecycle import Kind, State
from proxy_addons.model.records import Draft

__all__ = [
    "Admission",
    "Conflict",
    "Draft",
    "Forbidden",
    "Kind",
    "NextAction",
    "Refusal",
    "State",
    "Terms",
    "Write",
]
