import base64
import json
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl

import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.clients.conftest import Agent
from tests.clients.servers import reply_json
from tests.lab.network import until
from tests.lab.shop import API, OTHER, RULES

CLIENT_SECRET, SEED = "client/secret+51d0", "refresh-0-of-chain"
BEARER = "-HAuthorization: Bearer holdgate-secret-crm"


class Issuer:
    """A token endpoint. Each refresh token works once, and using one again revokes the chain."""

    def __init__(self, lab):
        lab.private_allowed, lab.routes["/oauth/token"] = True, self
        self.forms, self.refresh_token, self.lifetime, self.down = [], SEED, 3600, False
        self.may_answer = threading.Event()
        self.may_answer.set()

    @property
    def token(self):
        return f"access-{len(self.forms)}-9f3c7e"

    def __call__(self, visit):
        form = dict(parse_qsl(visit.body.decode()))
        if self.down:
            return reply_json(visit, {"error": "invalid_client", "error_description": CLIENT_SECRET}, 401)
        if form.get("refresh_token", self.refresh_token) != self.refresh_token:
            self.refresh_token = None
            return reply_json(visit, {"error": "invalid_grant"}, 400)
        self.forms.append(form | {"authorization": visit.headers["Authorization"]})
        self.refresh_token = f"refresh-{len(self.forms)}-of-chain"
        answer = {
            "access_token": self.token,
            "expires_in": self.lifetime,
            "refresh_token": self.refresh_token,
        }
        self.may_answer.wait(60)
        return reply_json(visit, answer)


@pytest.fixture
def issuer(lab):
    return Issuer(lab)


@pytest.fixture
def start(gateway, documented, tmp_path):
    def start(env=None, args=(), **oauth):
        (seed := tmp_path / "seed").write_text(SEED)
        secret = documented("An OAuth API") | {"hosts": "api.shop.com"}
        secret["oauth"] |= {
            "token_url": "https://localhost/oauth/token",
            "refresh_token": {"file": str(seed)},
        }
        secret["oauth"] |= oauth
        env = {"CRM_CLIENT_SECRET": CLIENT_SECRET} | (env or {})
        return gateway(secrets=[secret], rules=RULES, env=env, args=args)

    return start


def last_token(lab):
    return [seen for seen in lab.seen if seen.host == "api.shop.com"][-1].headers["authorization"].split()[1]


def draft(gate, hold):
    return json.loads(gate.curl(f"http://holdgate.internal/holds/{hold}").body)


def test_client_credentials_are_exchanged_once_and_again_when_the_token_is_turned_down(start, issuer, lab):
    gate = start(refresh_token=None, client_auth="basic", parameters={"audience": "crm"})
    assert not issuer.forms
    assert [gate.curl(API, BEARER).status for _ in range(2)] == [200, 200]
    login = base64.b64encode(b"holdgate:client%2Fsecret%2B51d0").decode()
    asked = {"grant_type": "client_credentials", "scope": "contacts.read contacts.write", "audience": "crm"}
    assert issuer.forms == [asked | {"authorization": f"Basic {login}"}]

    lab.routes["/revoked"] = lambda visit: visit.reply(401)
    assert [gate.curl(f"{API}/revoked", BEARER).status for _ in range(4)] == [401] * 4
    assert last_token(lab) == "access-2-9f3c7e" == issuer.token


def test_a_draft_is_sent_with_a_new_token_and_the_chain_outlives_the_gateway(start, issuer, lab):
    issuer.lifetime, gate = 0.001, start()
    hold = gate.curl(f"{API}/refunds", "-d", "order=1", BEARER).hold
    assert not issuer.forms
    assert gate.curl(API, BEARER).status == 200
    gate.crash()
    gate.start().approve(hold)
    until(lambda: draft(gate, hold)["state"] == "sent")
    assert last_token(lab) == "access-2-9f3c7e"
    assert [form["refresh_token"] for form in issuer.forms] == [SEED, "refresh-1-of-chain"]
    assert issuer.forms[0]["client_secret"] == CLIENT_SECRET

    kept = b"".join(path.read_bytes() for path in gate.folder.rglob("*") if path.is_file())
    assert b"9f3c7e" not in kept and b"of-chain" not in kept and b"51d0" not in kept


def test_a_new_refresh_token_in_the_policy_starts_a_new_chain(start, issuer, tmp_path):
    gate = start()
    gate.curl(API, BEARER)
    issuer.refresh_token = "after-signing-in-again"
    (tmp_path / "seed").write_text(issuer.refresh_token)
    gate.reload()
    assert gate.curl(API, BEARER).status == 200
    assert [form["refresh_token"] for form in issuer.forms] == [SEED, "after-signing-in-again"]


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_one_process_mints_and_all_of_them_mask_and_refuse(database, start, issuer, lab, request, tmp_path):
    url = f"sqlite:///{tmp_path}/db"
    url = request.getfixturevalue("postgres").new_database() if database == "postgres" else url
    shared = {"HOLDGATE_DATABASE_URL": url, "HOLDGATE_STORE_KEY": "k" * 64}
    first, second, bystander = (start(shared) for _ in range(3))
    issuer.may_answer.clear()
    with ThreadPoolExecutor(8) as pool:
        replies = [pool.submit(gate.curl, API, BEARER) for gate in [first, second] * 4]
        until(lambda: issuer.forms)
        time.sleep(0.5)  # for the others to arrive
        issuer.may_answer.set()
    assert [reply.result().status for reply in replies] == [200] * 8 and len(issuer.forms) == 1

    values = [issuer.token, issuer.refresh_token, SEED, CLIENT_SECRET]
    lab.routes["/logs"] = lambda visit: visit.reply(200, " ".join(values).encode())
    assert set(bystander.curl(f"{API}/logs").body) == set(b"* ")
    for value in values:
        assert bystander.curl(OTHER, f"-HX-Note: {value}").outcome == (403, "secret")


