"""A draft's preview is made once, when it is held, and kept in the vault at each of its extents."""

import time
from decimal import Decimal
from typing import TYPE_CHECKING

from proxy_addons.approvals.filters import Filter
from proxy_addons.model.lifecycle import Kind, State
from proxy_addons.model.records import Draft
from proxy_addons.previews import Extent, Preview, preview_request
from proxy_addons.previews.masking import Redact
from proxy_addons.services import lfs
from proxy_addons.store.vault import Vault

if TYPE_CHECKING:
    from proxy_addons.runtime.store import Store


def put_preview(vault: Vault, preview: Preview) -> str:
    """An extent that adds nothing to the one before is left empty."""
    stored = [preview.abridged(extent).dump() for extent in Extent]
    return vault.put_pieces(b"" if it in stored[:number] else it for number, it in enumerate(stored))


def preview_of(vault: Vault, draft: Draft, extent: Extent, redact: Redact) -> Preview | None:
    """None once it is erased. A draft from before previews were kept gets one from its request."""
    if name := vault.name_of(draft.id, "preview"):
        numbers = range(list(Extent).index(extent), -1, -1)
        return Preview.load(next(filter(None, (vault.read_chunk(name, number) for number in numbers))))
    if request := vault.request(draft.id):
        recipients = None if draft.recipients is None else Decimal(draft.recipients)
        return preview_request(request, redact, recipients).abridged(extent)
    return None


def approved_lfs_objects(store: "Store", agent: str, repository: str) -> set[str]:
    """Those in the pushes that a person has approved, and that wait for the agent's retry."""
    approved = store.lists.drafts([State.APPROVED], Filter(agent=agent), 100)
    pushes = (it for it in approved if it.agent == agent and lfs.repository(it.url) == repository)
    live = (it for it in pushes if it.kind is Kind.RETRY and (it.expires_at or 0) > time.time())
    previews = (preview_of(store.vault, draft, Extent.WHOLE, str) for draft in live)
    return {name for preview in previews if preview for name in preview.lfs_objects}
