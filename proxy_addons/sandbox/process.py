"""Starts the sandbox, and stands in for its command: signals go in, and the exit status comes out."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from proxy_addons.linux import syscall
from proxy_addons.sandbox import bubblewrap
from proxy_addons.sandbox.connections import Connections
from proxy_addons.sandbox.errors import CannotSeal
from proxy_addons.sandbox.guards import Guards
from proxy_addons.sandbox.keeper import keeping
from proxy_addons.sandbox.relay import Dial, WayIn, WayOut, start_relay
from proxy_addons.sandbox.syscalls import check_machine, confine
from proxy_addons.sandbox.variables import PROXY_PORT
from proxy_addons.sandbox.workspace import Workspace

_FROM_TERMINALS = {signal.SIGINT, signal.SIGQUIT, signal.SIGWINCH}
_PASSED_ON = {*_FROM_TERMINALS, signal.SIGHUP, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2}
_AWAITED = {*_PASSED_ON, signal.SIGCHLD}
_SENT_BY_KERNEL = 0x80
_CHECK_SECONDS = 0.1

_NOT_SEALED = (
    "bubblewrap could not make the sandbox, so the command did not run. "
    "It needs user namespaces, which a container, a sysctl or AppArmor may forbid."
)


@dataclass(frozen=True)
class Sandbox:
    workspace: Workspace
    variables: Mapping[str, str]
    way_out: WayOut
    host_ports: Collection[int]
    """Ports of the host's loopback that the sandbox's loopback leads to, through the gateway."""
    published: Sequence[tuple[int, int]]
    """Each is a port on the host's loopback, and the port in the sandbox that it leads to."""

    def run(self, command: Sequence[str], started: Callable[[], None]) -> int:
        """The command's exit status, or 128 plus the signal that ended it. `started` may start threads."""
        check_machine()
        # bubblewrap inherits the mask, so a Ctrl-C that is meant for the command does not end it.
        # The mask stays, so neither does one Ctrl-C too many cost the summary and the exit status.
        signal.pthread_sigmask(signal.SIG_BLOCK, _AWAITED)
        with ExitStack() as cleanup:
            guards = Guards(self.workspace.layout.guarded, cleanup)
            process, command_handle = self._seal(command, cleanup)
            started()
            while (status := process.poll()) is None:
                _pass_on_signal(command_handle)
                guards.check()
            return status if status >= 0 else 128 - status

    def _seal(self, command: Sequence[str], cleanup: ExitStack) -> tuple[subprocess.Popen[bytes], int]:
        channel, their_channel = socket.socketpair(type=socket.SOCK_SEQPACKET)
        dialler, their_dialler = socket.socketpair(type=socket.SOCK_SEQPACKET)
        way_in = WayIn(dialler)
        routes: dict[socket.socket, Dial] = {
            _publish(outer): partial(way_in.dial, inner) for outer, inner in self.published
        }
        with their_channel, their_dialler:
            process = cleanup.enter_context(self._start(command, their_channel, their_dialler))
        with channel:
            calls, handed_out = (socket.recv_fds(channel, 16, 250)[1] for _ in range(2))
            if not handed_out:
                raise CannotSeal(_NOT_SEALED)
            command_handle, sandbox_handle, diagnostics, *listeners = handed_out
            cleanup.enter_context(keeping(self.workspace, sandbox_handle))
            cleanup.callback(process.kill)
            if calls:
                Connections(calls[0], socket.socket(fileno=diagnostics)).start()
            start_relay(routes | {socket.socket(fileno=each): self.way_out.dial for each in listeners})
            channel.send(b"!")
        return process, command_handle

    def _start(
        self, command: Sequence[str], channel: socket.socket, dialler: socket.socket
    ) -> subprocess.Popen[bytes]:
        def filter_calls() -> None:
            """Here, since bubblewrap's own process in the sandbox would be a way round a later filter."""
            calls = confine()
            socket.send_fds(channel, [b"filtered"], [] if calls is None else [calls])

        passed = [channel.fileno(), *[dialler.fileno()] * bool(self.published)]
        ports = {PROXY_PORT, *self.host_ports} - {inner for _, inner in self.published}
        entry = Path(__file__).with_name("entry.py").read_text()
        arguments = (str(passed[0]), " ".join(map(str, ports)), "".join(map(str, passed[1:])))
        python = (Path(sys.executable).resolve(), "-I", "-S", "-c", entry, *arguments)
        try:
            return subprocess.Popen(
                [*bubblewrap.command_line(self.workspace.layout), *python, *command],
                env=self.variables,
                pass_fds=passed,
                preexec_fn=filter_calls,
                # Job control needs the caller's process group. Else `kill 0` should not reach the caller.
                start_new_session=not has_terminal(),
            )
        except subprocess.SubprocessError:
            raise CannotSeal("The sandbox needs seccomp filters, which this system does not allow.") from None


def _publish(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        problem = os.strerror(error.errno or 0)
        raise CannotSeal(f"Can't publish port {port}: {problem}. Give --publish OTHER:{port}.") from None


def _pass_on_signal(command_handle: int) -> None:
    received = signal.sigtimedwait(_AWAITED, _CHECK_SECONDS)
    if not received or received.si_signo not in _PASSED_ON:
        return
    command_got_it_too = received.si_signo in _FROM_TERMINALS and received.si_code == _SENT_BY_KERNEL
    if not command_got_it_too:
        with suppress(ProcessLookupError):
            syscall("pidfd_send_signal", command_handle, received.si_signo, 0, 0)


def has_terminal() -> bool:
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY | os.O_NONBLOCK))
    except OSError:
        return False
    return True
