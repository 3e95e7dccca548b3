import hashlib
import random
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proxy_addons.decision.judge import Judge
from proxy_addons.formats.diffs import unified
from proxy_addons.model.request import Bytes
from proxy_addons.policy import parse_policy
from proxy_addons.previews import preview_request
from proxy_addons.screens.keys import OwnSecrets
from tests.asking import judge, outcome, push
from tests.forge import PRICES, Forge
from tests.packing import TOKEN, commit, encrypted_zip, entry, name_of, pack, tree, varint, zipped

RULES = """rules:
  - {name: workflows, changes: .github/workflows/, action: hold}
  - {name: scratch, ref: scratch/*, push: [create, fast-forward, force, delete], action: allow}
  - {name: docs, ref: main, changes: [docs/*, README], action: allow}
  - {name: own, repository: github.com/acme/*, ref: agent/*, action: allow}
"""
OPEN = "rules: [{name: all, operation: git.push, action: allow}]"
FILE = "src/shop/prices.py"
RAISED = PRICES.replace("item_200 = 200", "item_200 = 9001")
OTHER_TOKEN = TOKEN[:4] + TOKEN[:3:-1]


@pytest.fixture
def forge(tmp_path):
    return Forge(tmp_path)


@pytest.fixture(params=["filters", "plain", "old"])
def any_forge(request, tmp_path):
    return Forge(tmp_path, request.param)


def shown(forge, request):
    return preview_request(forge.examine(request)[0], judge().leaks.redact)


def verdict_on(forge, request, policy=OPEN):
    return forge.examine(request, judge(policy))[1]


def subjects(commits):
    return [each.message for each in commits]


def test_a_fast_forward_shows_its_commits_and_diff(any_forge):
    forge = any_forge
    forge.commit("Raise one price", {FILE: RAISED, "notes.txt": "first thoughts\n"})
    forge.commit("Tidy", {"README": None, "notes.txt": None, "logo.png": b"\x89PNG" + bytes(50)})
    preview = shown(forge, forge.push())
    assert re.fullmatch(
        r"Fast-forward from \w{12} to \w{12}, 2 commits, 4 files", dict(preview.facts)["main"]
    )
    assert subjects(preview.commits) == ["Tidy", "Raise one price"]
    assert preview.commits[0].author == "Agent <agent@example.com>"
    assert [(file.path, file.remark) for file in preview.files] == [
        ("README", "deleted, -1"),
        ("logo.png", "added, binary, 54 bytes"),
        (FILE, "changed, +1 -1"),
        ("notes.txt", f"added, +1, only as of commit {forge.id('HEAD~')[:12]}"),
    ]
    assert "\n-item_200 = 200\n+item_200 = 9001\n" in preview.files[2].text
    assert preview.warnings == preview.omitted == []


def test_a_file_and_the_folders_round_it_can_all_be_deltas(any_forge):
    forge, folders = any_forge, ("", "src/", "src/shop/")
    forge.commit("Fill", {f"{folder}file{n}": str(n) for folder in folders for n in range(20)})
    forge.publish()
    forge.commit("Raise one price", {FILE: RAISED})
    assert verdict_on(forge, forge.push()).allowed
    assert "+item_200 = 9001" in shown(forge, forge.push()).files[0].text


def test_a_later_commit_may_be_the_first_to_touch_a_folder(any_forge):
    any_forge.commit("First", {"a": "1"})
    any_forge.commit("Second", {"src/b": "2"})
    preview = shown(any_forge, any_forge.push())
    assert [file.path for file in preview.files] == ["a", "src/b"] and not preview.omitted


