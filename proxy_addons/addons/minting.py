"""What must be known of the secrets that change, before a request is judged or an approval is spent."""

from proxy_addons.decision.signatures import signature_of
from proxy_addons.engine.flow import Flow
from proxy_addons.runtime.threads import off_loop_if_large
from proxy_addons.store.tokens import Tokens

CATCH_UP_SECONDS = 1


class MintedElsewhere:
    """So that the judge refuses the tokens of other workers and replicas too."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens

    async def request(self, flow: Flow) -> None:
        if flow.config.keyring.mints:
            await flow.config.keyring.catch_up(self._tokens, unless_within=CATCH_UP_SECONDS)


class MintedInTime:
    """A write that the gateway can't send later can't be postponed, so it fails before it is admitted."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens

    async def request(self, flow: Flow) -> None:
        keyring, operation = flow.config.keyring, flow.verdict.operation
        if keyring.may_fail and operation and operation.write and not operation.replayable:
            signature = signature_of(flow.egress.headers)
            for use in await off_loop_if_large(flow.config.judge.credentials.uses, flow.egress):
                signs = signature and use.header == "authorization"
                await (keyring.aws_keys(use.name) if signs else keyring.value(use, self._tokens))
