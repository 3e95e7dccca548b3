"""Secrets in what a push adds. Every object in its pack is screened, whether or not a ref reaches it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from proxy_addons.formats.archives import File, Unpacker
from proxy_addons.formats.encoding import take
from proxy_addons.formats.git.packs import LARGEST_WHOLE, Entry, Id, Kind
from proxy_addons.model.findings import Inquiry
from proxy_addons.model.verdict import CLEAN, Verdict
from proxy_addons.screens.files import FileScreen, Leak, narrowed
from proxy_addons.screens.keys import keys_in
from proxy_addons.services.pushes.changes import Comparison
from proxy_addons.services.pushes.repository import Repository

MOST_LEAKS = 1000
"""In one object. One with more is not searched for keys that the origin already has."""
MOST_VERSIONS = 1000

_ADVICE = "Take it out of every commit that has it, not only the last, or ask the user."
_TOO_MANY = Leak(f"more than {MOST_LEAKS:,} keys", "")


class Screening:
    def __init__(self, repository: Repository, screen: FileScreen | None) -> None:
        self._repository, self._screen = repository, screen
        self._leaks: dict[Id, list[Leak]] = {}
        self._unopened: dict[Id, tuple[str, str]] = {}
        self._unpacker = Unpacker(repository.allowance)
        self._places: dict[Id, tuple[str, Id]] = {}
        self._versions: dict[str, set[Id]] = defaultdict(set)

    def read(self, objects: Iterable[tuple[Id, Entry]]) -> None:
        for name, entry in objects:
            if leaks := self._screen and list(islice(self._leaks_in(self._screen, entry), MOST_LEAKS + 1)):
                self._leaks[name] = leaks if len(leaks) <= MOST_LEAKS else [_TOO_MANY]
            if self._unpacker.unopened:
                self._unopened[name] = self._unpacker.unopened.popitem()
                self._unpacker.unopened.clear()

    def verdict(self, comparisons: Sequence[Comparison], damage: str) -> Inquiry[Verdict]:
        """`comparisons` are those of each commit with its first parent, from the tip down."""
        if not (screen := self._screen):
            return CLEAN
        self._locate(comparisons)
        verdict = self._unscreened(screen, damage) if screen.insists else CLEAN
        for delta in self._repository.pushed.unresolved():
            for leak in screen.leaks_in(delta, personal=False):
                return screen.verdict(leak, "The push", "a file that it changes", _ADVICE)
        known = yield from self._known_keys()
        for name, leaks in self._leaks.items():
            # A long key may have been found in two pieces, so a part of a known one is known too.
            new = [leak for leak in leaks if not (leak.key and leak.key in known)]
            # git may send a file again that the origin has in an older commit.
            if new and all(leak.key for leak in new) and (yield from self._repository.has(name)):
                continue
            for leak in new:
                verdict = screen.verdict(leak, "The push", self._place(name, leak.path), _ADVICE)
                if not leak.personal:
                    return verdict
        return verdict

    def _leaks_in(self, screen: FileScreen, entry: Entry) -> Iterator[Leak]:
        if entry.kind is Kind.BLOB:
            return screen.leaks(self._unpacker, File("", entry.chunks()))
        return screen.leaks_in(entry.content(), personal=False)  # every commit has an address in it

    def _locate(self, comparisons: Sequence[Comparison]) -> None:
        for comparison in comparisons if self._leaks or self._unopened else ():
            for path, before, after in comparison.changes:
                if after:
                    self._places[after.id] = path, comparison.after
                if before and before.is_blob:
                    self._versions[path if after else ""].add(before.id)  # a deleted file may have moved

    def _known_keys(self) -> Inquiry[bytes]:
        """Those in the origin's versions of the files that have any, or of files that were deleted."""
        repository, found = self._repository, []
        paths = {self._places[name][0] for name in self._leaks if name in self._places}
        for group in (paths, [""] * bool(paths)):
            versions = {name for path in group for name in self._versions[path]}
            earlier = sorted(versions - repository.pushed.entries.keys())[:MOST_VERSIONS]
            yield from repository.fetch(earlier)
            for version in filter(None, map(repository.fetched.get, earlier)):
                for file in Unpacker(repository.allowance).files(File("", version.chunks())):
                    found += [key.text for key in keys_in(take(narrowed(file.chunks), LARGEST_WHOLE)[0])]
        return b"\0".join(found)

    def _unscreened(self, screen: FileScreen, damage: str) -> Verdict:
        if damage:
            return screen.unscreened("the push", damage)
        if self._repository.pushed.is_thin:
            cause = self._repository.trouble or "it did not send them"
            return screen.unscreened("the push", f"it needs earlier versions from the origin, and {cause}")
        for name, (path, cause) in self._unopened.items():
            return screen.unscreened(self._place(name, path), cause)
        return CLEAN

    def _place(self, name: Id, inner: str) -> str:
        kind, short = self._repository.pushed.entries[name].kind, name[:12].decode()
        if kind is Kind.TREE:
            return "the name of a file"
        if kind is not Kind.BLOB:
            return f"the message of {kind.name.lower()} {short}"
        if name not in self._places:
            return f"the object {short}{inner}"
        path, commit = self._places[name]
        return f"{path}{inner}, in commit {commit[:12].decode()}"
