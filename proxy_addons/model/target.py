"""Where a request is going, in one spelling."""

from dataclasses import dataclass, replace
from typing import Self

from ada_url import URL

from proxy_addons.model.verdict import Reason, Stop, refuse

INTERNAL = "holdgate.internal"
"""The name that the gateway answers itself."""
DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True, slots=True)
class Target:
    scheme: str
    host: str
    """Lower-case punycode without the trailing dot, or an address without brackets."""
    port: int
    path: str = "/"
    """As it goes out: dot segments resolved, escapes as written."""
    query: str | None = None

    @classmethod
    def parse(cls, text: str, base: str | None = None) -> Self:
        """Read a URL as a browser does. Raises `Stop` for one that no policy can allow."""
        try:
            url = URL(text, base)
        except ValueError:
            raise Stop(
                refuse(Reason.MALFORMED, "This is not a valid URL. Use a full https:// URL.")
            ) from None
        scheme, host = url.protocol.removesuffix(":"), url.hostname.strip("[]").removesuffix(".")
        if scheme not in DEFAULT_PORTS:
            raise Stop(refuse(Reason.SCHEME, "Only http and https are allowed. Use an https:// URL."))
        if url.username or url.password:
            advice = "Send them in an Authorization header."
            raise Stop(refuse(Reason.CREDENTIALS, f"Credentials in a URL are refused. {advice}"))
        if len(host) > 253 or not all(0 < len(label) < 64 for label in host.split(".")):
            raise Stop(refuse(Reason.MALFORMED, "The URL's host is not a valid name. Check its spelling."))
        port = int(url.port or DEFAULT_PORTS[scheme])
        return cls(scheme, host, port, url.pathname, url.search[1:] or None)

    def at(self, resource: str) -> Self:
        """The same origin, with the path and query of a request line."""
        path, mark, query = resource.partition("#")[0].partition("?")
        return replace(self, path=resolve_dots(path or "/"), query=query if mark else None)

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == DEFAULT_PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def resource(self) -> str:
        return self.path if self.query is None else f"{self.path}?{self.query}"

    @property
    def url(self) -> str:
        return self.origin + self.resource


def resolve_dots(path: str) -> str:
    """Remove `.` and `..` segments, also when their dots are escaped."""
    if "/." not in path and "/%2" not in path:
        return path
    kept: list[str] = []
    for segment in path.split("/")[1:]:
        dots = segment.lower().replace("%2e", ".")
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if dots in (".", "..") else kept)
