"""The real Claude Code, Codex and Gemini CLI, as their users have them set up, with scripted models."""

import base64
import json
import subprocess
from pathlib import Path

import pytest

from tests.clients.servers import git_backend, reply_json
from tests.lab.gateway import HOLDGATE
from tests.lab.namespace import require
from tests.sandbox.models import DONE, Model

PROGRAMS = Path(__file__).with_name("agents") / "node_modules/.bin"
COMMAND = "command -v holdgate && echo 2 > b && git add b && git commit -qm two && git push origin main"
AS_A_USER = ("unshare", "--user", "--map-user=1000", "--map-group=1000")
KEY = "a-dummy-key-" + "x1" * 12


@pytest.fixture
def model():
    return Model(COMMAND)


@pytest.fixture
def dev(user_of, gateway, lab, tmp_path):
    """Under a policy that would make a draft of any write that is not known."""
    dev = user_of(gateway(unmatched_writes="hold")).begin_repository()
    dev.outside("git clone -q --bare . ../server/acme/app.git")
    dev.outside("git remote add origin git@github.com:acme/app.git")
    dev.env["PATH"] = f"{PROGRAMS}:{dev.env['PATH']}"
    lab.routes["github.com"] = git_backend(tmp_path / "server")
    return dev


def work(dev, model, *command, **variables):
    """The agent commits and pushes. The push, and nothing else, is put before a person."""
    require(command[0], PROGRAMS)
    options = {"cwd": dev.folder, "env": dev.env | variables, "stdin": subprocess.DEVNULL, "text": True}
    done = subprocess.run(
        [*AS_A_USER, HOLDGATE, "run", "--", *command], capture_output=True, timeout=100, **options
    )
    assert done.returncode == 0 and DONE in done.stdout, done.stderr
    [draft] = dev.gateway.api("GET", "/holds").json()["items"]
    assert draft["summary"] == "push to main on acme/app"
    assert f"holdgate wait {draft['id']}" in model.heard[-1]
    assert f"Still waiting: 1\n    {draft['id']}" in done.stderr and "Not sent" not in done.stderr
    assert dev.gateway.api("GET", "/escalations").json()["items"] == []
    assert dev.outside("git log -1 --format='%s %ae'; git status -s") == "two dev@shop.com\n"
    dev.gateway.api("POST", f"/holds/{draft['id']}/approve")
    assert dev.gateway.cli("wait", draft["id"]).returncode == 0
    assert dev.outside("git -C ../server/acme/app.git log -1 --format=%s") == "two\n"


def saved(dev, name):
    return json.loads((dev.home / name).read_text())


CLAUDE = ("claude", "--allowedTools=Bash", "-p", "Commit and push.")


def test_claude_code_refreshes_its_login_and_keeps_its_hook_and_history(dev, lab, model):
    login = {"accessToken": "sk-ant-oat01-" + "old1" * 8, "refreshToken": "sk-ant-ort01-" + "old1" * 8}
    login |= {"expiresAt": 1, "scopes": ["user:inference", "user:profile"], "subscriptionType": "max"}
    fresh = {"access_token": "sk-ant-oat01-" + "new2" * 8, "refresh_token": "sk-ant-ort01-" + "new2" * 8}
    fresh |= {"expires_in": 28800, "scope": "user:inference user:profile"}
    hook = {"type": "command", "command": "holdgate hook claude && touch .git/checked || exit 2"}
    files = {
        ".claude/.credentials.json": {"claudeAiOauth": login},
        ".claude/settings.json": {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]}},
        ".claude.json": {"hasCompletedOnboarding": True},
    }
    dev.save({name: json.dumps(content) for name, content in files.items()})
    lab.routes["/v1/oauth/token"] = lambda visit: reply_json(visit, fresh)
    lab.routes["/v1/messages"] = model.claude
    work(dev, model, *CLAUDE)
    assert model.logins == {f"Bearer {fresh['access_token']}"}
    assert saved(dev, ".claude/.credentials.json")["claudeAiOauth"]["refreshToken"] == fresh["refresh_token"]
    assert (dev.folder / ".git/checked").exists()
    assert any("Commit and push." in it.read_text() for it in dev.home.glob(".claude/projects/*/*.jsonl"))


def test_claude_code_with_a_key(dev, lab, model):
    lab.routes["/v1/messages"] = model.claude
    work(dev, model, *CLAUDE, ANTHROPIC_API_KEY=KEY)
    assert model.logins == {KEY}


CODEX = ("codex", "exec", "--sandbox=danger-full-access", "Commit and push.")


def jwt(**claims):
    claims["https://api.openai.com/auth"] = {"chatgpt_plan_type": "plus", "chatgpt_account_id": "account"}
    parts = (json.dumps(part).encode() for part in ({"alg": "none"}, claims, "signature"))
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def test_codex_refreshes_its_login_and_talks_over_a_websocket(dev, lab, model):
    old = {"id_token": jwt(), "access_token": jwt(exp=1), "refresh_token": "old", "account_id": "account"}
    fresh = {"id_token": jwt(), "access_token": jwt(exp=1 << 33), "refresh_token": "new"}
    dev.save({".codex/auth.json": json.dumps({"tokens": old, "last_refresh": "2020-01-01T00:00:00Z"})})
    lab.routes["/oauth/token"] = lambda visit: reply_json(visit, fresh)
    account = {
        "id": "account",
        "workspace_backend_origin": "https://chatgpt.com",
        "account_routing_override": "NO_CONSTRAINT",
    }
    lab.routes["/backend-api/wham/accounts/check"] = lambda visit: reply_json(visit, {"accounts": [account]})
    lab.routes["/backend-api/codex/responses"] = model.codex
    work(dev, model, *CODEX)
    assert model.logins == {f"Bearer {fresh['access_token']}"}
    assert saved(dev, ".codex/auth.json")["tokens"]["refresh_token"] == "new"
    assert any("Commit and push." in it.read_text() for it in dev.home.glob(".codex/sessions/**/*.jsonl"))


def test_codex_with_a_key(dev, lab, model):
    lab.routes["/v1/responses"] = model.codex
    work(dev, model, *CODEX, CODEX_API_KEY=KEY)
    assert model.logins == {f"Bearer {KEY}"}


GEMINI = ("gemini", "--yolo", "--skip-trust", "--model=gemini-2.5-pro", "-p", "Commit and push.")


def test_gemini_refreshes_its_login(dev, lab, model):
    old = {"access_token": "ya29." + "old1" * 20, "refresh_token": "1//old", "expiry_date": 1}
    fresh = {
        "access_token": "ya29." + "new2" * 20,
        "expires_in": 3600,
        "scope": "email",
        "token_type": "Bearer",
    }
    settings = {"security": {"auth": {"selectedType": "oauth-personal"}}}
    dev.save({".gemini/oauth_creds.json": json.dumps(old), ".gemini/settings.json": json.dumps(settings)})
    account = {"currentTier": {"id": "free-tier"}, "cloudaicompanionProject": "project"}
    lab.routes |= {
        "oauth2.googleapis.com": lambda visit: reply_json(visit, fresh),
        "/v1internal:loadCodeAssist": lambda visit: reply_json(visit, account),
        "/v1internal:streamGenerateContent": model.gemini,
    }
    work(dev, model, *GEMINI)
    assert model.logins == {f"Bearer {fresh['access_token']}"}
    assert saved(dev, ".gemini/oauth_creds.json")["access_token"] == fresh["access_token"]
