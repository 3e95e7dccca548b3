"""A pack (gitformat-pack), read in bounded memory.

dulwich applies the deltas. Its own reader holds each object whole and trusts declared sizes, so the walk
over the entries is ours.
"""

import hashlib
import io
import zlib
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import IO

from proxy_addons.formats.content import Unreadable
from proxy_addons.formats.scratch import seekable_copy
from proxy_addons.formats.streams import PIECE, Allowance, Bomb

MOST_OBJECTS = 500_000
LARGEST_WHOLE = 128 << 20
"""For what must be in memory at once: a delta, its base, its result, a commit or a tree."""
STREAMED = 4 << 20
CACHED = 32 << 20

_OFFSET_DELTA, _ID_DELTA = 6, 7

type Id = bytes
"""In lower-case hex."""


class Kind(IntEnum):
    COMMIT = 1
    TREE = 2
    BLOB = 3
    TAG = 4


_HEADERS = {kind: kind.name.lower().encode() + b" %d\0" for kind in Kind}


@dataclass(slots=True, eq=False)
class Entry:
    pack: "Pack"
    start: int
    stored: int
    """The inflated size of what is at `start`: the object, or its delta."""
    size: int
    kind: Kind = Kind.BLOB
    base: "Entry | None" = None

    def chunks(self) -> Iterable[bytes]:
        if self.base or self.size < STREAMED:
            return [self.pack.content(self)]
        return self.pack.inflate(self)

    def content(self) -> bytes:
        return self.pack.content(self)


