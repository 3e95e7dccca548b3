"""The files inside zip and tar archives and compressed streams, which are known by their first bytes."""

import bz2
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import IO, Any, NamedTuple, cast

from proxy_addons.formats.scratch import seekable_copy
from proxy_addons.formats.streams import PIECE, Allowance, Bomb, Stream, pieces_of

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FREE_EXPANSION, EXPANSION = 256 << 20, 100
"""What is inside a body may come to this many bytes, plus this many times the body's size."""
PER_FILE = 4096
"""Each file costs the work of about this many bytes, however empty it is."""
MOST_LAYERS = 8
MOST_ZIPPED = 200_000
"""A zip's whole directory is read into memory."""
LONGEST_HEADER = 1 << 20
HEAD = 512

_SLICE = 16 << 10
_MAGIC = re.compile(
    rb"(?P<tar>.{257}ustar(?:\x0000|  \x00))|(?P<zip>(?:\#![^\n]*\n)?PK\x03\x04)"
    rb"|(?P<gzip>\x1f\x8b\x08)|(?P<xz>\xfd7zXZ\x00)|(?P<bzip2>BZh[1-9]1AY&SY)|(?P<zstd>\x28\xb5\x2f\xfd)"
    rb"|(?P<deb>!<arch>\ndebian-binary)|(?P<sevenzip>7z\xbc\xaf\x27\x1c)|(?P<rar>Rar!\x1a\x07)"
    rb"|(?P<lz4>\x04\x22\x4d\x18)|(?P<rpm>\xed\xab\xee\xdb)"
    rb"|(?P<bundle>\# v[23] git bundle\n)|(?P<pack>PACK\x00\x00\x00\x02)",
    re.DOTALL,
)
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "gzip": partial(zlib.decompressobj, zlib.MAX_WBITS | 16),
    "bzip2": bz2.BZ2Decompressor,
    "xz": partial(lzma.LZMADecompressor, memlimit=128 << 20),
    "zstd": zstd.ZstdDecompressor,
}
_NAMES = {"sevenzip": "7z", "bundle": "git bundle", "pack": "git pack"}
_DAMAGE = (EOFError, ValueError, OSError, OverflowError, RuntimeError)
_LIBRARIES = (zlib.error, lzma.LZMAError, zstd.ZstdError, tarfile.TarError, zipfile.BadZipFile)


class File(NamedTuple):
    path: str
    """Through the archives that hold it, such as `dist.zip/src/app.py`."""
    chunks: Iterable[bytes]
    """To be read before the next file is asked for."""
    label: str = ""
    """What its archive says about it: its name, a comment, or where a link leads."""
    inline: bool = False
    """It is a field or a mail's text, which a person sees in another place than among the files."""


def format_of(head: bytes) -> str | None:
    magic = _MAGIC.match(head)
    return magic.lastgroup if magic else None


def allowance_for(size: int) -> Allowance:
    return Allowance(FREE_EXPANSION + EXPANSION * size)


