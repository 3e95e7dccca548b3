"""The objects that a push carries, and those that its origin is asked for (gitprotocol-v2, -http)."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache

from proxy_addons.formats.content import Unreadable
from proxy_addons.formats.git.objects import Links, links_of, tree_of
from proxy_addons.formats.git.packets import DELIMITER, FLUSH, first_band, lines, packet
from proxy_addons.formats.git.packs import Entry, Id, Kind, Pack
from proxy_addons.formats.streams import Allowance, Bomb, Stream
from proxy_addons.model.findings import Inquiry
from proxy_addons.model.request import Request
from proxy_addons.services.asking import ask
from proxy_addons.services.git import FETCH

FREE_EXPANSION, EXPANSION = 512 << 20, 200
"""A pack may grow to this many bytes, plus this many times its size. Deltas make honest packs grow far."""
MOST_READS = 100
MOST_BRANCHES = 5000


def allowance_for(size: int) -> Allowance:
    return Allowance(FREE_EXPANSION + EXPANSION * size)


class Repository:
    """Objects are known by their hashes, so neither the agent nor the origin can pass one off as another."""

    def __init__(self, push: Request, id_size: int) -> None:
        self.allowance = allowance_for(push.body.size)
        self.pushed = Pack(id_size, self.allowance)
        self.fetched: dict[Id, Entry] = {}
        self.trouble = ""
        """Why the origin did not answer something."""
        self.tree = lru_cache(64)(self._tree)
        self._push, self._id_size = push, id_size
        self._base = push.target.path.rpartition("/")[0]
        self._packs = [self.pushed]
        self._offers: list[str] | None = None
        self._branches: dict[str, Id] | None = None
        self._reads = self._answered = 0

    def close(self) -> None:
        self.tree.cache_clear()
        for pack in self._packs:
            pack.close()

    def find(self, name: Id) -> Entry | None:
        return self.pushed.entries.get(name) or self.fetched.get(name)

    def links(self, name: Id) -> Links | None:
        entry = self.find(name)
        return links_of(entry.content()) if entry and entry.kind in (Kind.COMMIT, Kind.TAG) else None

    def fetch(self, names: Iterable[Id]) -> Inquiry[None]:
        """Those objects, where they can be had. An origin without filters adds all that they refer to."""
        wanted = [name for name in names if not self.find(name)]
        # git's filter leaves out a wanted object that is inside a wanted tree, so we ask again for it.
        while wanted:
            yield from self._fetch(wanted, ["deepen 1"], [])
            left = [name for name in wanted if not self.find(name)]
            wanted = left if len(left) < len(wanted) else []

    def filters(self) -> Inquiry[bool]:
        """Whether the origin gives any single object by its id."""
        return {"version 2", "filter"} <= set((yield from self._greet()))

    def has(self, name: Id) -> Inquiry[bool]:
        """Whether the origin already has an object, though the push carries it too."""
        trouble = self.trouble
        if name not in self.fetched:
            yield from self._fetch([name], ["deepen 1"], [])
        self.trouble = trouble
        return name in self.fetched

    def commits_beyond(self, tips: Collection[Id], known: Collection[Id]) -> Inquiry[list[Id] | None]:
        """The origin's commits that `tips` reach and `known` do not, newest first."""
        if not (wanted := [tip for tip in tips if tip not in known]):
            return []
        pack = yield from self._fetch(wanted, [], known)
        return [name for name, it in pack.entries.items() if it.kind is Kind.COMMIT] if pack else None

    def branches(self) -> Inquiry[dict[str, Id] | None]:
        offers = yield from self._greet()
        if offers and self._branches is None:
            with self._noting_trouble():
                answer = yield from self._read(self._command("ls-refs", ["ref-prefix refs/heads/"]))
                self._branches = _branches(lines(answer))
        return self._branches

    def _tree(self, name: Id) -> frozenset[tuple[bytes, int, Id]]:
        entry = self.find(name)
        if not entry or entry.kind is not Kind.TREE:
            raise Unreadable("something that it takes for a tree is not one")
        return tree_of(entry.content(), self._id_size)

    def _greet(self) -> Inquiry[list[str]]:
        """What the origin offers: `version 2` and its commands' features, or else version 0's."""
        if self._offers is None:
            self._offers = []
            with self._noting_trouble():
                answer = yield from self._read(b"")
                said = list(filter(None, lines(answer)))
                if "version 2" in said:
                    self._offers = ["version 2", *" ".join(said).replace("fetch=", "").split()]
                elif offers := next((line.partition("\0")[2] for line in said if "\0" in line), ""):
                    self._offers, self._branches = offers.split(), _branches(said)
                else:
                    raise Unreadable("it did not answer as a git server")
        return self._offers

    def _fetch(self, wanted: list[Id], depth: list[str], known: Iterable[Id]) -> Inquiry[Pack | None]:
        if not (offers := (yield from self._greet())):
            return None
        wants = [f"want {name.decode()}" for name in dict.fromkeys(wanted)]
        # Version 0 gives no tree by its id, so there a commit whose files are needed must come with them.
        filtered = (yield from self.filters()) if depth else "filter" in offers
        terms = depth * ("shallow" in offers) + ["filter tree:0"] * filtered
        ending = [*(f"have {name.decode()}" for name in known), "done"]
        if "version 2" in offers:
            body = self._command("fetch", ["no-progress", "ofs-delta", *wants, *terms, *ending])
        else:
            features = {"side-band-64k", "ofs-delta", "no-progress", "filter", "object-format=sha256"}
            wants[0] = " ".join([wants[0], *sorted(features.intersection(offers))])
            body = _packets([*wants, *terms]) + FLUSH + _packets(ending)
        with self._noting_trouble():
            answer = yield from self._read(body)
            self._packs.append(pack := Pack(self._id_size, allowance_for(self._answered)))
            self.fetched.update(pack.read(first_band(answer)))
            return pack
        return None

    def _command(self, name: str, arguments: list[str]) -> bytes:
        head = [f"command={name}", *["object-format=sha256"] * (self._id_size == 32)]
        return _packets(head) + DELIMITER + _packets(arguments) + FLUSH

    def _read(self, body: bytes) -> Inquiry[Stream]:
        self._reads += 1
        if self._reads > MOST_READS:
            raise Unreadable(f"it would take more than {MOST_READS} requests")
        headers = [("Git-Protocol", "version=2"), *[("Content-Type", FETCH)] * bool(body)]
        resource = "/git-upload-pack" if body else "/info/refs?service=git-upload-pack"
        answer = yield from ask(self._push, self._base + resource, body, headers)
        self._answered = answer.request.body.size
        return Stream(answer.chunks())

    @contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        try:
            yield
        except (Unreadable, Bomb) as error:
            self.trouble = self.trouble or str(error)


def _packets(texts: list[str]) -> bytes:
    return b"".join(packet(f"{text}\n".encode()) for text in texts)


def _branches(said: Iterable[str | None]) -> dict[str, Id]:
    refs = (line.replace("\0", " ").split(" ") for line in said if line and " refs/heads/" in line[:80])
    return {ref[1]: ref[0].encode() for ref, _ in zip(refs, range(MOST_BRANCHES), strict=False)}
