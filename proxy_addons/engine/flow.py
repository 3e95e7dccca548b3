"""One request and its answer, as the engine and the addons see it."""

from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto
from typing import TYPE_CHECKING

from mitmproxy import connection, http

from proxy_addons.engine.bodies import NOTHING, BodyReader, Reader
from proxy_addons.engine.editing import EditableRequest
from proxy_addons.engine.messages import response_head, to_wire
from proxy_addons.formats.grpc import is_grpc
from proxy_addons.model.principal import Principal
from proxy_addons.model.request import NO_BODY, NO_HEADERS, Headers, Request, Response
from proxy_addons.model.target import Target
from proxy_addons.model.verdict import Reason, Verdict, fail

if TYPE_CHECKING:
    from proxy_addons.runtime.config import Config

UNDECIDED = fail(Reason.GATEWAY_ERROR, "The gateway reached no verdict. Tell the user.")
NOWHERE = Target("http", "", 80)
"""The target of a request whose destination has not been read."""
NOT_CONNECTED = connection.Server(address=None)


class Source(Enum):
    CLIENT = auto()
    HOP = auto()  # a redirect that the gateway follows for the client
    DRAFT = auto()  # approved, and claimed by the sender
    TOOL = auto()  # one of the requests of an HTTP tool's call
    LOOKUP = auto()  # a read that the gateway makes to understand a write


class Progress(IntEnum):
    UNSENT = auto()
    SENT = auto()  # some of it has gone to the origin
    ANSWERED = auto()


@dataclass(frozen=True, slots=True)
class Clearance:
    """Permission to send one request. The engine sends this, and nothing else."""

    request: Request
    addresses: tuple[str, ...]
    repeatable: bool


@dataclass(frozen=True, slots=True)
class Tunnel:
    """The CONNECT that a request came through."""

    authority: str
    proxy_authorization: str


@dataclass(frozen=True, slots=True)
class Arrival:
    """A request's head as the client wrote it."""

    method: str = "GET"
    target: str = ""
    headers: Headers = NO_HEADERS
    version: str = "HTTP/1.1"
    has_body: bool = False
    tunnel: Tunnel | None = None
    malformed: Verdict | None = None

    @property
    def opens_tunnel(self) -> bool:
        return self.method == "CONNECT" and not (self.tunnel or self.has_body)


NO_ARRIVAL = Arrival()


def no_client() -> connection.Client:
    """For a request that the gateway makes itself, and for a connection until it is accepted."""
    return connection.Client(peername=("", 0), sockname=("", 0))


class Flow(http.HTTPFlow):  # type: ignore[no-untyped-call]
    """The `request` hook must leave a `response` or a `clearance`. With neither, the request fails.

    What only one addon needs to remember goes in `metadata`.
    """

    verdict: Verdict = UNDECIDED
    approved = False
    """A person or a grant has allowed this draft, or the call that this is a step of."""
    granted = False
    """It was a grant, so no person has seen it."""
    draft: str | None = None
    body_limit = 0
    clearance: Clearance | None = None

    progress = Progress.UNSENT
    origin_status: int | None = None
    reader: Reader = NOTHING
    """The response's body. An addon may wrap it in `responseheaders`, or raise `Stop` from it to cut it."""
    received = 0
    delivered = False

    def __init__(
        self,
        client: connection.Client,
        config: "Config",
        source: Source,
        egress: Request,
        arrival: Arrival = NO_ARRIVAL,
    ) -> None:
        super().__init__(client, NOT_CONNECTED, live=True)
        self.config, self.source, self.arrival = config, source, arrival
        self.egress = egress

    @property
    def egress(self) -> Request:
        """The request as it is judged. It never holds one of the gateway's secrets."""
        return self._egress

    @egress.setter
    def egress(self, request: Request) -> None:
        self._egress = request
        self._editable: EditableRequest | None = None

    @property
    def request(self) -> EditableRequest:  # type: ignore[override]
        """`egress` as mitmproxy's own kind of request. It is made when an addon first asks for it."""
        if not self._editable:
            waiting = self.arrival.has_body and self.source is Source.CLIENT and self._egress.body is NO_BODY
            self._editable = EditableRequest.of(self._egress, body_arrived=not waiting)
        return self._editable

    @property
    def principal(self) -> Principal:
        return self._egress.principal

    @property
    def head(self) -> http.Response:
        """`response`, for the hooks that run only once there is one."""
        assert self.response
        return self.response

    @property
    def writes(self) -> bool:
        return self.approved or (self.verdict.operation is not None and self.verdict.operation.write)

    @property
    def sent(self) -> bool:
        return self.progress >= Progress.SENT

    @property
    def in_messages(self) -> bool:
        """The answer is a WebSocket or is gRPC, and is checked in the `message` hook."""
        head = self.response
        return head is not None and (head.status_code == 101 or is_grpc(head.headers.get("content-type", "")))

    def take_edits(self) -> None:
        """Make the edits to `request` part of what is judged. Edits after the verdict are never taken."""
        if self._editable:
            self.egress = self._editable.applied_to(self._egress)

    def overrule(self, verdict: Verdict) -> None:
        """Change the verdict, keeping what is known of the rule and the operation."""
        known = verdict if verdict.operation else self.verdict
        self.verdict = replace(verdict, rule=known.rule, operation=known.operation)

    def mark_sent(self, status: int | None = None) -> None:
        """With a status once the origin has answered."""
        self.progress, self.origin_status = Progress.ANSWERED if status else Progress.SENT, status

    def answer(self, response: Response) -> None:
        """Give the client this, in place of anything from the origin."""
        fields = response.headers.fields
        if not (
            "content-length" in response.headers or response.status in (204, 304) or response.trailers.fields
        ):
            fields += (("Content-Length", str(response.body.size)),)
        self.response = response_head(response.status, response.phrase.encode("latin-1"), to_wire(fields))
        self.response.trailers = to_wire(response.trailers.fields)
        self.reader = BodyReader(response.body)
        self.clearance = None

    def follow(self, request: Request) -> None:
        """Drop the origin's response and run the `request` hook again, on `request`."""
        self.source = Source.HOP if self.source is Source.CLIENT else self.source
        self.egress, self.verdict = request, UNDECIDED
        self.response, self.reader = None, NOTHING
        self.progress, self.origin_status = Progress.UNSENT, None
