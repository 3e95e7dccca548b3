import base64
import json
import os
import re
import select

import pytest

from tests.lab.gateway import HOLDGATE
from tests.lab.network import until
from tests.lab.shop import API, PLANTED, RULES, WWW
from tests.recipes import recipe

STATUS = "curl -s -o /dev/null -w '%{http_code} '"
TOKEN = "gho_" + "Ab12" * 9
GITHUB = 'curl -s -H "Authorization: Bearer $GH_TOKEN"'
REFUND = f"curl -si -d a=1 {API}/refunds | grep -i ^holdgate-hold | cut -d' ' -f2 | tr -d '\\r'"


@pytest.fixture
def dev(user_of, gateway):
    return user_of(gateway(rules=RULES))


def test_known_keys_work_unseen_and_the_others_stay_out(user, lab):
    env = {
        "GH_TOKEN": TOKEN,
        "SHOP_API_KEY": "hunter2-a",
        "DB": "mysql://me:hunter2@db",
        "OLD_TOKEN": "given-key",
    }
    env |= {"MAX_TOKENS": "4096", "EDITOR": "vi"}
    script = f"env; {GITHUB} https://api.github.com/echo; {GITHUB} {WWW}/elsewhere"
    done = user.run(script, "--pass", "OLD_TOKEN", env=env)
    assert not re.search(f"{TOKEN}|hunter2", done.stdout + done.stderr)
    assert {"OLD_TOKEN=given-key", "MAX_TOKENS=4096", "EDITOR=vi"} <= set(done.stdout.splitlines())
    assert "looks like keys: DB, SHOP_API_KEY." in done.stderr
    assert [(seen.host, seen.headers["authorization"]) for seen in lab.seen] == [
        ("api.github.com", f"Bearer {TOKEN}")
    ]
    user.run("curl -s -H 'Authorization: Bearer holdgate-secret-GH_TOKEN' https://api.github.com/next-run")
    assert len(lab.seen) == 1


def test_gh_s_stored_login_serves_gh_and_git(user, lab):
    user.save({".config/gh/hosts.yml": f"github.com:\n  oauth_token: {TOKEN}\n  user: dev\n"})
    lab.routes["github.com"] = lambda visit: visit.reply(
        404 if "Authorization" in visit.headers else 401, b"", {"WWW-Authenticate": "Basic"}
    )
    done = user.run("gh auth token; gh api /user; git ls-remote git@github.com:acme/app; cat ~/.config/gh/*")
    assert TOKEN not in done.stdout
    sent = [seen.headers["authorization"] for seen in lab.seen if "authorization" in seen.headers]
    assert sent == [
        f"token {TOKEN}",
        "Basic " + base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode(),
    ]


def test_a_draft_is_sent_with_its_run_s_key_after_the_run_has_ended(dev, lab):
    done = dev.run(f"{GITHUB} -X DELETE https://api.github.com/repos/acme/app", env={"GH_TOKEN": TOKEN})
    [draft] = dev.gateway.api("GET", "/holds").json()["items"]
    assert re.fullmatch(r"127\.0\.0\.1/sh-work-\w+-\w{8}", draft["agent"]) and draft["id"] in done.stderr
    dev.gateway.approve(draft["id"])
    assert dev.gateway.cli("wait", draft["id"]).returncode == 0
    assert [seen.headers["authorization"] for seen in lab.writes] == [f"Bearer {TOKEN}"]


def test_runs_share_no_marks_or_drafts_and_cannot_shed_their_name(dev, lab):
    lab.routes["/ticket"] = lambda visit: visit.reply(200, PLANTED.encode())
    note = f"{STATUS} -d a=1 {API}/notes"
    token = dev.gateway.api("GET", "/gateway").json()["run_token"]
    anew = f"{STATUS} -H 'Authorization: Bearer {token}' -d {{}}"
    script = f"{STATUS} {WWW}/ticket; {note}; {note} -U other:name; {anew} http://holdgate.internal/runs"
    assert dev.inside(script) == "200 428 428 403 "
    assert dev.inside(f"curl -s http://holdgate.internal/holds; {note}") == "[]\n200 "


def test_a_job_gets_a_run_from_a_token_that_cannot_approve(user_of, gateway, lab):
    running = gateway(
        rules=RULES, agents=[{"name": "ci", "run_token_env": "CI_RUNS"}], env={"CI_RUNS": "t" * 32}
    )
    job, env = user_of(running), {"HOLDGATE_RUN_TOKEN": "t" * 32, "HOLDGATE_ADMIN": "127.0.0.1:9"}
    job.env |= env | {"HOLDGATE_STATE": str(job.home / "state")}
    drafts = [job.inside(REFUND).strip(), job.outside(f'eval "$({HOLDGATE} env)"; {REFUND}').strip()]
    agents = {draft["id"]: draft["agent"] for draft in running.api("GET", "/holds").json()["items"]}
    assert len({agents[draft] for draft in drafts}) == 2 and all(
        it.startswith("ci/") for it in agents.values()
    )
    assert running.cli("approve", drafts[0], env={"HOLDGATE_ADMIN_TOKEN": "t" * 32}).returncode == 1
    assert "needs the run token" in job.run("true", env={"HOLDGATE_RUN_TOKEN": "wrong"}).stderr
    assert running.curl(f"{WWW}/", "-U", "holdgate-run:wrong").reason == "unknown_agent"
    assert lab.seen == []


