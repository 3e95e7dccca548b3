"""Commits, tags and trees."""

import re
import stat
from typing import NamedTuple

from proxy_addons.formats.content import Unreadable
from proxy_addons.formats.git.packs import Id

_ID = rb"[0-9a-fA-F]{40}(?:[0-9a-fA-F]{24})?"
# git takes only the parents that come straight after the tree. One further down must not count here.
_LINKS = re.compile(rb"(?:tree|object) (%s)\n((?:parent %s\n)*)" % (_ID, _ID))
_PERSON = re.compile(rb"^(?:author|tagger) (.{0,300}>) ([0-9]{1,11})\b", re.MULTILINE)
_LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\noid sha256:([0-9a-f]{64})\nsize ([0-9]{1,15})\n"
)
POINTER_SIZES = range(126, 141)


class Links(NamedTuple):
    target: Id
    """A commit's tree, or the object that a tag names."""
    parents: list[Id]


class Node(NamedTuple):
    """A file or a folder in a tree."""

    mode: int
    id: Id

    @property
    def is_blob(self) -> bool:
        return self.mode & 0o170000 in (stat.S_IFREG, stat.S_IFLNK)


def links_of(data: bytes) -> Links:
    if not (links := _LINKS.match(data)):
        raise Unreadable("a commit or a tag in it is malformed")
    return Links(links[1].lower(), links[2].lower().split()[1::2])


def story_of(data: bytes) -> tuple[str, int, str]:
    """The author, the time and the message."""
    head, _, message = data.partition(b"\n\n")
    author, time = person.groups() if (person := _PERSON.search(head)) else (b"nobody", b"0")
    return author.decode(errors="replace"), int(time), message.decode(errors="replace").strip()


def tree_of(data: bytes, id_size: int) -> frozenset[tuple[bytes, int, Id]]:
    """Names, modes and ids."""
    from dulwich.errors import ObjectFormatException
    from dulwich.objects import parse_tree

    try:
        return frozenset(parse_tree(data, id_size))
    except (ObjectFormatException, ValueError):
        raise Unreadable("a tree in it is malformed") from None


def lfs_pointer(data: bytes) -> tuple[str, int] | None:
    """The id and the size of the LFS object that a file stands for."""
    pointer = _LFS_POINTER.fullmatch(data)
    return (pointer[1].decode(), int(pointer[2])) if pointer else None
