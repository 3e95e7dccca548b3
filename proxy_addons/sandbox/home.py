"""Furnishes the sandbox's empty home from a profile."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from proxy_addons.model.places import cache_folder
from proxy_addons.sandbox.copies.folder import Place
from proxy_addons.sandbox.copies.mirror import Crossing, Mirror
from proxy_addons.sandbox.copies.settings import Key, Settings
from proxy_addons.sandbox.keys import looks_like_key
from proxy_addons.sandbox.layout import Access, Layout
from proxy_addons.sandbox.profiles import Profile, SettingsFile


class Home:
    """Where the user has shared a part of their real home, that part is left as it is."""

    def __init__(self, profile: Profile, layout: Layout) -> None:
        self._profile, self._layout, self.path = profile, layout, Path.home().resolve()
        self._moved: dict[Path, Path] = {}
        self._left_out: Sequence[Path] = ()
        for home in profile.home:
            if moved := os.environ.get(home.variable):
                folder = Path(moved).expanduser().absolute()
                self._moved |= {Path(home.folder): folder} | {Path(it): folder / it for it in home.beside}

    @property
    def mixed_folders(self) -> set[Path]:
        """Those, such as ~/.cargo, of which the profile picks parts."""
        names = (*self._profile.caches, *self._profile.write, *(file.path for file in self._profile.settings))
        return {self.path / folder for name in names for folder in Path(name).parents}

    def leave_out(self, paths: Sequence[Path]) -> None:
        """What the user has hidden or shared by hand."""
        self._left_out = paths

    def share_caches(self, project: Path) -> None:
        """Each project has its own, so a command can spoil neither the user's nor another project's."""
        digest = hashlib.sha256(os.fsencode(project)).hexdigest()[:12]
        for name in self._private(self._profile.caches):
            (cache := cache_folder() / "projects" / f"{project.name}-{digest}" / name).mkdir(
                0o700, True, True
            )
            self._layout.stand_in(self.path / name, Access.WRITE, cache)

    def share_files(self) -> None:
        for name in self._private(self._profile.write):
            real = self._real(name)
            (real if name.endswith("/") else real.parent).mkdir(0o700, parents=True, exist_ok=True)
            if not real.exists():
                real.touch(0o600)
            self._show(name, real, Access.WRITE)
        for pattern in self._profile.read:
            for found, real in self._existing(Path(pattern)):
                if self._layout.is_substitute(self.path / found) and self._is_wanted(found):
                    self._show(found, real, Access.READ)
        for variable in self._profile.read_variables:
            if (folder := Path(os.environ.get(variable, ""))).is_absolute() and os.access(folder, os.X_OK):
                self._layout.reveal(folder)

    def mirrors(self, projects: Sequence[Path], passed: Sequence[str]) -> Iterator[Mirror]:
        def is_key(name: str, value: str) -> bool:
            return name not in passed and looks_like_key(name, value)

        for file in self._profile.settings:
            if self._is_wanted(file.path) and (place := self._layout.private_place(self.path / file.path)):
                keys = (_keys(file.harmless, projects), _keys(file.withheld, projects))
                settings, real = Settings(file.path.endswith(".toml"), *keys, is_key), self._real(file.path)
                real = real.resolve()
                crossing = Crossing(settings.inward, settings.outward)
                yield Mirror(Place(real.parent, Path(real.name)), Place(*place), crossing)

    def _private(self, names: Iterable[str]) -> list[str]:
        return [
            name for name in names if self._is_wanted(name) and self._layout.private_place(self.path / name)
        ]

    def _is_wanted(self, name: str | Path) -> bool:
        return not any(map(self._real(name).resolve().is_relative_to, self._left_out))

    def _show(self, name: str | Path, real: Path, access: Access) -> None:
        self._layout.stand_in(self.path / name, access, real.resolve())
        if access is Access.READ and real.resolve() != self.path / name:
            self._layout.reveal(real.resolve())  # scripts in a toolchain name its real place

    def _real(self, name: str | Path) -> Path:
        first, *rest = Path(name).parts
        return self._moved.get(Path(first), self.path / first).joinpath(*rest)

    def _existing(self, pattern: Path) -> Iterator[tuple[Path, Path]]:
        real = self._real(pattern)
        for found in real.parent.glob(real.name):
            if os.access(found, os.F_OK) and ("*" not in pattern.name or not found.name.startswith(".")):
                yield pattern.with_name(found.name), found


def project_settings(file: SettingsFile) -> Settings:
    return Settings(file.path.endswith(".toml"), _keys(file.harmless, []))


def _keys(names: Iterable[str], projects: Sequence[Path]) -> list[Key]:
    return [
        tuple(str(project) if step == "{project}" else step for step in name.split("."))
        for name in names
        for project in projects or [Path()]
    ]