def test_a_process_that_dies_while_minting_does_not_block_the_next(start, issuer, lab):
    gate = start(refresh_token=None)
    issuer.may_answer.clear()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(gate.curl, API, BEARER)
        until(lambda: issuer.forms)
        gate.crash()
    issuer.may_answer.set()
    assert gate.start().curl(API, BEARER).status == 200


def test_a_rotated_token_is_kept_though_the_client_left_and_the_gateway_is_stopping(start, issuer):
    issuer.lifetime, gate = 0.001, start()
    issuer.may_answer.clear()
    assert gate.curl(API, BEARER, "-m", "0.5").exit == 28
    until(lambda: issuer.forms)
    os.kill(gate.process.pid, signal.SIGTERM)
    until(lambda: gate.log("stopped"))
    issuer.may_answer.set()
    gate.process.join(30)
    assert gate.start().curl(API, BEARER).status == 200
    assert issuer.forms[-1]["refresh_token"] == "refresh-1-of-chain"


def test_while_the_issuer_is_down_an_approved_draft_waits(start, issuer, lab):
    issuer.down, gate = True, start()
    failed = gate.curl(API, BEARER)
    assert failed.outcome == (502, "secret_unavailable") and "401 (invalid_client)" in failed.message
    hold = gate.curl(f"{API}/refunds", "-d", "order=1", BEARER).hold
    gate.approve(hold)
    again = gate.curl(f"{API}/refunds", "-d", "order=1", BEARER)
    assert again.outcome == (502, "secret_unavailable") and "stays approved" in again.message
    assert "51d0" not in str([failed, again, gate.log()])

    gate.reload()
    issuer.down = False
    assert until(lambda: (it := draft(gate, hold))["state"] == "sent" and it, 60)["note"] is None
    assert gate.curl(f"{API}/refunds", "-d", "order=1", BEARER).status == 200
    assert sum(seen.path == "/refunds" for seen in lab.seen) == 1


def test_a_command_is_run_again_after_its_interval_or_a_reload(gateway, lab, tmp_path):
    (value := tmp_path / "value").write_text("first-value\n")
    command = ["sh", "-c", f"echo hint-in-errors >&2; cat {value}"]
    secret = {"name": "crm", "command": command, "hosts": "api.shop.com", "refresh": "1h"}
    gate = gateway(secrets=[secret])
    until(lambda: gate.curl(f"{OTHER}/?q=first-value").reason == "secret")

    def sent():
        return gate.curl(API, BEARER).status == 200 and last_token(lab)

    assert sent() == "first-value"
    value.write_text("second-value")
    assert sent() == "first-value"
    gate.reload(secrets=[secret | {"refresh": "100ms"}])
    assert sent() == "second-value"
    value.write_text("third-value")
    until(lambda: sent() == "third-value")
    assert gate.curl(f"{OTHER}/?q=first-value").reason == "secret"

    value.unlink()
    failed = until(lambda: (reply := gate.curl(API, BEARER)).status != 200 and reply)
    assert failed.reason == "secret_unavailable" and "sh ended with status 1" in failed.message
    assert "hint-in-errors" not in str([failed, gate.log(), (gate.folder / "stderr").read_text()])


def test_gh_and_git_work_with_an_app_s_token(gateway, documented, lab, tmp_path):
    key, token = rsa.generate_private_key(65537, 2048), "ghs_4242_" + "minted.for-the_app" * 30
    pem = (serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL)
    (tmp_path / "app.pem").write_bytes(key.private_bytes(*pem, serialization.NoEncryption()))

    def mint(visit):
        claims = jwt.decode(visit.headers["Authorization"].split()[1], key.public_key(), ["RS256"])
        assert claims["iss"] == "Iv23liExample" and claims["exp"] <= time.time() + 600
        reply_json(visit, {"token": token, "expires_at": "2999-01-01T00:00:00Z"}, 201)

    lab.private_allowed, lab.routes["/app/installations/4242/access_tokens"] = True, mint
    secret = documented("GitHub")
    secret["github_app"] |= {
        "private_key": {"file": str(tmp_path / "app.pem")},
        "api_url": "https://localhost",
    }
    agent = Agent(gateway(secrets=[secret]), tmp_path)
    assert "minted" not in agent.run("gh", "api", "echo") + agent.run("gh", "api", "echo")
    minting, *calls = lab.seen
    assert [seen.headers["authorization"] for seen in calls] == [f"token {token}"] * 2
    agent.run("gh", "auth", "setup-git")
    lab.routes["github.com"] = lambda visit: visit.reply(
        401, b"", {"WWW-Authenticate": 'Basic realm="GitHub"'}
    )
    agent.fail("git", "ls-remote", "https://github.com/acme/shop")
    login = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    assert lab.seen[-1].headers["authorization"] == f"Basic {login}"
    assert json.loads(minting.body) == {
        "repositories": ["shop"],
        "permissions": {"contents": "write", "pull_requests": "write"},
    }
