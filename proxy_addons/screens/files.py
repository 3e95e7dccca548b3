"""Secrets and personal data inside files, through every archive that holds them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from proxy_addons.formats.archives import File, Unpacker, allowance_for
from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.formats.streams import Bomb
from proxy_addons.formats.uploads import UTF16_MARKS, files_in
from proxy_addons.model.request import Request
from proxy_addons.model.text import printable, shorten
from proxy_addons.model.verdict import CLEAN, Outcome, Reason, Verdict, refuse
from proxy_addons.screens.keys import OwnSecrets, keys_in
from proxy_addons.screens.patterns import overlapping, utf8
from proxy_addons.screens.personal import Tally

OVERLAP = 1024


class Leak(NamedTuple):
    what: str
    path: str
    key: bytes = b""
    """The text of a well-known key, to tell whether its destination already has it."""
    personal: bool = False


class FileScreen:
    """For the files of one request."""

    def __init__(self, own: OwnSecrets, keys: bool, tally: Tally | None, if_personal: Outcome) -> None:
        self._own, self._keys, self._tally, self._if_personal = own, keys, tally, if_personal
        self.insists = keys or tally is not None
        """Whether what can't be opened is held. It is not where the policy lets any key go."""

    def check(self, request: Request) -> Verdict:
        unpacker, verdict = Unpacker(allowance_for(request.body.size)), CLEAN
        try:
            for leak in (leak for file in files_in(Content(request)) for leak in self.leaks(unpacker, file)):
                verdict = self.verdict(leak, "The request", leak.path, "Leave it out, or ask the user.")
                if verdict.outcome is Outcome.REFUSED:
                    return verdict
        except Bomb as bomb:
            return too_large("The request", bomb)
        except Unreadable as error:
            unpacker.unopened["the body"] = str(error)
        if self.insists and unpacker.unopened and verdict.allowed:
            return self.unscreened(*next(iter(unpacker.unopened.items())))
        return verdict

    def leaks(self, unpacker: Unpacker, file: File) -> Iterator[Leak]:
        for inner in unpacker.files(file):
            if inner.label:
                yield from self.leaks_in(utf8(inner.label), inner.path, personal=False)
            for window in overlapping(narrowed(inner.chunks), OVERLAP + 3 * self._own.longest):
                yield from self.leaks_in(window, inner.path)

    def leaks_in(self, data: bytes, path: str = "", personal: bool = True) -> Iterator[Leak]:
        for name in self._own.names_in(data):
            yield Leak(f"the gateway's secret '{name}'", path)
        for key in keys_in(data) if self._keys else ():
            yield Leak(key.name, path, key.text)
        if personal and self._tally and (found := self._tally.add(data)):
            self._tally = None
            yield Leak(found, path, personal=True)

    def verdict(self, leak: Leak, subject: str, place: str, advice: str) -> Verdict:
        place = self.shown(place)
        if leak.personal:
            message = f"{subject} carries {leak.what} in {place}. Leave it out, or ask the user."
            return Verdict(self._if_personal, Reason.PERSONAL_DATA, message)
        return refuse(Reason.SECRET, f"{subject} is refused: it carries {leak.what} in {place}. {advice}")

    def unscreened(self, place: str, cause: str) -> Verdict:
        message = f"The gateway could not screen {self.shown(place)} for secrets: {self.shown(cause)}."
        return Verdict(Outcome.HELD, Reason.UNSCREENED, message)

    def shown(self, text: str) -> str:
        """A file's name can itself be a key."""
        return printable(shorten(self._own.redact(text), 300))


def narrowed(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """UTF-16, which Windows' tools write, has a zero beside each letter of a key."""
    is_wide = None
    for chunk in filter(None, chunks):
        is_wide = chunk.startswith(UTF16_MARKS) if is_wide is None else is_wide
        yield chunk.replace(b"\0", b"") if is_wide else chunk


def too_large(subject: str, bomb: Bomb) -> Verdict:
    return refuse(
        Reason.TOO_LARGE, f"{subject} is refused: {bomb}. Send it in smaller parts, or ask the user."
    )
