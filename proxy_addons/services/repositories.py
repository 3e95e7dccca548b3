"""The git repository that a request is addressed to, in one spelling."""

from proxy_addons.formats.readings import PATH_HEADERS
from proxy_addons.model.request import Request

_SERVICES = ("git-upload-pack", "git-receive-pack")
_POSTED_TO = (*_SERVICES, "info/lfs/objects/batch", "info/lfs/locks/verify")


def advertised_repository(request: Request, answer_type: str) -> str | None:
    """If this is a request for a repository's refs, and its answer has the type that git requires."""
    for service in _SERVICES if request.method == "GET" else ():
        if (request.target.query, answer_type) == (
            f"service={service}",
            f"application/x-{service}-advertisement",
        ):
            return _before(request, "info/refs")
    return None


def posted_repository(request: Request) -> str | None:
    """None if a header asks for another path, of which nothing has been shown."""
    if request.method != "POST" or not request.target.path.endswith(_POSTED_TO):
        return None
    if any(name.replace("_", "-") in PATH_HEADERS for name in request.headers.names()):
        return None
    return next(filter(None, (_before(request, ending) for ending in _POSTED_TO)), None)


def _before(request: Request, ending: str) -> str | None:
    """LFS adds `.git` to a remote's URL that lacks it."""
    target = request.target
    if not target.path.endswith(f"/{ending}"):
        return None
    return target.origin + target.path.removesuffix(f"/{ending}").removesuffix(".git")
