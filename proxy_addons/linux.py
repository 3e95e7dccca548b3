"""System calls that Python lacks, in every build or in those for an old C library, such as conda-forge's."""

import ctypes
import os
import platform

_libc = ctypes.CDLL(None, use_errno=True)

_NUMBERS = {
    "connect": (42, 203),
    "prctl": (157, 167),
    "seccomp": (317, 277),
    "pidfd_send_signal": (424, 424),
    "pidfd_open": (434, 434),
    "openat2": (437, 437),
    "pidfd_getfd": (438, 438),
}
MACHINES = ("x86_64", "aarch64")

_ALLOW_SEALING, _ADD_SEALS, _SHRINK_GROW_WRITE = 2, 1033, 2 | 4 | 8


def syscall(name: str, *arguments: int | bytes) -> int:
    number = _NUMBERS[name][MACHINES.index(platform.machine())]
    words = (each if isinstance(each, bytes) else ctypes.c_long(each) for each in (number, *arguments))
    return _checked(_libc.syscall(*words))


def sealed_file(content: bytes) -> int:
    """A descriptor of a file in memory that nothing can change."""
    descriptor = _checked(_libc.memfd_create(b"holdgate", _ALLOW_SEALING))
    with os.fdopen(descriptor, "wb", closefd=False) as file:
        file.write(content)
    _checked(_libc.fcntl(descriptor, _ADD_SEALS, _SHRINK_GROW_WRITE))
    os.lseek(descriptor, 0, os.SEEK_SET)
    return descriptor


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