def test_a_moved_file_shows_only_what_changed_in_it(forge):
    forge.commit("More", {"old/__init__.py": "a = 1\n", "run.bat": "go\r\n"})
    forge.publish()
    moves = {FILE: None, "lib/prices.py": RAISED, "README": None, "docs/index": "A shop.\n"}
    forge.commit("Move", moves | {"old/__init__.py": None, "new/__init__.py": "b = 2\n", "run.bat": "go\n"})
    assert [(file.path, file.remark) for file in shown(forge, forge.push()).files] == [
        ("docs/index", "moved from README"),
        ("lib/prices.py", f"moved from {FILE}, +1 -1"),
        ("new/__init__.py", "moved from old/__init__.py, +1 -1"),
        ("run.bat", "changed, +1 -1, with other line endings"),
    ]


def test_a_repository_of_sha256_objects(tmp_path):
    forge = Forge(tmp_path, object_format="sha256")
    forge.commit("Raise one price", {FILE: RAISED})
    assert "+item_200 = 9001" in shown(forge, forge.push()).files[0].text


def test_a_force_push_names_the_commits_that_are_lost(any_forge):
    forge = any_forge
    forge.commit("Kept", {"a": "1"})
    forge.commit("A colleague's work", {"b": "1"})
    forge.publish()
    forge.git("reset", "--hard", "HEAD~")
    rewound = forge.push()
    forge.commit("Mine", {"c": "1"})
    for request in (rewound, forge.push()):
        preview = shown(forge, request)
        assert preview.warnings == ["Force push: main loses 1 commit."]
        assert subjects(preview.lost) == ["A colleague's work"]
        verdict = verdict_on(forge, request)
        assert (verdict.outcome, verdict.operation.summary) == ("held", "force push to main on acme/app")


def test_a_fast_forward_to_commits_that_the_origin_has_is_no_force_push(any_forge):
    forge = any_forge
    forge.commit("Test on every push", {".github/workflows/ci.yml": "on: push\n"})
    forge.commit("Feature", {"a": "1"})
    forge.publish("HEAD:refs/heads/feature")
    preview = shown(forge, forge.push())
    assert dict(preview.facts)["main"].startswith("Fast-forward")
    assert subjects(preview.commits) == ["Feature", "Test on every push"]
    assert [".github/workflows/ci.yml" in warning for warning in preview.warnings] == [True]
    assert verdict_on(forge, forge.push()).allowed
    assert verdict_on(forge, forge.push(), RULES).rule.name == "workflows"


def test_a_new_branch_is_compared_with_the_other_branches(any_forge):
    forge = any_forge
    forge.commit("From a fork", {".github/workflows/ci.yml": "on: push\n"})
    forge.publish("HEAD:refs/pull/1/head")
    forge.commit("Mine", {"a": "1"})
    assert verdict_on(forge, forge.push("agent/a"), RULES).rule.name == "workflows"
    forge.publish("HEAD~:refs/heads/main")
    assert verdict_on(forge, forge.push("agent/a"), RULES).rule.name == "own"
    assert dict(shown(forge, forge.push("agent/a")).facts)["agent/a"].startswith("New branch")
    assert "adds no commit" in dict(shown(forge, forge.push("copy", "HEAD~")).facts)["copy"]


def test_a_deletion_names_what_no_other_branch_has(any_forge):
    any_forge.commit("Unmerged", {"a": "1"})
    any_forge.publish("HEAD:refs/heads/old")
    preview = shown(any_forge, any_forge.push("old", None))
    assert preview.warnings == ["It deletes old, with 1 commit that no other branch has."]
    assert subjects(preview.lost) == ["Unmerged"]


def test_a_tag_shows_its_message_and_is_never_moved_quietly(forge):
    forge.git("tag", "-am", "First release", "v1")
    preview = shown(forge, forge.push("refs/tags/v1", "v1"))
    assert (subjects(preview.commits), preview.files, preview.warnings) == (["First release"], [], [])
    assert "adds no commit" in dict(preview.facts)["refs/tags/v1"]
    forge.publish("HEAD:refs/tags/v1")
    forge.commit("Later", {"a": "1"})
    assert verdict_on(forge, forge.push("refs/tags/v1")).outcome == "held"


