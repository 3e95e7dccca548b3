"""Sign-ins: requests that exchange a secret for a token, and the tokens in their answers."""

import html
import json
import re
from collections.abc import Callable
from urllib.parse import unquote, unquote_plus

from proxy_addons.formats.content import Content
from proxy_addons.model.request import Request

_FETCHES = re.compile(r"(?i)/(?:(?:get|access)_?)?(?:token|auth)/*$")
_POSTS = re.compile(r"(?i)(?:tokens?|[/._-](?:auth|authenticate|login|sessions?|access)|/token/\w+)/*$")
_FIELD = r"(?i:(?:(?:access|refresh|id|auth|session|client|bearer|tenant_access|app_access)[-_]?)?token|jwt)"
_IN_JSON = re.compile(rf'((?<!\\)"{_FIELD}"\s*:\s*)("(?:[^"\\]|\\.){{8,}}+")')
_IN_XML = re.compile(rf"(<{_FIELD}>)([^<\s]{{8,}})")
_A_FORM = re.compile(r"[\w.-]+=")
_IN_FORM = re.compile(rf"((?:^|&){_FIELD}=)([^&\s]{{8,}})")
_SESSION_COOKIE = re.compile(r"(?i)^([^=;]+=\s*)([!-:<-~]{16,})(?=\s*;(?:.*;)?\s*httponly)")


def is_sign_in(request: Request) -> bool:
    by_path = _POSTS if request.method == "POST" else _FETCHES
    if by_path.search(unquote(request.target.path)):
        return True
    content = Content(request)
    return "grant_type" in content.query or "grant_type" in (content.body or {})


def swap_tokens(answer: bytes, swap: Callable[[str], str]) -> bytes:
    """In JSON, XML or a form, whatever type the answer declares: the agent may ask for any, or for JSONP."""
    text = answer.decode("latin-1")
    text = _IN_JSON.sub(lambda found: found[1] + json.dumps(swap(json.loads(found[2], strict=False))), text)
    text = _IN_XML.sub(lambda found: found[1] + swap(html.unescape(found[2])), text)
    if _A_FORM.match(text):
        text = _IN_FORM.sub(lambda found: found[1] + swap(unquote_plus(found[2])), text)
    return text.encode("latin-1")


def swap_session(set_cookie: str, swap: Callable[[str], str]) -> str:
    """Only an HttpOnly cookie, which its client does nothing with but send back."""
    return _SESSION_COOKIE.sub(lambda found: found[1] + swap(found[2]), set_cookie)
