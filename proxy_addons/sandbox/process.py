"""Starts the sandbox, and stands in for its command: signals go in, and the exit status comes out."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from proxy_addons.sandbox import bubblewrap
from proxy_addons.sandbox.environment import client_files
from proxy_addons.sandbox.errors import CannotSeal
from proxy_addons.sandbox.guards import Guards
from proxy_addons.sandbox.layout import Layout
from proxy_addons.sandbox.relay import start_relay
from proxy_addons.sandbox.syscalls import seccomp_filter
from proxy_addons.sandbox.variables import CLIENT_FILES, PROXY_PORT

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
    layout: Layout
    variables: Mapping[str, str]
    gateway: tuple[str, int]
    ca: bytes

    def run(self, command: Sequence[str]) -> int:
        """The command's exit status, or 128 plus the signal that ended it."""
        with ExitStack() as cleanup:
            # bubblewrap inherits the mask, so a Ctrl-C that is meant for the command does not end it.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, _AWAITED)
            cleanup.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
            guards = Guards(self.layout.guarded, cleanup)
            ours, theirs = socket.socketpair()
            with theirs:
                process = cleanup.enter_context(self._start(command, theirs.fileno()))
            cleanup.callback(process.kill)
            with ours:
                _, handed_out, _, _ = socket.recv_fds(ours, 16, 2)
            if not handed_out:
                raise CannotSeal(_NOT_SEALED)
            listener, command_handle = handed_out
            start_relay(socket.socket(fileno=listener), self.gateway)
            while (status := process.poll()) is None:
                _pass_on_signal(command_handle)
                guards.check()
            return status if status >= 0 else 128 - status

    def _start(self, command: Sequence[str], channel: int) -> subprocess.Popen[bytes]:
        contents = client_files(self.ca, CLIENT_FILES)
        files = {CLIENT_FILES / name: _in_memory(content) for name, content in contents.items()}
        seccomp = _in_memory(seccomp_filter())
        entry = Path(__file__).with_name("entry.py").read_text()
        python = (Path(sys.executable).resolve(), "-I", "-S", "-c", entry, str(channel), str(PROXY_PORT))
        return subprocess.Popen(
            [*bubblewrap.command_line(self.layout, files, seccomp), *python, *command],
            env=self.variables,
            pass_fds=[channel, seccomp, *files.values()],
            # Job control needs the caller's process group. Otherwise `kill 0` should not reach the caller.
            start_new_session=not _has_terminal(),
        )


def _pass_on_signal(command_handle: int) -> None:
    received = signal.sigtimedwait(_AWAITED, _CHECK_SECONDS)
    if not received or received.si_signo not in _PASSED_ON:
        return
    command_got_it_too = received.si_signo in _FROM_TERMINALS and received.si_code == _SENT_BY_KERNEL
    if not command_got_it_too:
        with suppress(ProcessLookupError):
            signal.pidfd_send_signal(command_handle, received.si_signo)


def _in_memory(content: bytes) -> int:
    descriptor = os.memfd_create("holdgate")
    os.pwrite(descriptor, content, 0)
    return descriptor


def _has_terminal() -> bool:
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY | os.O_NONBLOCK))
    except OSError:
        return False
    return True
