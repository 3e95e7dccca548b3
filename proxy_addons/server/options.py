"""What the processes of one gateway have in common."""

import os
import socket
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from proxy_addons.engine.authority import Authority, generate
from proxy_addons.policy.network import join_endpoint
from proxy_addons.runtime.store import Store
from proxy_addons.server.port_tls import PortCertificate
from proxy_addons.store.database import Database
from proxy_addons.store.files import StateError
from proxy_addons.store.folder import StateFolder

type Endpoint = tuple[str, int]


@dataclass(frozen=True)
class ServerOptions:
    state: Path
    policy_path: Path | None
    listen: Endpoint
    admin: Endpoint
    transparent: Endpoint | None
    workers: int
    tls: tuple[Path, Path] | None = None
    """The certificate and key of the proxy's and the admin port."""

    @property
    def own_ports(self) -> set[int]:
        return {endpoint[1] for endpoint in (self.listen, self.admin, self.transparent) if endpoint}

    def url(self, endpoint: Endpoint) -> str:
        return f"{'https' if self.tls else 'http'}://{join_endpoint(endpoint)}"

    def open_tls(self) -> PortCertificate | None:
        return PortCertificate(*self.tls) if self.tls else None

    def open_store(self) -> Store:
        return Store.open(StateFolder(self.state))

    def open_authority(self) -> Authority:
        return load_authority(StateFolder(self.state).ca_file())

    def take_state(self) -> Store:
        """For the main process: makes the state on a first start, and stops if a part of it is lost."""
        folder = StateFolder(self.state)
        folder.prepare(generate)
        if self.open_authority().certificate.not_valid_after_utc < datetime.now(UTC):
            raise StateError(f"The CA in {folder.ca_file()} has expired. Run `holdgate renew-ca`.")
        with closing(Database(folder.database_url())) as database:
            if database.is_empty():
                folder.refuse_if_used()
        store = self.open_store()
        folder.occupy()
        return store


def load_authority(path: Path) -> Authority:
    try:
        return Authority.load(path.read_bytes())
    except OSError as error:
        raise StateError(f"{path}: {error.strerror}.") from None
    except (ValueError, TypeError):
        raise StateError(f"{path} must hold a CA's unencrypted key and its certificate, as PEM.") from None


def bind(endpoint: Endpoint, option: str, copies: int = 1) -> list[socket.socket]:
    """Listening sockets on one port. With several, the kernel spreads connections over them."""
    host, port = endpoint
    family = socket.AF_INET6 if ":" in host else socket.AF_INET

    def listener(port: int, shared: bool) -> socket.socket:
        return socket.create_server(
            (host, port), family=family, backlog=4096, reuse_port=shared, dualstack_ipv6=host == "::"
        )

    try:
        # Bound alone first: a shared port would also be shared, silently, with another gateway.
        first = listener(port, shared=False)
        if copies == 1:
            return [first]
        with first:
            port = first.getsockname()[1]
        return [listener(port, shared=True) for _ in range(copies)]
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise StateError(
            f"Can't listen on {join_endpoint(endpoint)}: {cause}. Choose another with {option}."
        ) from None
