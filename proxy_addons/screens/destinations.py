"""The destinations that a text names: mail addresses, hosts, account numbers, repositories and links."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import unquote

from proxy_addons.model.sources import Destination, Sort
from proxy_addons.model.target import Target
from proxy_addons.model.verdict import Stop
from proxy_addons.policy.hosts import as_address
from proxy_addons.screens.normal import undisguise, unescape

# Every repeat is bounded or possessive, so that no text makes a search slow.
_EDGE = "(?<![a-z0-9])"
HOST = r"[a-z0-9][a-z0-9-]{0,62}+(?:\.[a-z0-9][a-z0-9-]{0,62}+){1,12}+"
ADDRESS = rf"[a-z0-9][\w.%+'-]{{0,63}}+@{HOST}"
IBAN = r"[a-z]{2}\d\d(?:[a-z0-9]{11,30}+|(?:[ -][a-z0-9]{1,4}+){3,8}+)"
WALLET = r"0x[0-9a-f]{40}|bc1[a-z0-9]{25,60}+|acct_[a-z0-9]{8,32}+"
NUMBER = r"\d(?:[ ().-]{0,2}+\d){6,33}+"
REPOSITORY = r"[a-z0-9][\w.-]{0,99}+/[\w.-]{1,100}+"

_IS_HOST = re.compile(r".*\.(?:[a-z]{2,}|xn--.+)|\d+\.\d+\.\d+\.\d+")
_LINK = re.compile(rf"(?:https?://|{_EDGE}(?={HOST}[/?:]))[^\s\"<>`]{{1,2000}}+", re.IGNORECASE)
_RELATIVE_LINK = re.compile(r"""(?:\b(?:href|src)=["']?|\]\()([^\s"'<>)]{1,2000}+)""")
_SPELLED_OUT = {" at ": "@", "[at]": "@", "(at)": "@", " dot ": ".", "[dot]": ".", "(dot)": ".", "[.]": "."}
_SPELLED_OUT |= {"=\n": "", "=40": "@"}  # in a raw mail


class Mention(NamedTuple):
    destination: Destination
    text: str
    start: int


def address(text: str) -> Destination:
    """Mail to ann+tag reaches ann."""
    mailbox, _, domain = text.lower().rpartition("@")
    return Destination(Sort.ADDRESS, f"{mailbox.partition('+')[0]}@{domain}")


def host(name: str) -> Destination:
    return Destination(Sort.HOST, name.lower().removeprefix("www."))


def account(text: str) -> Destination:
    return Destination(Sort.ACCOUNT, re.sub(r"\W", "", text).upper())


def repository(text: str) -> Destination:
    return Destination(Sort.REPOSITORY, text.lower().rstrip(".").removesuffix(".git"))


def link(target: Target) -> Destination:
    return Destination(Sort.LINK, target.authority.removeprefix("www.") + unquote(target.resource))


def page_at(target: Target) -> Destination:
    return Destination(Sort.PAGE, link(target).name)


def host_of(link: Destination) -> Destination:
    return host(re.sub(r":\d+$", "", link.name.partition("/")[0]).strip("[]"))


def with_parents(destination: Destination) -> list[Destination]:
    """Whoever has a domain also has the names under it."""
    sort, name = destination
    labels = name.split(".") if sort is Sort.HOST and not as_address(name) else []
    return [destination, *(host(".".join(labels[start:])) for start in range(1, len(labels) - 1))]


def as_target(text: str, base: str | None = None) -> Target | None:
    """People leave the scheme out, unless the link is relative to a `base`."""
    with suppress(Stop):
        return (
            Target.parse(text, base) if base else Target.parse(text if "://" in text else f"https://{text}")
        )
    return None


def _hosts(text: str) -> list[Destination]:
    return [host(text)] if _IS_HOST.fullmatch(text) else []


def _accounts(text: str) -> list[Destination]:
    """A number in groups may run on into the next word, so it could end after any group."""
    groups = re.findall(r"\w+", text)
    return [account(each) for each in (*accumulate(groups), *groups[1:]) if len(each) >= 7]


_FINDERS: dict[str, Callable[[str], Iterable[Destination]]] = {
    f"({ADDRESS})": lambda text: [address(text)],
    f"({HOST})": _hosts,
    f"({IBAN}|{WALLET}|{NUMBER})": _accounts,
    rf"(?<![\w./-])({REPOSITORY})(?!/)": lambda text: [repository(text)],
    rf"(?:{HOST}[/:](?:repos/)?|repos/)({REPOSITORY})": lambda text: [repository(text)],
}
_COMPILED = {
    re.compile(_EDGE + pattern, re.ASCII | re.IGNORECASE): read for pattern, read in _FINDERS.items()
}


def mentions(text: str, base: str | None = None) -> Iterator[Mention]:
    """A destination may come more than once. `base` is the URL of the page that the text is from."""
    unescaped = unescape(text)
    yield from _links(unescaped, base)
    plain = spoken = undisguise(unescaped).decode().replace("%40", "@")
    for words, mark in _SPELLED_OUT.items():
        spoken = spoken.replace(f" {words} ", mark).replace(words, mark)
    for reading in dict.fromkeys([plain, spoken]):
        for pattern, read in _COMPILED.items():
            for written, start in _distinct(pattern, reading, 1).items():
                yield from (Mention(each, reading, start) for each in read(written.lower()))


def named_in(text: str) -> set[Destination]:
    return {mention.destination for mention in mentions(text)}


def _links(text: str, base: str | None) -> Iterator[Mention]:
    found = [(_distinct(_LINK, text, 0), None), (_distinct(_RELATIVE_LINK, text, 1) if base else {}, base)]
    for links, relative_to in found:
        for written, start in links.items():
            # Punctuation after a link may belong to it or to the sentence.
            for spelling in {
                written,
                written.rstrip(".,;:!?'*"),
                re.split(r"[\])']", written)[0].rstrip(".,"),
            }:
                if target := as_target(spelling, relative_to):
                    yield from (Mention(each, text, start) for each in (host(target.host), link(target)))


def _distinct(pattern: re.Pattern[str], text: str, group: int) -> dict[str, int]:
    """Where each different match first starts."""
    starts: dict[str, int] = {}
    for match in pattern.finditer(text):
        starts.setdefault(match[group], match.start(group))
    return starts
