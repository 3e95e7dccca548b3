"""What a person is shown of a request or an answer: the same in the console, the terminal and the API."""

from proxy_addons.previews.making import preview_answer, preview_request
from proxy_addons.previews.preview import Extent, Preview

__all__ = ["Extent", "Preview", "preview_answer", "preview_request"]
