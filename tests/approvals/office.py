"""The real judge and store, with no proxy round them."""

import json
from dataclasses import replace

from proxy_addons.approvals import Write
from proxy_addons.decision.judge import Judge
from proxy_addons.model.principal import Principal
from proxy_addons.model.request import Bytes, Headers, Request, Response
from proxy_addons.model.target import Target
from proxy_addons.policy import parse_policy
from proxy_addons.runtime.store import Store
from proxy_addons.store.folder import StateFolder
from tests.lab.shop import API, RULES

ANSWER = Response(201, "Created", Headers([("X-Refund", "1")]), Bytes(b"refunded"))


class Office:
    def __init__(self, folder, url, **policy):
        self.folder, self.url = folder, url
        self.set_policy(**policy)
        self.store = self.another()

    def another(self):
        """A second process's view of the same database."""
        return Store.open(StateFolder(self.folder), self.url)

    def restart(self):
        self.store.close()
        self.store = self.another()
        self.sweep()

    def set_policy(self, **keys):
        policy = parse_policy(json.dumps({"version": 1, "rules": RULES} | keys))
        self.judge, self.settings = Judge(policy), policy.approvals

    def write(self, order=1, url=f"{API}/refunds", agent="a", method="POST", store=None, owner="", **fields):
        body = Bytes(json.dumps({"order": order, **fields}).encode())
        headers = Headers([("Content-Type", "application/json")])
        return self.admit(
            Request(method, Target.parse(url), headers, body, Principal(agent, "", owner)), store
        )

    def admit(self, request, store=None, agent=None):
        request = replace(request, principal=Principal(agent)) if agent else request
        write = Write.of(request, self.judge.decide(request), self.judge.leaks.redact)
        return (store or self.store).admit(write, self.settings)

    def collect(self, draft):
        if first := self.store.sending.start_collecting(draft.id):
            self.store.sending.end_collecting(draft.id, True)
        return first

    def approve(self, admission, terms=None):
        return self.store.decisions.approve(admission.draft.id, "admin", self.settings, terms)

    def send(self, admission):
        self.approve(admission)
        self.store.sending.finish(self.store.sending.claim_next().id, 201, ANSWER)

    def state(self, admission):
        return self.store.drafts.get(admission.draft.id).state

    def sweep(self):
        self.store.sweep(self.settings)
