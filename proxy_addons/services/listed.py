"""Whether a vendor's table lists a request as a read, a read of a secret, or a write."""

from collections.abc import Callable

from proxy_addons.formats.content import Content
from proxy_addons.formats.readings import Reading
from proxy_addons.services import aws, google
from proxy_addons.services.tables import Effect, look_up

_MANY_APIS: dict[str, Callable[[Content, Reading], Effect | None]] = {
    "aws": aws.effect,
    "google": google.effect,
}


def is_listed(listing: str, content: Content, reading: Reading) -> bool:
    """`listing` is like `aws.secret`."""
    vendor, _, effect = listing.partition(".")
    if vendor in _MANY_APIS:
        return _MANY_APIS[vendor](content, reading) == effect
    return look_up(vendor, "", reading.method, reading.path, content) == effect
