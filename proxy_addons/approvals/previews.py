"""A draft's preview is made once, when it is held, and kept in the vault at each of its extents."""

from decimal import Decimal

from proxy_addons.model.records import Draft
from proxy_addons.previews import Extent, Preview, preview_request
from proxy_addons.previews.masking import Redact
from proxy_addons.store.vault import Vault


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
