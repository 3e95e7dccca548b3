"""Judges each message that an agent sends on an open WebSocket or gRPC stream, by the policy in force."""

import asyncio
from dataclasses import replace
from functools import partial

from proxy_addons.addons.identity import credentials_of
from proxy_addons.decision.streams import as_request, is_model_call
from proxy_addons.engine.flow import Flow
from proxy_addons.formats.sizes import request_too_large
from proxy_addons.model.request import Message
from proxy_addons.model.verdict import Reason, Stop, refuse
from proxy_addons.runtime.config import Config, CurrentConfig
from proxy_addons.runtime.threads import off_loop_if_large

_LATEST = "latest config"
_WITHDRAWN = refuse(Reason.RULE, "The policy has changed, and no longer allows this. Connect again.")


class Messages:
    def __init__(self, current: CurrentConfig) -> None:
        self._current = current

    async def message(self, flow: Flow, message: Message) -> None:
        if not message.outward:
            return
        judge = (await self._in_force(flow)).judge
        if len(message.content) > (limit := judge.rulebook.largest_body(flow.egress)):
            raise Stop(request_too_large(limit))
        decide = partial(judge.decide_message, flow.verdict)
        verdict = await off_loop_if_large(decide, as_request(flow.egress, message))
        if not verdict.allowed:
            raise Stop(verdict)
        if is_model_call(flow.verdict):
            flow.verdict = replace(flow.verdict, rule=verdict.rule)  # whose rate it counts against

    async def _in_force(self, flow: Flow) -> Config:
        """After a reload, the way stays open only if it would be opened as readily as it was."""
        known: Config = flow.metadata.get(_LATEST, flow.config)
        config = self._current.config
        if config.directory is known.directory:  # a run's config shares it with the policy's
            return known
        if known.run:
            config = await asyncio.to_thread(config.for_run, known.run)
        before, now = (each.judge.decide(flow.egress) for each in (flow.config, config))
        if now.strictness > before.strictness or not _knows_agent(config, flow):
            raise Stop(_WITHDRAWN)
        flow.metadata[_LATEST] = config
        return config


def _knows_agent(config: Config, flow: Flow) -> bool:
    directory = config.directory
    if config.run:
        return not directory.agents or flow.principal.agent in directory.agents
    return directory.identify(flow.client_conn.peername[0], credentials_of(flow)) == flow.principal
