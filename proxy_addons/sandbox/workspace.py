"""All the files of one sandbox: the working folder, its repository, a furnished home, and what is shared."""

import os
import shlex
import sys
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from proxy_addons.model.places import cache_folder, config_folder
from proxy_addons.model.text import printable
from proxy_addons.sandbox import host
from proxy_addons.sandbox.checkout import Checkout
from proxy_addons.sandbox.copies.folder import Content, Place
from proxy_addons.sandbox.copies.mirror import Crossing, Mirror
from proxy_addons.sandbox.copies.watch import Tidy, Watch, unchanged
from proxy_addons.sandbox.environment import write_client_files
from proxy_addons.sandbox.errors import CannotSeal
from proxy_addons.sandbox.gateway import GatewayInfo
from proxy_addons.sandbox.home import Home, project_settings
from proxy_addons.sandbox.layout import Access, Layout
from proxy_addons.sandbox.profiles import Profile
from proxy_addons.sandbox.scratch import Scratch
from proxy_addons.sandbox.variables import CLIENT_FILES, search_path

LARGEST_COPY = 1 << 20
"""A larger file that is shared by itself is mounted instead."""
_HOLDGATE = shlex.join(
    [sys.executable, "-Pc", "from proxy_addons.cli import main; main(prog_name='holdgate')"]
)


@dataclass(frozen=True)
class Wishes:
    """What the user asked for."""

    program: str
    readable: Collection[Path]
    writable: Collection[Path]
    hidden: Collection[Path]
    passed: Sequence[str]


class Workspace:
    def __init__(
        self, checkout: Checkout, profile: Profile, wishes: Wishes, gateway: GatewayInfo, scratch: Scratch
    ) -> None:
        self.scratch, self._checkout, self._profile = scratch, checkout, profile
        self.layout = layout = Layout(checkout.folder, scratch)
        self._home = Home(profile, layout)
        secret = [scratch.state, *gateway.secret_paths, *wishes.hidden]
        self._secret = [path.resolve() for path in secret]
        self._mirrors: list[Mirror] = []
        if checkout.tree not in (Path("/"), *host.homes()):
            layout.show(checkout.tree, Access.WRITE)
        for paths, access in ((wishes.readable, Access.READ), (wishes.writable, Access.WRITE)):
            for path in sorted(paths, key=Path.is_file):
                self._share(path, access)
        self._furnish(wishes, gateway.shown_policy)
        checkout.shadow_into(layout, self._secret)
        ours = [config_folder(), cache_folder()]
        for folder in ours:
            if not layout.is_substitute(folder.resolve()) and layout.access(folder.resolve()) is Access.WRITE:
                folder.mkdir(parents=True, exist_ok=True)
        layout.protect([*gateway.policy_paths(), *host.own_code(), *ours, *checkout.markers()], secret)
        shared = (checkout.tree, *(path.resolve() for path in wishes.writable if path.is_dir()))
        self._roots = [path for path in shared if layout.access(path) is Access.WRITE]
        self._strays = checkout.strays(self._roots)
        self._trusted = checkout.trusted_files()
        self._released = {path.resolve() for path in wishes.writable}
        aside = scratch.state / "taken-back" / scratch.path.name
        roots = [*self._roots, *checkout.shared_git_folders()]
        self._watch = Watch(roots, [checkout.tree, checkout.folder], self._survey, aside)
        self.keep_in_step()

    def equip(self, ca: bytes, git_passwords: Mapping[str, str]) -> None:
        """With what only the gateway could say."""
        write_client_files(ca, files := self.scratch.new_folder(), CLIENT_FILES)
        Place(files, Path("bin/holdgate")).write(
            Content(os.fsencode(f'#!/bin/sh\nexec {_HOLDGATE} "$@"\n'), 0o755)
        )
        self.layout.stand_in(CLIENT_FILES, Access.READ, files)
        if place := self.layout.private_place(self._home.path / ".gitconfig"):
            config = self._checkout.personal_config(git_passwords)
            # A ~/.gitconfig that the user shares is read after this one.
            Place(place[0], place[1].with_name(".config") / "git/config").write(Content(config))
        if (place := self.layout.private_place(self._home.path / ".profile")) and not Place(*place).stamp():
            # Agents run commands in login shells, and Debian's /etc/profile resets PATH.
            Place(*place).write(Content(os.fsencode(f"export PATH={shlex.quote(search_path())}\n")))

    def keep_in_step(self) -> None:
        self._checkout.keep_in_step()
        self._keep_mirrors()
        self._watch.check()

    def finish(self) -> None:
        """Once nothing runs in the sandbox. The copies stay if one could not be carried out."""
        complete = all([self._checkout.keep_in_step(last=True), self._keep_mirrors()])
        self._watch.sweep()
        for path in self._watch.taken_back:
            kept = self._watch.aside / path.relative_to("/")
            said = f"Took back a change to {path}, which could run programs outside. It is kept in {kept}."
            with suppress(OSError):
                print(f"holdgate: {printable(said)}", file=sys.stderr, flush=True)
        if not complete:
            raise CannotSeal("Not every change could be saved.")
        self.scratch.remove()

    def _keep_mirrors(self) -> bool:
        complete = True
        for mirror in self._mirrors:
            try:
                mirror.keep_in_step()
            except OSError:
                complete = False
        return complete

    def _share(self, path: Path, access: Access) -> None:
        real = path.resolve()
        place = self.layout.private_place(real)
        is_secret = any(map(real.is_relative_to, self._secret))
        if place and real.is_file() and real.stat().st_size <= LARGEST_COPY and not is_secret:
            crossing = Crossing() if access is Access.WRITE else Crossing(outward=None, read_only=True)
            self._mirrors.append(Mirror(Place(real.parent, Path(real.name)), Place(*place), crossing))
            self.layout.keep_links_to(path)
        else:
            self.layout.show(path, access)

    def _furnish(self, wishes: Wishes, policy: Path | None) -> None:
        home, checkout = self._home, self._checkout
        by_hand = {path.resolve() for path in (*wishes.readable, *wishes.writable)}
        home.leave_out([*self._secret, *by_hand])
        home.share_caches(checkout.project)
        home.share_files()
        self._mirrors += home.mirrors([checkout.project, checkout.tree, checkout.folder], wishes.passed)
        tools = {*host.tools(wishes.program, home.mixed_folders), *host.own_code()}
        for path in sorted({*tools, *checkout.named_files(), *filter(None, [policy])}):
            self.layout.reveal(path)

    def _survey(self, folder: Path, names: Sequence[str]) -> dict[Path, Tidy]:
        files = dict(self._strays(folder, names))
        for file in self._profile.project_settings:
            if file.path.partition("/")[0] in names:
                tidy = project_settings(file).tidy if file.harmless else unchanged
                files |= dict.fromkeys(_matches(folder / file.path), tidy)
        if folder == self._checkout.tree:
            files |= {path: unchanged for pattern in self._trusted for path in _matches(pattern)}
        return {path: tidy for path, tidy in files.items() if path not in self._released}


def _matches(pattern: Path) -> list[Path]:
    if pattern.name != "*":
        return [pattern]
    with suppress(OSError):
        return [Path(entry) for entry in os.scandir(pattern.parent)]
    return []
