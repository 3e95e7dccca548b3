"""A file and the command's copy of it, kept in step.

A mount would do for neither job here: it lets every change through, and it can't be saved by renaming.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from proxy_addons.sandbox.copies.folder import Place, Stamp

type Outward = Callable[[bytes, bytes, bytes], bytes]
"""Takes the copy before and after a change, and the real file. Gives what the real file should be."""


@dataclass(frozen=True)
class Crossing:
    """What passes each way. If a function raises ValueError, nothing passes."""

    inward: Callable[[bytes], bytes] = lambda real: real
    outward: Outward | None = lambda before, after, real: after
    deletions: bool = False
    read_only: bool = False


class Mirror:
    def __init__(self, real: Place, copy: Place, crossing: Crossing) -> None:
        self._real, self._copy, self._crossing = real, copy, crossing
        self._real_stamp: Stamp = None
        self._copy_stamp: Stamp = None
        self._before = b""

    @property
    def is_absent(self) -> bool:
        return self.is_in_step(None, None)

    def is_in_step(self, real: Stamp, copy: Stamp) -> bool:
        return real == self._real_stamp and copy == self._copy_stamp

    def keep_in_step(self) -> None:
        """Where both have changed, the command's change is made last. An OSError leaves it for next time."""
        real, copy = self._real.stamp(), self._copy.stamp()
        if copy != self._copy_stamp:
            with suppress(ValueError):
                if self._carry_out(copy) and real == self._real_stamp:
                    self._real_stamp = self._real.stamp()
            self._copy_stamp = copy
        elif real != self._real_stamp:
            with suppress(ValueError):
                self._carry_in(real)
            self._real_stamp = real

    def _carry_out(self, stamp: Stamp) -> bool:
        if not self._crossing.outward:
            return False
        if stamp == ():
            self._real.make_folder()
        elif stamp is None and self._crossing.deletions:
            self._real.remove()
        elif copy := self._copy.read():
            real = self._real.read()
            data = self._crossing.outward(self._before, copy.data, real.data if real else b"")
            self._before = copy.data
            if data == (real.data if real else None if data == copy.data else b""):
                return False
            self._real.write(copy._replace(data=data, mode=(real or copy).mode))
        return True

    def _carry_in(self, stamp: Stamp) -> None:
        if stamp == ():
            self._copy.make_folder()
        elif real := self._real.read():
            data = self._crossing.inward(real.data)
            if self._copy.stamp() != self._copy_stamp:
                return
            mode = real.mode & 0o555 if self._crossing.read_only else real.mode
            self._copy.write(real._replace(data=data, mode=mode))
            self._before = data
        else:
            self._copy.remove()
        self._copy_stamp = self._copy.stamp()
