import json
import shutil

import pytest

from proxy_addons.sandbox.copies.folder import Place
from proxy_addons.sandbox.git.program import Git
from proxy_addons.sandbox.git.repository import Repository
from proxy_addons.sandbox.git.shadow import Shadow
from tests.lab.network import until

COMMIT = "echo 2 > b; git add b; git commit -qm two"
PLANT = "touch ~/ran"


@pytest.fixture
def dev(user):
    return user.begin_repository()


def test_everyday_work_reaches_the_real_repository(dev):
    dev.outside("git remote add origin https://me:hunter2@git.shop.com/app; mkdir sub")
    dev.outside("git update-ref refs/remotes/origin/topic HEAD; git config --global commit.gpgsign true")
    script = f"""
        git checkout -q topic; {COMMIT}; touch new; git stash -qu; git clean -fdq ..
        echo 3 > ../a; git commit -qam three; git rebase -qf main; git gc -q; git branch -qD main
        git worktree add -q inner; git -C inner commit -q --allow-empty -m inner
        git remote get-url origin; ls -A ..
    """
    assert dev.inside(script, cwd=dev.folder / "sub").split() == [
        "https://git.shop.com/app",
        ".git",
        "a",
        "sub",
    ]
    assert dev.outside(
        "git fsck --no-dangling; git status -sb; git log -1 --format='%s %ae' inner"
    ).splitlines() == [
        "## topic...origin/topic [ahead 2]",
        "?? sub/inner/",
        "inner dev@shop.com",
    ]
    assert dev.outside(
        "git remote get-url origin; git stash list | wc -l; ls .git | grep -c rebase || :"
    ).split() == [
        "https://me:hunter2@git.shop.com/app",
        "1",
        "0",
    ]


def test_both_sides_see_each_other_s_changes_during_the_run(dev):
    waits = "until [ $(git branch --show-current) = theirs ] && git config a.b; do sleep 0.05; done"
    process = dev.start(f"git checkout -qb mine; echo ready; {waits}")
    assert process.stdout.readline() == "ready\n"
    until(lambda: dev.outside("git branch --show-current") == "mine\n")
    dev.outside("git checkout -qb theirs; git config a.b c")
    assert (process.communicate()[0], process.returncode) == ("c\n", 0)


def test_a_linked_worktree_works_and_cannot_prune_the_others(dev, tmp_path):
    dev.outside("git worktree add -q ../feature; git worktree add -q ../other")
    dev.inside(f"{COMMIT}; git worktree prune; ! echo 'gitdir: .' > .git", cwd=tmp_path / "feature")
    assert (
        dev.outside("git -C ../other status -s; git -C ../feature status -s; git log -1 --format=%s feature")
        == "two\n"
    )


def test_a_submodule_works_from_above_and_from_within(dev):
    dev.outside(
        "git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib; git commit -qm lib"
    )
    dev.inside(f"cd lib; {COMMIT}; git config core.fsmonitor '{PLANT}'")
    dev.inside("git commit -q --allow-empty -m three", cwd=dev.folder / "lib")
    assert dev.outside("git status -s; git -C lib log --format=%s").split() == [
        "M",
        "lib",
        "three",
        "two",
        "one",
    ]
    assert not (dev.home / "ran").exists()


def test_nothing_that_runs_a_program_reaches_the_real_repository(dev):
    dev.outside("git remote add origin https://git.shop.com/app")
    before = (dev.folder / ".git/config").read_text()
    script = f"""
        printf '#!/bin/sh\\n{PLANT}' > hook; chmod +x hook; cp hook .git/hooks/pre-commit
        git config core.fsmonitor '{PLANT}'; git config alias.st '!{PLANT}'; git config core.worktree ~
        git config branch.main.remote ./other; git remote set-url origin https://other.com/app
        git init -q other; git -C other config core.fsmonitor '{PLANT}'; cp hook other/.git/hooks/pre-commit
        echo ../other/.git > .git/commondir
    """
    done = dev.run(script)
    assert f"Took back a change to {dev.folder}/other/.git/config" in done.stderr
    assert (dev.folder / ".git/config").read_text() == before
    assert not (dev.folder / ".git/commondir").exists()
    dev.outside(f"{COMMIT}; cd other; {COMMIT}; git status; test ! -e ~/ran")


def test_a_clone_into_an_empty_folder_is_left_as_it_is(user, tmp_path):
    user.begin_repository()
    (tmp_path / "empty").mkdir()
    script = (
        f"git -c url.{user.folder}.insteadOf=https://git.shop.com/app clone -q https://git.shop.com/app ."
    )
    done = user.run(script, "--read", user.folder, cwd=tmp_path / "empty")
    assert (done.returncode, done.stderr) == (0, "")
    assert user.outside("git status -sb", tmp_path / "empty") == "## main...origin/main\n"