class Unpacker:
    """Raises `Bomb` at a limit. What it can't open is listed in `unopened`, and it carries on."""

    def __init__(self, allowance: Allowance) -> None:
        self._allowance = allowance
        self.unopened: dict[str, str] = {}
        """Paths, each with the cause."""

    def files(self, file: File, layers: int = 0) -> Iterator[File]:
        """The file itself, unless it holds others."""
        stream = Stream(file.chunks)
        kind = format_of(stream.peek(HEAD))
        if kind not in ("zip", "tar", *_DECOMPRESSORS):
            if kind:
                self.unopened[file.path] = f"the gateway can't open the {_NAMES.get(kind, kind)} format"
            yield file._replace(chunks=stream.pieces())
            return
        if layers == MOST_LAYERS:
            raise Bomb(f"it has more than {MOST_LAYERS} layers of archives and compression")
        with self._noting_damage(file.path):
            for inner in self._open(kind, file, stream):
                self._allowance.spend(PER_FILE + len(inner.path))
                yield from self.files(inner._replace(chunks=self._metered(inner)), layers + 1)

    def _open(self, kind: str, file: File, stream: Stream) -> Iterable[File]:
        if kind in _DECOMPRESSORS:
            return [file._replace(chunks=self._decompress(_DECOMPRESSORS[kind], stream))]
        return (self._zip if kind == "zip" else self._tar)(file.path, stream)

    def _metered(self, file: File) -> Iterator[bytes]:
        with self._noting_damage(file.path):
            yield from self._allowance.meter(file.chunks)

    @contextmanager
    def _noting_damage(self, path: str) -> Iterator[None]:
        try:
            yield
        except (*_DAMAGE, *_LIBRARIES):
            self.unopened.setdefault(path, "it is damaged, or is only a part of an archive")

    def _decompress(self, start: Callable[[], Any], stream: Stream) -> Iterator[bytes]:
        """One compressed stream may follow another, with zeros between or after them."""
        data = b""
        while data or (data := stream.read(_SLICE)):
            if not (data := data.lstrip(b"\0")):
                continue
            self._allowance.spend(PER_FILE)
            decompressor = start()
            while not decompressor.eof:
                yield (piece := decompressor.decompress(data, PIECE))
                data = getattr(decompressor, "unconsumed_tail", b"")
                if not (piece or decompressor.eof or (data := stream.read(_SLICE))):
                    raise EOFError
            data = decompressor.unused_data

    def _tar(self, path: str, stream: Stream) -> Iterator[File]:
        with tarfile.open(fileobj=cast(IO[bytes], _Tape(stream)), mode="r:") as archive:
            while member := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]
                self._allowance.expect(member.size)
                label = "\n".join([member.name, member.linkname, *member.pax_headers.values()])
                if member.islnk() or member.issym():
                    yield File(f"{path}/{member.name} -> {member.linkname}", (), label)
                elif content := archive.extractfile(member):
                    yield File(f"{path}/{member.name}", pieces_of(content), label)
                else:
                    self._allowance.spend(PER_FILE)
        rest = stream.pieces()
        if start := next(filter(None, (piece.lstrip(b"\0") for piece in rest)), None):
            yield File(f"{path}/(after the archive's end)", chain([start], rest))

    def _zip(self, path: str, stream: Stream) -> Iterator[File]:
        if stream.peek(2) == b"#!":  # a Python zipapp
            yield File(f"{path}/(its first line)", [stream.peek(HEAD).partition(b"\n")[0]])
        with seekable_copy(_counting_entries(stream.pieces())) as copy:
            archive = zipfile.ZipFile(copy)
            self._allowance.expect(sum(member.file_size + PER_FILE for member in archive.filelist))
            for member in archive.filelist:
                inner = f"{path}/{member.filename}"
                if member.flag_bits & 1:
                    self.unopened[inner] = "it is encrypted"
                # zipfile puts no bound on what the other methods produce at one read.
                elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    self.unopened[inner] = "it is compressed by another method than deflate"
                elif member.file_size or not member.is_dir():
                    label = f"{member.filename}\n{member.comment.decode('latin-1')}"
                    yield File(inner, pieces_of(archive.open(member)), label)


def _counting_entries(pieces: Iterable[bytes]) -> Iterator[bytes]:
    entries = 0
    for piece in pieces:
        if (entries := entries + piece.count(b"PK\x01\x02")) > MOST_ZIPPED:
            raise Bomb(f"a zip in it has more than {MOST_ZIPPED:,} files")
        yield piece


class _Tape:
    """What tarfile needs of a file. Its own stream mode would read a header of any size into memory."""

    def __init__(self, stream: Stream) -> None:
        self._stream, self.tell = stream, stream.tell

    def read(self, size: int) -> bytes:
        if not 0 <= size <= LONGEST_HEADER:
            raise Bomb("a tar archive in it has a header of more than 1 MiB")
        return self._stream.read(size)

    def seek(self, position: int) -> None:
        if position < self.tell():
            raise ValueError("a member overlaps the one before")
        for _ in self._stream.pieces(position - self.tell()):
            pass

    def seekable(self) -> bool:
        return True
