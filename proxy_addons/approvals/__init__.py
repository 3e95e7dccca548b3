"""Drafts and what goes with them: grants, marks, refusals and approvers."""

from proxy_addons.approvals.admission import Admission, NextAction, Write
from proxy_addons.approvals.decisions import Conflict, Terms
from proxy_addons.approvals.lifecycle import Kind, State
from proxy_addons.approvals.records import Draft
from proxy_addons.approvals.refusals import Refusal

__all__ = [
    "Admission",
    "Conflict",
    "Draft",
    "Kind",
    "NextAction",
    "Refusal",
    "State",
    "Terms",
    "Write",
]