class Pack:
    """Raises `Unreadable` for a malformed pack, and `Bomb` for one that is past a limit."""

    def __init__(self, id_size: int, allowance: Allowance) -> None:
        self.entries: dict[Id, Entry] = {}
        self._id_size, self._allowance = id_size, allowance
        self._hash = hashlib.sha1 if id_size == 20 else hashlib.sha256
        self._file: IO[bytes] = io.BytesIO()
        self._waiting: dict[Entry | Id, list[Entry]] = defaultdict(list)
        """Deltas, by the base that they wait for."""
        self._cache: OrderedDict[Entry, bytes] = OrderedDict()
        self._cached = self._end = 0

    @property
    def is_thin(self) -> bool:
        return bool(self._waiting)

    @property
    def missing(self) -> list[Id]:
        """The bases that a thin pack leaves out."""
        return [base for base in self._waiting if isinstance(base, bytes)]

    def read(self, chunks: Iterable[bytes]) -> Iterator[tuple[Id, Entry]]:
        """Each object that can be made from the pack alone."""
        self._file = seekable_copy(chunks)
        size = self._file.seek(0, io.SEEK_END)
        header = self._at(0, 12)
        if header[:8] not in (b"PACK\0\0\0\2", b"PACK\0\0\0\3"):
            raise Unreadable("it has no pack")
        if (count := int.from_bytes(header[8:])) > MOST_OBJECTS:
            raise Bomb(f"it has more than {MOST_OBJECTS:,} objects")
        by_offset: dict[int, Entry] = {}
        whole = []
        offset, promised = 12, 0
        for _ in range(count):
            entry, base = self._entry_at(offset, by_offset)
            by_offset[offset] = entry
            if base is None:
                whole.append((self._name(entry), entry))
                offset = self._end
                yield whole[-1]
            else:
                entry.size = _result_size(self._whole(entry))
                offset, promised = self._end, promised + entry.size
                self._allowance.expect(promised)
                self._waiting[base].append(entry)
        if offset + self._id_size != size:
            raise Unreadable("its pack does not end after its last object")
        yield from self._resolve(whole)

    def close(self) -> None:
        self._file.close()
        self._cache.clear()

    def complete(self, find: Callable[[Id], Entry | None]) -> Iterator[tuple[Id, Entry]]:
        """The objects whose bases `find` has."""
        return self._resolve([(name, base) for name in self.missing if (base := find(name))])

    def unresolved(self) -> Iterator[bytes]:
        """The deltas that still lack a base. What they insert is in them as it is."""
        return (self._whole(entry) for entries in self._waiting.values() for entry in entries)

    def content(self, entry: Entry) -> bytes:
        if entry in self._cache:
            self._cache.move_to_end(entry)
            return self._cache[entry]
        chain = []
        while entry.base and entry.pack is self and entry not in self._cache:
            chain.append(entry)
            entry = entry.base
        data = entry.content() if chain else self._keep(entry, self._whole(entry))
        for entry in reversed(chain):
            self._allowance.spend(_fitting(entry.size))
            data = self._keep(entry, _apply(data, self._whole(entry)))
        return data

    def inflate(self, entry: Entry) -> Iterator[bytes]:
        self._allowance.spend(entry.stored)
        stream, position, left = zlib.decompressobj(), entry.start, entry.stored
        while not stream.eof:
            if not (data := stream.unconsumed_tail):
                data = self._at(position, min(left + 256, PIECE))
                position += len(data)
            try:
                piece = stream.decompress(data, STREAMED if entry.stored < STREAMED else PIECE)
            except zlib.error:
                raise Unreadable("an object in its pack is damaged") from None
            left -= len(piece)
            if left < 0 or (stream.eof and left) or not (data or piece):
                raise Unreadable("an object in its pack is not of the size that it declares")
            yield piece
        self._end = position - len(stream.unused_data)

    def _resolve(self, bases: list[tuple[Id, Entry]]) -> Iterator[tuple[Id, Entry]]:
        """Depth first, so that a base is still cached when its deltas are applied."""
        pending = [pair for base in bases for pair in self._deltas_on(*base)]
        while pending:
            base, entry = pending.pop()
            entry.base, entry.kind = base, base.kind
            name = self._name(entry)
            pending += self._deltas_on(name, entry)
            yield name, entry

    def _deltas_on(self, name: Id, base: Entry) -> list[tuple[Entry, Entry]]:
        return [(base, delta) for delta in (*self._waiting.pop(name, ()), *self._waiting.pop(base, ()))]

    def _entry_at(self, offset: int, earlier: dict[int, Entry]) -> tuple[Entry, Entry | Id | None]:
        head = iter(self._at(offset, 64))
        try:
            byte = next(head)
            code, size, used = byte >> 4 & 7, byte & 15, 1
            while byte & 128:
                byte = next(head)
                size, used = size | (byte & 127) << (7 * used - 3), used + 1
            if code == _ID_DELTA:
                name = self._at(offset + used, self._id_size).hex().encode()
                return Entry(self, offset + used + self._id_size, size, size), name
            if code != _OFFSET_DELTA:
                return Entry(self, offset + used, size, size, Kind(code)), None
            distance, byte = -1, 128
            while byte & 128:
                byte = next(head)
                distance, used = (distance + 1) << 7 | byte & 127, used + 1
            return Entry(self, offset + used, size, size), earlier[offset - distance]
        except (StopIteration, KeyError, ValueError):
            raise Unreadable("an entry of its pack is malformed") from None

    def _name(self, entry: Entry) -> Id:
        digest = self._hash(_HEADERS[entry.kind] % entry.size)
        for piece in entry.chunks():
            digest.update(piece)
        self.entries[name := digest.hexdigest().encode()] = entry
        return name

    def _whole(self, entry: Entry) -> bytes:
        self._allowance.expect(entry.stored)
        _fitting(entry.stored)
        return b"".join(self.inflate(entry))

    def _keep(self, entry: Entry, data: bytes) -> bytes:
        self._cache[entry] = data
        self._cached += len(data)
        while self._cached > CACHED and len(self._cache) > 1:
            self._cached -= len(self._cache.popitem(last=False)[1])
        return data

    def _at(self, position: int, size: int) -> bytes:
        self._file.seek(position)
        return self._file.read(size)


def _fitting(size: int) -> int:
    if size > LARGEST_WHOLE:
        raise Bomb(f"it has a delta, a commit or a tree of more than {LARGEST_WHOLE >> 20} MiB")
    return size


def _result_size(delta: bytes) -> int:
    """A delta starts with two sizes: its base's, and its result's."""
    sizes, shift = [0], 0
    for byte in delta[:20]:
        sizes[-1] |= (byte & 127) << shift
        shift += 7
        if not byte & 128:
            if len(sizes) == 2:
                return sizes[1]
            sizes, shift = [*sizes, 0], 0
    raise Unreadable("a delta in its pack is malformed")


def _apply(base: bytes, delta: bytes) -> bytes:
    from dulwich.errors import ApplyDeltaError  # slow to import, and many gateways see no push
    from dulwich.pack import apply_delta

    try:
        return b"".join(apply_delta(base, delta))
    except ApplyDeltaError:
        raise Unreadable("a delta in its pack does not fit its base") from None
