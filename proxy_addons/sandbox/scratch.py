"""The folder behind all that is private to one sandbox. It lies in the state folder, which none can see."""

import tempfile
from pathlib import Path


class Scratch:
    def __init__(self, state: Path) -> None:
        self.state = state
        (parent := state / "sandboxes").mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder = tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True, delete=False)
        self.path = Path(self._folder.name).resolve()
        self.empty_file = self.path / "empty"
        self.empty_file.touch()
        self._is_ours = True

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.path))

    def hand_over(self) -> None:
        """Another process will remove it."""
        self._is_ours = False

    def close(self) -> None:
        if self._is_ours:
            self.remove()

    def remove(self) -> None:
        self._folder.cleanup()
