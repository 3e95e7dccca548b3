"""Notes what a run reads and is told, whether it comes through the proxy or a `Guard` reports it."""

from collections.abc import Collection
from functools import partial

from proxy_addons.approvals.sightings import MOST
from proxy_addons.engine.flow import Flow
from proxy_addons.model.sources import ANYTHING, TOO_MANY, Destination, Memory, Sort
from proxy_addons.model.text import printable, shorten
from proxy_addons.runtime.async_store import AsyncStore
from proxy_addons.runtime.threads import RESPONSES
from proxy_addons.screens import excerpts
from proxy_addons.screens.destinations import as_target, host_of, mentions, named_in, page_at, with_parents


class Untrusted:
    """One page or result that strangers wrote. Its methods raise `Stop` if the store is down."""

    def __init__(self, store: AsyncStore, flow: Flow, page: str, base: str | None = None) -> None:
        """`base` is the URL that its links are relative to."""
        self._store, self._flow, self._config, self._run = store, flow, flow.config, flow.principal
        self._page, self._base = printable(shorten(page, 500)), base
        self._noted: set[Destination] = set()

    def ignore_links_in(self, text: str) -> None:
        """A page that echoes the agent's own link must not make it one that may be followed."""
        self._noted |= {each for each in named_in(text) if each.sort is Sort.LINK}

    async def ignore_links_to_known_hosts(self, text: str) -> None:
        """For text that the agent may have made up, to pass its own link off as a stranger's."""
        named = await RESPONSES.run(self._run.agent, partial(named_in, text))
        links = {each: with_parents(host_of(each)) for each in named if each.sort is Sort.LINK}
        known = await recall(self._store, self._flow, {each for hosts in links.values() for each in hosts})
        self._noted |= {link for link, hosts in links.items() if any(map(known.get, hosts))}

    async def note(self, text: str = "") -> None:
        """Before the agent gets the text."""
        new = await RESPONSES.run(self._run.agent, partial(self._new_in, text)) if text else {}
        await self._remember(new if ANYTHING in self._noted else {ANYTHING: "", **new})

    async def note_move(self, location: str) -> None:
        """In the store, since a client that follows the redirect itself may reach another worker."""
        if there := as_target(location, self._base):
            await self._remember({page_at(there): ""})

    async def note_unread_rest(self) -> None:
        await self._remember({} if TOO_MANY in self._noted else {TOO_MANY: ""})

    def _new_in(self, text: str) -> dict[Destination, str]:
        new, sources = dict[Destination, str](), self._config.judge.sources
        for mention in mentions(text, self._base):
            each = mention.destination
            if each not in self._noted and each not in new and each not in sources.trusted:
                new[each] = (
                    "" if each.sort is Sort.LINK else excerpts.around(mention, self._config.keyring.own)
                )
        return new

    async def _remember(self, new: dict[Destination, str]) -> None:
        if new:
            name, seconds = self._run.name, self._config.policy.screens.results.remember_for
            await self._store.call(
                name, self._store.blocking.sightings.remember, name, self._page, new, seconds
            )
            self._noted = {ANYTHING, *new} if len(self._noted) > MOST else self._noted | new.keys()


async def recall(store: AsyncStore, flow: Flow, wanted: Collection[Destination]) -> Memory:
    name = flow.principal.name
    return await store.call(name, store.blocking.sightings.recall, name, wanted) if wanted else {}


async def vouch(store: AsyncStore, flow: Flow, own: Collection[Destination], key: str = "") -> bool:
    """True if the key is that of a `Guard` which was there before any untrusted text."""
    name, seconds = flow.principal.name, flow.config.policy.screens.results.remember_for
    return bool(own or key) and await store.call(
        name, store.blocking.sightings.vouch, name, own, seconds, key
    )
