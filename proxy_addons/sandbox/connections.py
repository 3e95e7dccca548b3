"""Carries out each `connect` for the sandbox, and refuses a Unix socket that was opened outside it.

No mount or namespace stops a connection to a socket whose file can be seen. Nor would it do to look at the
address and let the call go on, since another thread could change the address in between.
"""

import errno
import fcntl
import os
import re
import select
import socket
import struct
import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from proxy_addons.linux import syscall

_RECEIVE, _SEND, _IS_WAITING = 0xC0502100, 0xC0182101, 0x80082102
_CALL = struct.Struct("QII16xiiQiI24x")
_LONGEST_ADDRESS = 128
_UNIX = struct.pack("H", socket.AF_UNIX)
_IN_ROOT = struct.pack("QQQ", os.O_PATH | os.O_CLOEXEC, 0, 0x10)

# sock_diag(7): every Unix socket of one network namespace, with the file that it is bound to.
_LIST_SOCKETS = struct.pack(
    "IHHII BBHIIIII", 40, 20, 0x301, 0, 0, socket.AF_UNIX, 0, 0, 0xFFFFFFFF, 0, 2, 0, 0
)
_ENTRY, _FILE = 20, 1


class Connections:
    def __init__(self, calls: int, diagnostics: socket.socket) -> None:
        """`calls` is seccomp's listener, and `diagnostics` a netlink socket that was made in the sandbox."""
        self._calls, self._diagnostics = calls, diagnostics
        self._asking = threading.Lock()

    def start(self) -> None:
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        waiting = select.poll()
        waiting.register(self._calls, select.POLLIN)
        while waiting.poll()[0][1] & select.POLLIN:
            with suppress(FileNotFoundError):  # the caller was interrupted
                call = _CALL.unpack(fcntl.ioctl(self._calls, _RECEIVE, bytes(_CALL.size)))
                threading.Thread(target=self._answer, args=[call], daemon=True).start()

    def _answer(self, call: tuple[int, ...]) -> None:
        name, thread, _, descriptor, _, pointer, length, _ = call
        try:
            self._connect(name, Path(f"/proc/{thread}"), descriptor, pointer, length)
            problem = 0
        except (OSError, OverflowError) as error:
            problem = getattr(error, "errno", None) or errno.EFAULT
        with suppress(OSError):
            fcntl.ioctl(self._calls, _SEND, struct.pack("QqiI", name, 0, -problem, 0))

    def _connect(self, name: int, caller: Path, descriptor: int, pointer: int, length: int) -> None:
        if not 0 <= length <= _LONGEST_ADDRESS:
            raise OSError(errno.EINVAL, "not an address")
        with ExitStack() as opened:

            def kept(each: int) -> int:
                opened.callback(os.close, each)
                return each

            process = kept(syscall("pidfd_open", int(_field(caller / "status", "Tgid")), 0))
            theirs = kept(syscall("pidfd_getfd", process, descriptor, 0))
            address = os.pread(kept(os.open(caller / "mem", os.O_RDONLY)), length, pointer)
            if address.startswith(_UNIX) and (path := address[2:].partition(b"\0")[0]):
                whole = os.fsencode((caller / "cwd").readlink() / os.fsdecode(path))
                root = kept(os.open(caller / "root", os.O_PATH))
                file = kept(syscall("openat2", root, whole, _IN_ROOT, len(_IN_ROOT)))
                if _identity(file, caller) not in self._bound_inside():
                    raise OSError(errno.ECONNREFUSED, "nothing in the sandbox listens there")
                address = _UNIX + f"/proc/self/fd/{file}".encode()
            # If the caller has died, its number may be another process's by now.
            fcntl.ioctl(self._calls, _IS_WAITING, struct.pack("Q", name))
            syscall("connect", theirs, address, len(address))

    def _bound_inside(self) -> set[tuple[int, int]]:
        with self._asking:
            self._diagnostics.send(_LIST_SOCKETS)
            return set(self._listed_files())

    def _listed_files(self) -> Iterator[tuple[int, int]]:
        while answer := self._diagnostics.recv(1 << 16):
            while answer:
                size, kind = struct.unpack_from("IH", answer)
                if kind != _ENTRY:
                    return
                if size >= 44 and struct.unpack_from("H", answer, 34)[0] == _FILE:
                    yield struct.unpack_from("II", answer, 36)
                answer = answer[size:]


def _identity(file: int, caller: Path) -> tuple[int, int]:
    """The inode and device as sock_diag gives them. On btrfs and overlayfs, `stat` gives another device."""
    mount = _field(Path(f"/proc/self/fdinfo/{file}"), "mnt_id")
    device = re.search(rb"(?m)^%b \d+ (\d+):(\d+) " % mount, (caller / "mountinfo").read_bytes())
    return os.fstat(file).st_ino & 0xFFFFFFFF, int(device[1]) << 20 | int(device[2]) if device else 0


def _field(file: Path, name: str) -> bytes:
    return file.read_bytes().partition(f"\n{name}:".encode())[2].split()[0]
