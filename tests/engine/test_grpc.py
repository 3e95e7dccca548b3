import queue
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from tests.deploy.programs import program
from tests.lab.gateway import Gateway
from tests.lab.namespace import add_address
from tests.lab.network import until
from tests.lab.shop import PLANTED

ADDRESS, KEY = "203.0.114.24", "the-shop-s-real-key"
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
SHOP, PUBSUB = "rpc.shop.com", "pubsub.googleapis.com"
RULES = [
    {
        "name": "notes",
        "host": SHOP,
        "path": ["/shop.Shop/Note", "/shop.Shop/Say*", "/grpc.health*"],
        "action": "allow",
    },
    {"name": "refunds", "host": SHOP, "path": "/shop.Shop/Refund", "action": "hold"},
    {"name": "desk", "host": SHOP, "path": "/shop.Shop/Desk", "stream": True, "action": "hold"},
    {
        "name": "chat",
        "host": SHOP,
        "path": ["/shop.Shop/Chat", "/grpc.reflection*"],
        "stream": True,
        "action": "allow",
    },
]


def text(words):
    """A protobuf message whose field 1 is a string, and whose field 6 begins with the byte for "0"."""
    return b"\n%c%s\x30\x01" % (len(words), words.encode())


class Shop(grpc.GenericRpcHandler):
    """Every method echoes each message, unless its name says otherwise."""

    def __init__(self):
        self.heard = []

    def service(self, details):
        def answer(requests, context):
            context.set_trailing_metadata([("x-receipt", "42")])
            says = {"SayKey": dict(details.invocation_metadata).get("authorization"), "SayNews": PLANTED}
            for request in requests:
                self.heard.append((method := details.method.rpartition("/")[2], request))
                if request == text("too much"):
                    context.abort(grpc.StatusCode.OUT_OF_RANGE, "Too much.")
                yield text(says[method]) if method in says else request

        return None if details.method.startswith("/grpc.") else grpc.stream_stream_rpc_method_handler(answer)


@pytest.fixture(scope="module")
def server(hosts):
    add_address(ADDRESS)
    shop, authority = Shop(), hosts.certificates._authority
    running = grpc.server(ThreadPoolExecutor(8), [shop], compression=grpc.Compression.Gzip)
    health_pb2_grpc.add_HealthServicer_to_server(health.HealthServicer(), running)
    reflection.enable_server_reflection([health_pb2.DESCRIPTOR.services_by_name["Health"].full_name], running)
    key = authority.leaf_key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    pairs = [(key, authority.issue(name).public_bytes(Encoding.PEM)) for name in (SHOP, PUBSUB)]
    running.add_secure_port(f"{ADDRESS}:443", grpc.ssl_server_credentials(pairs))
    running.add_insecure_port(f"{ADDRESS}:80")
    running.start()
    yield shop
    running.stop(0)


@pytest.fixture
def heard(server, lab):
    server.heard.clear()
    lab.names.records |= {SHOP: [ADDRESS], PUBSUB: [ADDRESS]}
    return server.heard


@pytest.fixture(scope="module")
def gate(hosts, tmp_path_factory):
    secrets = [{"name": "shop", "env": "KEY", "hosts": SHOP}]
    folder = tmp_path_factory.mktemp("grpc")
    running = Gateway(hosts, folder, rules=RULES, secrets=secrets, approvals={"wait": 5}, env={"KEY": KEY})
    yield running.start()
    running.crash()
    assert not running.log("bug")


def channel(gate, host=SHOP):
    trust = grpc.ssl_channel_credentials(gate.ca.read_bytes())
    return grpc.secure_channel(f"{host}:443", trust, [("grpc.http_proxy", gate.proxy_url)])


@pytest.fixture
def call(gate, heard):
    with channel(gate) as opened:
        yield lambda method, words, **options: opened.unary_unary(f"/shop.Shop/{method}").with_call(
            text(words), **{"timeout": 30} | options
        )


def failure(attempt):
    with pytest.raises(grpc.RpcError) as failed:
        attempt()
    return failed.value.code().name, failed.value.details()