def test_an_origin_that_can_t_be_asked_leaves_what_the_pack_tells(tmp_path):
    forge = Forge(tmp_path, "closed")
    forge.commit("Add a note", {"note": "hello\n"})
    assert verdict_on(forge, forge.push()).allowed
    assert verdict_on(forge, forge.push(), RULES).rule.name == "workflows"
    forge.commit("Raise one price", {FILE: RAISED})
    preview = shown(forge, forge.push())
    assert subjects(preview.commits) == ["Raise one price", "Add a note"]
    assert "The origin could not be asked: it answered 403." in preview.omitted
    assert verdict_on(forge, forge.push()).reason == "unscreened"
    forge.commit("Configure", {FILE: f"{PRICES}key = '{TOKEN}'\n"})
    assert verdict_on(forge, forge.push()).reason == "secret"


@pytest.mark.parametrize(
    ("message", "files", "place"),
    [
        ("Add", {"conf/live.env": f"KEY={TOKEN}"}, "conf/live.env, in commit {}"),
        ("Edit", {FILE: PRICES + TOKEN}, FILE + ", in commit {}"),
        ("Pack", {"dist.zip": zipped({".env": TOKEN})}, "dist.zip/.env, in commit {}"),
        ("Own", {"own": "lab-key-0123456789"}, "own, in commit {}"),
        (f"Use {TOKEN}", {}, "the message of commit {}"),
        ("Name", {TOKEN: "x"}, "the name of a file"),
    ],
)
def test_a_key_in_any_commit_is_refused_by_its_place(forge, message, files, place):
    guilty = forge.commit(message, files)
    forge.commit("Take it out again", dict.fromkeys(files))
    own = Judge(parse_policy(f"version: 1\n{OPEN}"), OwnSecrets({"shop": "lab-key-0123456789"}))
    verdict = forge.examine(forge.push(), own)[1]
    assert (verdict.outcome, verdict.reason) == ("refused", "secret")
    assert f" in {place.format(guilty[:12])}." in verdict.message
    assert TOKEN not in verdict.message and "0123456789" not in verdict.message


def test_a_key_that_the_origin_has_does_not_block_its_file(any_forge):
    forge, fixture = any_forge, f"{PRICES}sample = '{TOKEN}'\n"
    forge.commit("Add a sample", {"test.py": fixture})
    forge.publish()
    forge.commit("Edit", {"test.py": fixture + "more = 1\n"})
    forge.commit("Move", {"test.py": None, "tests/shop.py": fixture + "more = 2\n"})
    assert verdict_on(forge, forge.push()).allowed
    assert TOKEN not in shown(forge, forge.push()).dump().decode()
    forge.commit("Add another", {"tests/shop.py": fixture + OTHER_TOKEN})
    assert verdict_on(forge, forge.push()).reason == "secret"


def test_a_file_that_can_t_be_opened_holds_the_push(forge):
    forge.commit("Add", {"pay.zip": encrypted_zip()})
    assert "pay.zip/payroll.csv, in commit" in verdict_on(forge, forge.push()).message


def crafted(forge, *extra, root=None, parents=None, headers=""):
    data = commit(
        root or forge.id("HEAD^{tree}"), *([forge.id("HEAD")] if parents is None else parents), extra=headers
    )
    return forge.push(source=name_of("commit", data), pack=pack(entry("commit", data), *extra))


def test_objects_that_no_ref_reaches_are_pointed_out_and_screened(forge):
    assert shown(forge, crafted(forge)).warnings == []
    assert (
        "1 object that no pushed ref reaches" in shown(forge, crafted(forge, entry("blob", b"x"))).warnings[0]
    )
    assert verdict_on(forge, crafted(forge, entry("blob", TOKEN.encode()))).reason == "secret"


def test_a_parent_that_git_would_ignore_makes_no_fast_forward(forge):
    request = crafted(forge, parents=[], headers=f"parent {forge.id('HEAD')}\n")
    assert verdict_on(forge, request).operation.summary.startswith("force push")