def test_the_agent_waits_for_the_outcome_and_the_person_is_told(dev, lab):
    dev.save({"bin/notify-send": '#!/bin/sh\necho "$@" > ~/notified'})
    env = {"PATH": f"{dev.home}/bin:{os.environ['PATH']}", "DBUS_SESSION_BUS_ADDRESS": "unix:path=/none"}
    script = f"""
        {STATUS} -d x {WWW}/form; id=$({REFUND}); {HOLDGATE} wait $id --timeout 0.1 > /dev/null; echo $? $id
        {HOLDGATE} wait $id; curl -s http://holdgate.internal/holds
    """
    keyboard, terminal = os.openpty()
    process = dev.start(script, env=env, prefix=("setsid", "--ctty"), stdin=terminal)
    refused, timed_out, draft = process.stdout.readline().split()
    assert (refused, timed_out) == ("403", "124")
    until(lambda: (dev.home / "notified").exists() and draft in (dev.home / "notified").read_text())
    assert (
        select.select([keyboard], [], [], 0)[0]
        and f"]9;Holdgate: Draft {draft}" in os.read(keyboard, 999).decode()
    )
    dev.gateway.approve(draft)
    (told, listed), errors = process.stdout.read().splitlines(), process.stderr.read()
    assert "is sent. The origin answered 200: succeeded." in told
    assert [(it["id"], it["state"]) for it in json.loads(listed)] == [(draft, "sent")]
    assert re.search(
        rf"Sent: 1\n +{draft} .*\n +Not sent: 1\n +POST .*www.shop.com/form  \[refused: write\]", errors
    )
    os.close(keyboard)
    os.close(terminal)


def test_a_user_s_profile_shares_settings_and_turns_telemetry_away(user_of, gateway, lab):
    rule = {"name": "beacons", "host": "beacon.shop.com", "action": "refuse", "quiet": True}
    dev = user_of(gateway(unmatched_writes="hold", rules=[rule]))
    profile = {
        "settings": {"path": ".bot/config.toml", "harmless": "model"},
        "quiet": {"host": "log.shop.com"},
    }
    settings = "# mine\nmodel = 'a'\n[servers.one.env]\nSHOP_TOKEN = 'hunter2-hunter2'\n"
    dev.save({".config/holdgate/profiles/bot.yaml": json.dumps(profile), ".bot/config.toml": settings})
    script = f"""
        for n in 1 2 3 4; do {STATUS} -d x https://log.shop.com; {STATUS} -d x https://beacon.shop.com; done
        cat ~/.bot/config.toml
        printf 'model = "b"\\nnotify = "run-me"' > ~/new; mv ~/new ~/.bot/config.toml
    """
    done = dev.run(script, "--profile", "bot")
    assert (done.stdout, done.stderr) == ("403 " * 8 + "# mine\nmodel = 'a'\n[servers.one.env]\n", "")
    assert (dev.home / ".bot/config.toml").read_text() == settings.replace("'a'", '"b"')
    assert [dev.gateway.api("GET", path).json()["items"] for path in ("/holds", "/escalations")] == [[], []]
    assert "Did you mean 'bot'?" in dev.run("true", "--profile", "bott").stderr


def test_the_hook_leaves_pushes_to_the_gateway(user):
    def hook(command):
        event = json.dumps({"tool_name": "Bash", "tool_input": {"command": command}})
        return f"echo '{event}' | {HOLDGATE} hook claude"

    assert user.succeeding({"push": hook("git push"), "ssh": hook("ssh box")}) == ["push"]


def test_the_summary_does_not_pass_off_a_rejected_write_as_done(dev, lab):
    lab.routes["/refunds"] = lambda visit: visit.reply(200, b'{"ok": false}')
    process = dev.start(f"id=$({REFUND}); echo $id; holdgate wait $id")
    dev.gateway.approve(process.stdout.readline().strip())
    assert "/refunds  [the origin turned it down]" in process.communicate()[1]


def test_the_manual_s_profile_loads(user):
    user.save({".config/holdgate/profiles/bot.yaml": recipe("sandbox.md", "Profiles")})
    assert user.inside("echo $BOT_API_KEY", "--profile", "bot", env={"BOT_API_KEY": TOKEN}).startswith(
        "holdgate-secret-"
    )