def test_a_call_is_a_write_unless_a_rule_or_a_service_says_otherwise(call, gate, heard):
    answer, ended = call("Note", "hello")
    assert (answer, dict(ended.trailing_metadata())["x-receipt"]) == (text("hello"), "42")
    assert failure(lambda: call("Note", "too much")) == ("OUT_OF_RANGE", "Too much.")
    code, details = failure(lambda: call("GetAndDelete", "all"))
    assert code == "PERMISSION_DENIED" and "no rule allows it" in details
    with channel(gate, PUBSUB) as google:
        google.unary_unary("/google.pubsub.v1.Publisher/ListTopics")(text("mine"))
        delete = google.unary_unary("/google.pubsub.v1.Publisher/DeleteTopic")
        assert failure(lambda: delete(text("mine")))[0] == "PERMISSION_DENIED"
    assert [method for method, _ in heard] == ["Note", "Note", "ListTopics"]
    assert "/shop.Shop/GetAndDelete" in gate.curl("http://holdgate.internal/refusals").body.decode()


def test_a_call_without_tls_is_judged_too(gate, heard):
    with grpc.insecure_channel(f"{SHOP}:80", [("grpc.http_proxy", gate.proxy_url)]) as plain:
        assert plain.unary_unary("/shop.Shop/Note")(text("plain")) == text("plain")
        assert failure(lambda: plain.unary_unary("/shop.Shop/Delete")(b""))[0] == "PERMISSION_DENIED"
    assert heard == [("Note", text("plain"))]


def test_a_unary_call_is_held_approved_and_collected(call, gate, heard):
    code, details = failure(lambda: call("Refund", "order 7", timeout=4))
    assert code == "FAILED_PRECONDITION" and details.startswith("DRAFTED and HELD") and not heard
    gate.approve(details.rpartition("/")[2])
    answer, ended = call("Refund", "order 7")
    assert (answer, dict(ended.trailing_metadata())["x-receipt"]) == (text("order 7"), "42")
    assert heard == [("Refund", text("order 7"))]


@pytest.mark.parametrize("compression", [grpc.Compression.NoCompression, grpc.Compression.Gzip])
def test_keys_stay_in_and_secrets_are_masked(call, heard, compression):
    leak = f"{TOKEN} and enough other words for compression to pay, pay, pay, pay, pay, pay"
    assert "it carries" in failure(lambda: call("Note", leak, compression=compression))[1]
    assert "it carries" in failure(lambda: call("Note", TOKEN, compression=compression))[1] and not heard
    answer, _ = call("SayKey", "", metadata=[("authorization", "Bearer holdgate-secret-shop")])
    assert answer == text("Bearer " + "*" * len(KEY))


@pytest.mark.parametrize("messages", [0, 1, 2])
def test_a_stream_needs_a_rule_of_its_own(gate, heard, messages):
    def never_ending():
        yield from [text("more")] * messages
        finished.wait(30)

    finished = threading.Event()
    with channel(gate) as opened:
        code, details = failure(lambda: list(opened.stream_stream("/shop.Shop/Note")(never_ending())))
    finished.set()
    assert code == "PERMISSION_DENIED" and "stream: true" in details and not heard


def test_a_stream_goes_both_ways_until_a_message_fails(gate, heard):
    said = queue.Queue()
    with channel(gate) as opened:
        answers = opened.stream_stream("/shop.Shop/Chat")(iter(said.get, None), timeout=30)
        for words in ("one", KEY[:5]):
            said.put(text(words)[:-2])
            assert next(answers) == text(words)[:-2]
        said.put(text(TOKEN))
        code, details = failure(lambda: next(answers))
    said.put(None)
    assert code == "PERMISSION_DENIED" and "it carries" in details and len(heard) == 2


def test_an_approval_opens_one_stream(gate, heard):
    said = queue.Queue()
    with channel(gate) as opened:
        desk = opened.stream_stream("/shop.Shop/Desk")

        def draft():
            return failure(lambda: list(desk(iter([text("held")]), timeout=2)))[1].rpartition("/")[2]

        gate.approve(draft())
        answers = desk(iter(said.get, None), timeout=30)
        said.put(text("hello"))
        assert next(answers) == text("hello")
        assert gate.api("GET", f"/holds/{draft()}").json()["draft"]["state"] == "held"
    said.put(None)
    assert heard == [("Desk", text("hello"))]


def test_grpcurl_works(gate, heard):
    def grpcurl(*args):
        command = [program("grpcurl"), "-cacert", gate.ca, f"{SHOP}:443", *args]
        return subprocess.run(command, env={"HTTPS_PROXY": gate.proxy_url}, capture_output=True, text=True)

    assert grpcurl("list").stdout == "grpc.health.v1.Health\n"
    assert "SERVING" in grpcurl("grpc.health.v1.Health/Check").stdout


def test_a_planted_instruction_in_an_answer_marks_the_agent(call, gate):
    call("SayNews", "")
    assert until(lambda: gate.log("tripwire"))
    assert "planted instruction" in failure(lambda: call("Note", "after", timeout=2))[1]
