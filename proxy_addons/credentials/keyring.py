"""The values of a policy's secrets. Whatever is handed out here is already known to the screens."""

import asyncio
import base64
import time
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from proxy_addons.credentials.minting import Minter
from proxy_addons.credentials.sources import Unavailable, is_line, read_line
from proxy_addons.decision.placeholders import Use
from proxy_addons.engine.upstream import Upstream
from proxy_addons.model.verdict import Reason, Stop, fail, refuse
from proxy_addons.policy import Policy, PolicyError
from proxy_addons.policy.secrets import PREFIX
from proxy_addons.screens.keys import OwnSecrets
from proxy_addons.store.database import StoreUnavailable
from proxy_addons.store.tokens import Tokens
from proxy_addons.telemetry.log import log

if TYPE_CHECKING:
    from botocore.credentials import ReadOnlyCredentials

    from proxy_addons.credentials.aws import AwsKeys

RETRY_AFTER = 2
LONGEST_WAIT = 100
CATCH_UP_PATIENCE = 2
MOST_LEARNED = 8
TELLING = 128
"""Of a long token, the screens look for this much of its end."""

_threads = ThreadPoolExecutor(32, "credentials")


class Keyring:
    def __init__(
        self, policy: Policy, upstream: Upstream | None, given: Mapping[str, str] | None = None
    ) -> None:
        """`given` holds values that need not be read. Raises PolicyError if another can't be."""
        self.own = OwnSecrets({})
        self._fixed = dict(given or {})
        self._minters: dict[str, Minter] = {}
        self._aws: dict[str, AwsKeys] = {}
        self._learned: dict[str, deque[str]] = defaultdict(partial(deque, maxlen=MOST_LEARNED))
        self._names = [secret.name for secret in policy.secrets]
        self._commands = [secret.name for secret in policy.secrets if secret.command]
        self._under_way: dict[str, asyncio.Future[Any]] = {}
        self._caught_up = 0.0
        for secret in policy.secrets:
            try:
                if secret.aws:
                    from proxy_addons.credentials import aws  # botocore is slow to load

                    self._aws[secret.name] = keys = aws.AwsKeys(secret.aws)
                    self._learned[secret.name] += filter(None, keys.fixed[1:3] if keys.fixed else ())
                elif secret.is_minted:
                    self._minters[secret.name] = Minter(secret, policy.network, upstream)
                elif secret.name not in self._fixed:
                    self._fixed[secret.name] = read_line(secret)
            except Unavailable as error:
                raise PolicyError(f"secrets: {secret.name}: {error}.") from None
        self._tell_screens()

    def values(self, name: str) -> list[str]:
        """All that must be kept from the agent under this name."""
        fixed = [self._fixed[name]] if name in self._fixed else []
        minted = self._minters[name].values if name in self._minters else []
        return [*fixed, *minted, *self._learned[name]]

    async def value(self, use: Use, tokens: Tokens) -> str:
        if use.sealed:
            return self._unseal(use, tokens)
        if not (minter := self._minters.get(use.name)):
            return self._fixed[use.name]
        value = minter.fresh_value or await self._once(use.name, partial(minter.renew, tokens))
        self._tell_screens()
        return value

    async def aws_keys(self, name: str) -> "ReadOnlyCredentials":
        keys = self._aws[name].fixed or await self._once(name, self._aws[name].current)
        self._learn(name, keys.secret_key, keys.token)
        return keys

    def doubt(self, name: str, value: str) -> None:
        if name in self._minters:
            self._minters[name].doubt(value)

    def seal(self, name: str, tokens: Tokens, token: str) -> str:
        """A placeholder for a token that an origin gave in exchange for this secret."""
        self._learn(name, token)
        sealed = tokens.cipher.seal(f"issued for {name}", token.encode(errors="replace"))
        return f"{PREFIX}{name}~{base64.urlsafe_b64encode(sealed).decode().rstrip('=')}"

    @property
    def fixed(self) -> dict[str, str]:
        """The values that were read once."""
        return dict(self._fixed)

    @property
    def mints(self) -> bool:
        return bool(self._minters)

    @property
    def may_fail(self) -> bool:
        return bool(self._minters) or not all(keys.fixed for keys in self._aws.values())

    async def catch_up(self, tokens: Tokens, unless_within: float = 0) -> None:
        """Learn what other processes have minted. While the store is down, they can mint nothing."""
        if time.monotonic() < self._caught_up + unless_within:
            return
        self._caught_up = time.monotonic()  # so that a store which hangs holds up few requests
        with suppress(TimeoutError, StoreUnavailable):
            async with asyncio.timeout(CATCH_UP_PATIENCE):
                stored = await asyncio.get_running_loop().run_in_executor(_threads, tokens.all)
                for name, minter in self._minters.items():
                    minter.adopt(stored.get(name))
                # A command's value exists before its first use, and the agent may have come by it.
                first = (self.value(Use(PREFIX + name), tokens) for name in self._commands)
                await asyncio.gather(*first, return_exceptions=True)
        self._commands = []
        self._tell_screens()

    async def _once[T](self, name: str, obtain: Callable[[], T]) -> T:
        """Requests share one attempt, which outlives their clients. A failure stands for a moment."""
        if name not in self._under_way:
            self._under_way[name] = asyncio.get_running_loop().run_in_executor(_threads, obtain)
            self._under_way[name].add_done_callback(partial(self._ended, name))
        try:
            result: T = await asyncio.wait_for(asyncio.shield(self._under_way[name]), LONGEST_WAIT)
        except (Unavailable, StoreUnavailable, TimeoutError) as error:
            why = error if isinstance(error, Unavailable) else "its store is unavailable"
            message = f"The gateway has no value for the secret '{name}': {why}. Tell the user."
            raise Stop(fail(Reason.SECRET_UNAVAILABLE, message)) from None
        return result

    def _ended(self, name: str, attempt: asyncio.Future[Any]) -> None:
        if isinstance(error := attempt.exception(), Unavailable | StoreUnavailable):
            log("secret_unavailable", secret=name, problem=str(error))
            attempt.get_loop().call_later(RETRY_AFTER, self._under_way.pop, name)
        else:
            del self._under_way[name]

    def _unseal(self, use: Use, tokens: Tokens) -> str:
        with suppress(ValueError, StoreUnavailable):
            sealed = base64.urlsafe_b64decode(use.sealed + "==")
            if is_line(token := tokens.cipher.open(f"issued for {use.name}", sealed).decode()):
                self._learn(use.name, token)
                return token
        why = f"the gateway did not give it for the secret '{use.name}'"
        raise Stop(refuse(Reason.SECRET, f"The token is refused: {why}. Sign in again."))

    def _learn(self, name: str, *values: str | None) -> None:
        if new := [
            value for value in values if value and is_line(value) and value not in self._learned[name]
        ]:
            self._learned[name] += new
            self._tell_screens()

    def _tell_screens(self) -> None:
        def telling(name: str, value: str) -> str:
            return value if value == self._fixed.get(name) else value[-TELLING:]

        self.own.replace({name: {telling(name, it) for it in self.values(name)} for name in self._names})
