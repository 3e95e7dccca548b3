import pytest

from proxy_addons.server import chain
from tests.lab.shop import API, RULES, WWW

PLANT = """
from proxy_addons.server import chain

def sabotaged(original, label):
    def hook(self, flow):
        if flow.arrival.headers.get("x-fault") == label:
            raise RuntimeError("quoting hunter2")
        return original(self, flow)
    return hook

for name, hook in {hooks!r}:
    addon = getattr(chain, name)
    setattr(addon, hook, sabotaged(getattr(addon, hook), name + "." + hook))
"""


def hooks(*names):
    return [(name, hook) for name, addon in vars(chain).items() for hook in names if hasattr(addon, hook)]


def test_a_bug_in_any_addon_before_sending_sends_nothing(gateway, lab):
    planted = hooks("requestheaders", "request")
    gate = gateway(rules=RULES, prelude=PLANT.format(hooks=planted))
    for name, hook in planted:
        assert gate.curl(f"{API}/notes", "-d", "a=1", f"-HX-Fault: {name}.{hook}").outcome == (
            503,
            "gateway_error",
        )
    assert not lab.connections
    assert len(gate.log("bug")) == len(planted) > 8 and "hunter2" not in str(gate.log())
    assert gate.curl(WWW).status == 200


def test_a_bug_in_any_addon_after_sending_withholds_the_answer(gateway, lab):
    planted = hooks("responseheaders", "answered")
    gate = gateway(rules=RULES, prelude=PLANT.format(hooks=planted))
    for name, hook in planted:
        fault = f"-HX-Fault: {name}.{hook}"
        assert gate.curl(WWW, fault).outcome == (503, "gateway_error")
        assert gate.curl(f"{API}/notes", "-d", "a=1", fault).outcome == (502, "response_withheld")


@pytest.mark.parametrize(
    ("prelude", "method"),
    [
        ("from proxy_addons.addons.judgement import Judgement; del Judgement.request", "GET"),
        ("from proxy_addons.addons.addresses import Addresses; del Addresses.request", "GET"),
        (
            "from proxy_addons.addons.answers import Answers; Answers.error = lambda self, flow: 1 / 0",
            "DELETE",
        ),
    ],
    ids=["no verdict", "no clearance", "no way to answer"],
)
def test_without_a_working_gate_nothing_is_sent(gateway, lab, prelude, method):
    reply = gateway(prelude=prelude).curl(WWW, "-X", method)
    assert reply.exit != 0 or reply.status == 503
    assert not lab.connections
