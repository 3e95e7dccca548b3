"""The order of a decision: agent, the URL's text, rules and services, content, drafts, and DNS last."""

from collections.abc import Collection

from proxy_addons.addons.activity import Activity
from proxy_addons.addons.addresses import Addresses
from proxy_addons.addons.answers import Answers
from proxy_addons.addons.destination import Destination
from proxy_addons.addons.git_servers import GitServers
from proxy_addons.addons.holds import Holds
from proxy_addons.addons.hygiene import Hygiene
from proxy_addons.addons.identity import Identity
from proxy_addons.addons.internal import Internal
from proxy_addons.addons.judgement import Judgement
from proxy_addons.addons.lfs import LfsPushes, LfsTickets
from proxy_addons.addons.lookups import Lookups
from proxy_addons.addons.messages import Messages
from proxy_addons.addons.minting import MintedElsewhere, MintedInTime
from proxy_addons.addons.rates import Rates
from proxy_addons.addons.record import Record
from proxy_addons.addons.redirects import Redirects
from proxy_addons.addons.runs import RunBranches, Runs
from proxy_addons.addons.secrets import Secrets
from proxy_addons.addons.size import Size
from proxy_addons.addons.sources import Sources, UntrustedText
from proxy_addons.addons.tools import Tools
from proxy_addons.addons.tripwire import Tripwire
from proxy_addons.addons.unframing import Unframing
from proxy_addons.addons.user import UserAddons, UserAddonsInbound
from proxy_addons.agent_api.routes import AgentApi
from proxy_addons.agent_api.tools import Send, ToolRunner
from proxy_addons.runtime.async_store import AsyncStore
from proxy_addons.runtime.config import CurrentConfig


def chain(
    store: AsyncStore, current: CurrentConfig, ca: bytes, own_ports: Collection[int], send: Send
) -> list[object]:
    addresses = Addresses(own_ports)
    record, tokens = Record(), store.blocking.tokens
    return [
        Runs(store),
        Identity(store),
        Destination(),
        Internal(AgentApi(store, ca)),
        UserAddons(),  # before every check, so that their edits are judged
        Unframing(store.shares),
        MintedElsewhere(tokens),
        GitServers(store),
        LfsTickets(store),
        Judgement(Lookups(store, send)),
        Messages(current),
        LfsPushes(store),
        Rates(store),
        MintedInTime(tokens),
        Sources(store),
        Holds(store),
        RunBranches(store),
        Tools(ToolRunner(send)),
        addresses,  # gives the clearance
        Activity(store),
        Hygiene(),
        Secrets(tokens),  # scrubs a Location before it is followed
        UntrustedText(store),  # notes a Location before it is followed
        Redirects(addresses, record),
        Size(),
        UserAddonsInbound(),
        Tripwire(store),
        Answers(store),
        record,
    ]
