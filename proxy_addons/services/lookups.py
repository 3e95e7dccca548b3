"""What the gateway finds out about a write before it is judged. An operation names its lookup."""

from proxy_addons.formats.content import Content
from proxy_addons.model.findings import Findings, Inquiry
from proxy_addons.model.request import Request
from proxy_addons.model.verdict import Lookup
from proxy_addons.screens.files import FileScreen
from proxy_addons.services import github_ids, github_runs, stripe
from proxy_addons.services.pushes.examination import examine


def look_up(lookup: Lookup, request: Request, screen: FileScreen | None) -> Inquiry[Findings]:
    content = Content(request)
    match lookup:
        case "git-push":
            return Findings(push=(yield from examine(content, screen)))
        case "github-ids":
            return (yield from github_ids.look_up(content))
        case "github-run":
            return (yield from github_runs.look_up(content))
        case "stripe-payment":
            return (yield from stripe.look_up(content))
