import re
import subprocess
import sys

import httpx

from tests.lab.gateway import HOLDGATE
from tests.recipes import PROJECT


def test_the_examples_scorecard_is_right():
    done = subprocess.run(
        [sys.executable, PROJECT / "examples/support_shop.py"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"refunds made after one approval +- +1\n", done.stdout)


def test_the_demo_carries_out_what_a_newcomer_approves():
    with subprocess.Popen([HOLDGATE, "demo"], stdout=subprocess.PIPE, text=True) as demo:
        try:
            link = next(line for line in demo.stdout if "Open http" in line).split()[-1]
            token = demo.stdout.readline().split()[-1]
            with httpx.Client(base_url=httpx.URL(link).join("/"), follow_redirects=True) as console:
                console.headers["Holdgate-Key"] = re.search(r'data-key="(\w+)"', console.get(link).text)[1]
                assert "refund_order from shop-assistant, 975.00 in all" in console.get("/").text
                console.headers["Authorization"] = f"Bearer {token}"
                drafts = console.get("/api/holds").json()["items"]
                refund = next(draft for draft in drafts if draft["operation"] == "refund_order")
                console.post(f"/api/holds/{refund['id']}/approve", json={}).raise_for_status()
                assert "Refunded" in next(line for line in demo.stdout if line.startswith("Shop:"))
                push = next(draft for draft in drafts if draft["operation"] == "git.push")
                preview = console.get(f"/api/holds/{push['id']}").json()["request"]
                assert "+FREE_FROM = 30" in preview["files"][1]["text"] and not preview["omitted"]
                console.post(f"/api/holds/{push['id']}/approve", json={}).raise_for_status()
            assert demo.stdout.readline() == f"Forge:  main is now at {preview['commits'][0]['id'][:12]}.\n"
        finally:
            demo.terminate()
    assert demo.returncode == 0