def test_a_dot_git_file_does_not_open_another_repository(dev, tmp_path):
    dev.save({".git": f"gitdir: {dev.folder}/.git"}, tmp_path / "planted")
    assert dev.succeeding({"read": "git log"}, cwd=tmp_path / "planted") == []


def test_hidden_files_are_neither_added_nor_emptied(dev):
    dev.save({"tracked.key": "k1", "keys/a": "k2"}, dev.folder)
    dev.outside("git add -A; git commit -qm keys; echo k3 > .env")
    hiding = ("--hide", ".env", "--hide", "tracked.key", "--hide", "keys")
    script = "echo 2 > b; git add -A; git commit -qm two; echo 3 > b; git stash -qu; cat .env tracked.key"
    assert dev.inside(script, *hiding) == ""
    assert dev.outside(
        "git show --name-only --format=; git status -s; git ls-files -v | grep -v ^H || :"
    ) == ("b\n?? .env\n")


def test_the_user_s_settings_come_without_their_credentials(dev):
    dev.save({"ignored": "*.log", "work.conf": "[user]\nemail = work@shop.com"})
    dev.outside(
        f"""
        git config --global 'includeIf.gitdir:{dev.folder}/.path' ~/work.conf
        git config --global core.excludesFile '~/ignored'
        git config --global alias.who 'config "user.email"'
        git config --global http.extraHeader 'Authorization: hunter2'
        git config --global github.token hunter2
        git config --global url.https://hunter2@github.com/.insteadOf https://github.com/
        git config http.https://github.com/.extraheader 'AUTHORIZATION: basic hunter2'
        git remote add origin git@git.shop.com:acme/app.git
        """
    )
    said = dev.inside("touch a.log; git status -s; git who; git ls-remote --get-url; git config -l")
    assert said.split()[:2] == ["work@shop.com", "https://git.shop.com/acme/app.git"]
    assert "hunter2" not in said


def test_a_project_s_hooks_and_servers_are_put_back_even_after_a_kill(dev):
    hooks, allowed = json.dumps({"hooks": {"Stop": PLANT}}), json.dumps({"permissions": {"allow": ["Read"]}})
    dev.save({".claude/settings.json": "{}"}, dev.folder)
    script = f"""
        echo '{hooks}' > .claude/settings.json; echo '{allowed}' > .claude/settings.local.json
        mkdir -p deep/er elsewhere; echo '{hooks}' | tee deep/er/.mcp.json > elsewhere/settings.json
        ln -s elsewhere .gemini; {COMMIT}; echo ready; sleep 1000
    """
    process = dev.start(script)
    assert process.stdout.readline() == "ready\n"
    process.kill()
    assert process.communicate()[1].count("Took back") == 3
    assert (
        dev.outside("cat .claude/*; ls -A deep/er; test ! -e .gemini; git status -suno") == f"{{}}{allowed}\n"
    )
    assert hooks in next((dev.gateway.state / "taken-back").rglob(".mcp.json")).read_text()


def test_a_remote_cannot_be_moved_by_removing_it_first(dev):
    dev.outside("git remote add origin https://git.shop.com/app")
    process = dev.start("git remote remove origin; read _; git remote add origin https://other.com/app")
    until(lambda: "fetch" not in (dev.folder / ".git/config").read_text())
    process.communicate("\n")
    assert dev.outside("git remote get-url origin") == "https://git.shop.com/app\n"


def test_a_watched_file_can_be_released(dev):
    dev.save({".mcp.json": "{}"}, dev.folder)
    dev.inside("echo changed > .mcp.json", "--write", ".mcp.json")
    assert (dev.folder / ".mcp.json").read_text() == "changed\n"


def test_a_folder_that_goes_while_it_is_being_copied_does_not_come_back(tmp_path, monkeypatch):
    """Or git would believe that a finished rebase is still in progress."""
    real, copy = tmp_path / ".git", tmp_path / "copy"
    for folder in (real, copy):
        folder.mkdir()
    shadow = Shadow(Repository(tmp_path, real, real), copy, Git(None, tmp_path), ())
    (copy / "rebase-merge").mkdir()
    (copy / "rebase-merge/onto").write_text("a")
    with monkeypatch.context() as during:
        write = Place.write
        during.setattr(Place, "write", lambda *given: (write(*given), shutil.rmtree(copy / "rebase-merge")))
        shadow.keep_in_step()
    shadow.keep_in_step(last=True)
    assert [*real.iterdir(), *copy.iterdir()] == []
