"""A seccomp filter for the ways out that namespaces leave open."""

import ctypes
import errno
import platform
import re
import socket
import struct
import termios
from typing import NamedTuple

from proxy_addons.linux import MACHINES, syscall
from proxy_addons.sandbox.errors import CannotSeal

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCH, _ARGUMENTS = 0, 4, 16
_ALLOW, _ASK, _FAIL, _KILL = 0x7FFF0000, 0x7FC00000, 0x00050000, 0x80000000
_AUDIT_ARCH = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
_FIRST_X32_CALL = 0x40000000
_NO_NEW_PRIVILEGES, _SET_FILTER, _NEW_LISTENER, _WAIT_THROUGH_SIGNALS = 38, 1, 1 << 3, 1 << 5


class _Argument(NamedTuple):
    """Only its low half is compared, because the kernel ignores the rest."""

    place: int
    value: int
    mask: int = 0xFFFFFFFF


class _Case(NamedTuple):
    x86_64: int
    aarch64: int
    action: int
    when: tuple[_Argument, ...] = ()


_UNIX = _Argument(0, socket.AF_UNIX)
_DATAGRAMS = _Argument(1, socket.SOCK_DGRAM, mask=0b1110)  # SOCK_RAW means the same here
_BANS = {
    "typing into the user's terminal": _Case(16, 29, _FAIL | errno.EPERM, (_Argument(1, termios.TIOCSTI),)),
    "pasting into a virtual console": _Case(16, 29, _FAIL | errno.EPERM, (_Argument(1, termios.TIOCLINUX),)),
    "sockets to a hypervisor": _Case(41, 198, _FAIL | errno.EAFNOSUPPORT, (_Argument(0, socket.AF_VSOCK),)),
    "Unix datagrams, which need no connect": _Case(41, 198, _FAIL | errno.EAFNOSUPPORT, (_UNIX, _DATAGRAMS)),
    "a pair of those": _Case(53, 199, _FAIL | errno.EAFNOSUPPORT, (_UNIX, _DATAGRAMS)),
    "io_uring, which opens sockets unseen by this filter": _Case(425, 425, _FAIL | errno.ENOSYS),
    "add_key, to the user's keyring": _Case(248, 217, _FAIL | errno.ENOSYS),
    "request_key": _Case(249, 218, _FAIL | errno.ENOSYS),
    "keyctl": _Case(250, 219, _FAIL | errno.ENOSYS),
}
_ASK_TO_CONNECT = _Case(42, 203, _ASK)
_NO_UNIX_SOCKETS = _Case(41, 198, _FAIL | errno.EAFNOSUPPORT, (_UNIX,))


def check_machine() -> None:
    if (machine := platform.machine()) not in MACHINES:
        raise CannotSeal(f"The sandbox runs on {' and '.join(MACHINES)}, and this machine is {machine}.")
    if _kernel() < (5, 6):
        raise CannotSeal(f"The sandbox needs Linux 5.6 or later, and this is {platform.release()}.")


def confine() -> int | None:
    """Filters this process and all that it starts. Each `connect` then waits for an answer on the descriptor.

    Linux allows one such listener. Under a container's manager that has taken it, Unix sockets are banned.
    """
    syscall("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    try:
        return _install(_ASK_TO_CONNECT, _NEW_LISTENER | _WAIT_THROUGH_SIGNALS * (_kernel() >= (5, 19)))
    except OSError as error:
        if error.errno != errno.EBUSY:
            raise
    _install(_NO_UNIX_SOCKETS, 0)
    return None


def _kernel() -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", platform.release())[:2]))


def _install(last: _Case, flags: int) -> int:
    """Classic BPF. A call by another ABI, whose numbers differ, kills the process."""
    machine = platform.machine()
    steps = [
        _step(_LOAD, _ARCH),
        _step(_IF_EQUAL, _AUDIT_ARCH[machine], skip_if_true=1),
        _step(_RETURN, _KILL),
        _step(_LOAD, _NUMBER),
        _step(_IF_AT_LEAST, _FIRST_X32_CALL, skip_if_false=1),
        _step(_RETURN, _KILL),
        *(step for case in (*_BANS.values(), last) for step in _steps(case, getattr(case, machine))),
        _step(_RETURN, _ALLOW),
    ]
    program = ctypes.create_string_buffer(b"".join(steps))
    return syscall("seccomp", _SET_FILTER, flags, struct.pack("HP", len(steps), ctypes.addressof(program)))


def _steps(case: _Case, number: int) -> list[bytes]:
    steps = [_step(_RETURN, case.action)]
    for argument in case.when:
        load = [_step(_LOAD, _ARGUMENTS + 8 * argument.place), _step(_AND, argument.mask)]
        steps = [*load, _step(_IF_EQUAL, argument.value, skip_if_false=len(steps)), *steps]
    return [_step(_LOAD, _NUMBER), _step(_IF_EQUAL, number, skip_if_false=len(steps)), *steps]


def _step(operation: int, operand: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", operation, skip_if_true, skip_if_false, operand)