def repeating_trees():
    entries, mode, name = [entry("blob", b"")], "100644", name_of("blob", b"")
    for _ in range(10):
        data = tree(*((mode, f"d{n}", name) for n in range(10)))
        entries, mode, name = [*entries, entry("tree", data)], "40000", name_of("tree", data)
    return entries, name


def test_bombs_are_refused(forge):
    base = bytes(1 << 16)
    copies = entry(None, varint(len(base)) + varint(1 << 32) + b"\x80" * (1 << 16), name_of("blob", base))
    trees, root = repeating_trees()
    for request in (
        crafted(forge, entry("blob", b"x", size=1 << 40)),
        crafted(forge, entry("blob", base), copies),
        crafted(forge, *trees, root=root),
        forge.push(source="2" * 40, pack=b"PACK\0\0\0\2\xff\xff\xff\xff"),
    ):
        verdict = verdict_on(forge, request)
        assert (verdict.outcome, verdict.reason) == ("refused", "too_large"), verdict.message


def test_a_damaged_pack_is_never_passed_as_clean(tmp_path):
    forge, chance = Forge(tmp_path, "closed"), random.Random(1)
    forge.commit("One", {"a": PRICES})
    forge.commit("Two", {"a": RAISED})
    good = forge.git("pack-objects", "--revs", "--delta-base-offset", "--stdout", stdin=b"HEAD\n")
    request = forge.push("new", forge.id("HEAD"), good)
    assert verdict_on(forge, request).allowed
    head = request.body.data.removesuffix(good)
    for _ in range(200):
        data = bytearray(good[:-20])
        data[chance.randrange(8, len(data))] ^= 1 << chance.randrange(8)
        data += hashlib.sha1(data).digest()
        verdict = verdict_on(forge, replace(request, body=Bytes(head + data)))
        if verdict.allowed:  # the bit was padding, or turned one kind of object into another
            forge.git("index-pack", "--stdin", stdin=data)
        else:
            assert verdict.reason in ("unscreened", "too_large")
    assert verdict_on(forge, forge.push("new", forge.id("HEAD"), good + b"more")).reason == "unscreened"


def test_a_large_file_is_screened_in_pieces(forge):
    forge.commit("Add", {"big.bin": random.Random(1).randbytes(6 << 20) + f" {TOKEN} ".encode()})
    assert "big.bin" in verdict_on(forge, forge.push()).message


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        (push("agent/a", kind="create"), "allowed"),
        (push("agent/a", kind="force"), "held"),
        (push("agent/a", kind="delete"), "held"),
        (push("agent/a", to="github.com/other/app.git"), "held"),
        (push("agent/a", changes=["a", ".github/workflows/ci.yml"]), "held"),
        (push("agent/a", changes=[".GitHub/Workflows/ci.yml"]), "held"),
        (push("agent/a", changes=None), "held"),
        (push("scratch/a", kind="force"), "allowed"),
        (push("scratch/a", kind="delete"), "allowed"),
        (push("main", changes=["docs/a.md", "README"]), "allowed"),
        (push("main", changes=["docs/a.md", "app.py"]), "held"),
    ],
)
def test_rules_match_the_kind_of_push_and_its_paths(request_, expected):
    assert outcome(request_, RULES) == expected


@settings(max_examples=300)
@given(*[st.text("abcd\n", max_size=80)] * 2)
def test_a_diff_turns_the_old_text_into_the_new(before, after):
    old, new, used = before.splitlines(keepends=True), [], 0
    patch = "".join(f"{line}\n" for line in unified(before, after))
    for start, count, body in re.findall(r"@@ -(\d+),(\d+) .*\n([^@]*)", patch):
        start = int(start) - (count != "0")
        new += old[used:start]
        lines = re.findall(r"([-+ ])(.*\n)(\\.*\n)?", body)
        sides = [[text[:-1] if cut else text for sign, text, cut in lines if sign != it] for it in "+-"]
        used = start + int(count)
        assert sides[0] == old[start:used]
        new += sides[1]
    assert "".join(new + old[used:]) == after
