"""Values that expire: a command's output, an OAuth token, a GitHub App's token."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass, field, replace
from typing import Self

from proxy_addons.credentials.sources import PATIENCE, Token, Unavailable, is_line, read, read_line
from proxy_addons.engine.upstream import Upstream
from proxy_addons.policy.network import Network
from proxy_addons.policy.secrets import Secret
from proxy_addons.store.tokens import Tokens

RENEW_EARLY = 60
DOUBT_EVERY = 300
"""An agent can provoke a 401, and must not be able to make the gateway mint without end."""
REMEMBER_SECONDS = 86400
MOST_REMEMBERED = 24


@dataclass(frozen=True)
class Minted:
    """One secret's row in the store."""

    value: str = ""
    recipe: str = ""
    """A digest of all that it was minted from."""
    minted_at: float = 0
    renew_at: float = 0
    refresh_tokens: dict[str, str] = field(default_factory=dict)
    """The latest of each chain, by a digest of the one that the policy gives."""
    remembered: dict[str, float] = field(default_factory=dict)
    """Values to keep from the agent, and until when."""

    @classmethod
    def load(cls, data: bytes | None) -> Self:
        return cls(**json.loads(data or b"{}"))


class Minter:
    def __init__(self, secret: Secret, network: Network, upstream: Upstream | None) -> None:
        """Raises `Unavailable` if a variable or a file can't be read. Commands wait for `renew`."""
        self._secret, self._network, self._upstream = secret, network, upstream
        self._fixed = {key: self._read(key) for key, source in secret.sources.items() if not source.command}
        self._recipe = _digest(repr([secret.command, secret.oauth, secret.github_app, self._fixed]))
        self._not_before = time.time() if secret.command else 0  # a start or a reload runs it again
        self._doubted_at = 0.0
        self.minted = Minted()

    @property
    def values(self) -> list[str]:
        kept = [*_telling(self._fixed), *self.minted.refresh_tokens.values(), *self.minted.remembered]
        return list(filter(is_line, kept))

    @property
    def fresh_value(self) -> str | None:
        minted = self.minted
        fresh = minted.recipe == self._recipe and self._not_before <= minted.minted_at
        return minted.value if fresh and time.time() < minted.renew_at else None

    def adopt(self, data: bytes | None) -> None:
        self.minted = max(Minted.load(data), self.minted, key=lambda minted: minted.minted_at)

    def doubt(self, value: str) -> None:
        """Its host has turned it down, so it may have been revoked."""
        if value == self.minted.value and time.time() > self._doubted_at + DOUBT_EVERY:
            self._doubted_at, self._not_before = time.time(), self.minted.minted_at + 0.001

    def renew(self, tokens: Tokens) -> str:
        """Blocks. A new value is stored before it is used, unless another process has just stored one."""
        try:
            with tokens.turn(self._secret.name, 2 * PATIENCE) as turn:
                self.minted = Minted.load(turn.found)
                if value := self.fresh_value:
                    return value
                minted = self._mint(self.minted)
                turn.new = json.dumps(asdict(minted)).encode()
        except TimeoutError:
            raise Unavailable("another of the gateway's processes is still renewing it") from None
        self.minted = minted
        if not minted.value:
            raise Unavailable("the token that it was given can't be sent in a header")
        return minted.value

    def _mint(self, old: Minted) -> Minted:
        inputs = {key: self._fixed.get(key) or self._read(key) for key in self._secret.sources}
        chain, now = _digest(inputs.get("refresh_token", "")), time.time()
        token = self._ask(inputs, old.refresh_tokens.get(chain) or inputs.get("refresh_token"))
        lifetime = token.lifetime if token.lifetime and token.lifetime > 0 else None
        usable = lifetime - min(RENEW_EARLY, lifetime / 2) if lifetime else self._secret.refresh
        new = dict.fromkeys([*_telling(inputs), token.value], now + (lifetime or usable + REMEMBER_SECONDS))
        earlier = [
            (value, until) for value, until in old.remembered.items() if until > now and value not in new
        ]
        minted = replace(old, recipe=self._recipe, minted_at=now, renew_at=now + usable)
        if "refresh_token" in inputs and token.refresh_token:
            minted = replace(minted, refresh_tokens=old.refresh_tokens | {chain: str(token.refresh_token)})
        value = token.value if is_line(token.value) else ""
        return replace(minted, value=value, remembered=dict(earlier[-MOST_REMEMBERED:]) | new)

    def _ask(self, inputs: dict[str, str], refresh_token: str | None) -> Token:
        secret = self._secret
        if secret.command:
            return Token(inputs[""])
        from proxy_addons.credentials.issuers import Issuers  # most gateways mint nothing

        issuers = Issuers(self._network, self._upstream)
        if secret.github_app:
            return issuers.github(secret.github_app, inputs["private_key"])
        assert secret.oauth
        return issuers.oauth(secret.oauth, inputs.get("client_secret"), refresh_token)

    def _read(self, key: str) -> str:
        source = self._secret.sources[key]
        # In a variable, a PEM file's line ends are often written as \n.
        return read(source).replace(r"\n", "\n") if key == "private_key" else read_line(source)


def _telling(inputs: dict[str, str]) -> list[str]:
    """A PEM file is known by its middle line, which lies in the private part of an RSA key."""
    return [lines[len(lines) // 2] for lines in map(str.splitlines, inputs.values())]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
