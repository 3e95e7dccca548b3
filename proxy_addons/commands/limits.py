"""Bounds on one check."""

from proxy_addons.model.command_kinds import MAX_SIZE

MAX_NESTING = 16
"""Of scripts within scripts: `bash -c`, `eval`, a subprocess, a file."""

_CHARACTERS_PER_STEP = 32


class TooLarge(Exception):
    pass


class Budget:
    """Variables and functions can make a short text stand for a huge one, so size alone is no bound."""

    def __init__(self, steps: int) -> None:
        self._steps = steps
        self._spent = 0
        self.parsing_seconds = max(steps / MAX_SIZE, 1.0)
        """Of processor time, since a parser's steps can't be counted."""

    @property
    def ample(self) -> bool:
        """While it is, values are followed into functions and through every combination of branches."""
        return self._spent < self._steps // 4

    def spend(self, steps: int = 1) -> None:
        self._spent += steps
        if self._spent > self._steps:
            raise TooLarge("This is too intricate to check.")

    def keep(self, text: str) -> str:
        self.spend(1 + len(text) // _CHARACTERS_PER_STEP)
        return text
