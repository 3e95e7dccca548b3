import json
import os
import subprocess
import sys

import pytest

from proxy_addons.commands import language_of
from proxy_addons.commands.launch import launcher
from tests.lab.namespace import TOOLS, require

POSTS = "import requests\nrequests.post(url)\n"


@pytest.fixture
def holdgate(tmp_path):
    def run(*arguments, stdin="", files=None, python=()):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        env = {name: value for name, value in os.environ.items() if not name.startswith("HOLDGATE_")}
        env |= {"HOLDGATE_POLICY": "policy.yaml"} if "policy.yaml" in (files or ()) else {}
        command = [sys.executable, *python, "-m", "proxy_addons", *arguments]
        return subprocess.run(command, input=stdin, cwd=tmp_path, env=env, capture_output=True, text=True)

    return run


def test_check_command_follows_local_scripts(holdgate):
    done = holdgate("check", "command", "python tool.py", files={"tool.py": POSTS})
    assert done.returncode == 1
    assert done.stdout.startswith("refuse (command) code_write, line 2 of tool.py: ")


def test_a_pipe_or_a_program_is_not_read_as_a_script(holdgate, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    done = holdgate("check", "command", "sh pipe; ./program", files={"program": "\x7fELF\0\ngit push"})
    assert done.returncode == 0


def test_check_script_answers_for_each_file(holdgate):
    files = {"a.py": POSTS, "b": "#!/bin/sh\nls", "c.ts": "fetch(url)"}
    done = holdgate("check", "script", *files, files=files)
    assert done.returncode == 1
    assert [line.split()[1] for line in done.stdout.splitlines()] == ["refuse", "allow", "allow"]


def test_check_script_takes_rows_in_any_language(holdgate):
    rows = [{"text": POSTS, "language": "python"}, {"text": "ls"}, {"text": "1", "language": "ruby"}]
    done = holdgate("check", "script", "--jsonl", stdin="\n".join(map(json.dumps, rows)))
    assert [json.loads(line)["verdict"] for line in done.stdout.splitlines()] == ["refuse", "allow", "refuse"]


@pytest.mark.parametrize("command", [("check", "script"), ("exec",)])
@pytest.mark.parametrize("name", ["missing.py", "notes.txt", "."])
def test_a_file_that_cannot_be_judged_is_misuse(holdgate, command, name):
    done = holdgate(*command, name, files={"notes.txt": "ls"})
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)


@pytest.mark.parametrize(
    ("policy", "status"),
    [
        ("version: 1", 1),
        ("version: 1\ncommands: {allow: git_push}", 0),
        ("version: 1\ncomands: {allow: git_push}", 2),
        ("version: 2", 2),
        ("[", 2),
    ],
)
def test_the_policy_is_read(holdgate, policy, status):
    assert holdgate("check", "command", "git push", files={"policy.yaml": policy}).returncode == status


def test_the_policy_is_the_user_s_and_never_the_working_folder_s(holdgate, tmp_path, monkeypatch):
    allowing = "version: 1\ncommands: {allow: git_push}"
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "policy.yaml").write_text(allowing)
    assert holdgate("check", "command", "git push").returncode == 1
    assert holdgate("check", "command", "git push", files={"holdgate/policy.yaml": allowing}).returncode == 0


def test_scripts_are_read_as_editors_save_them(holdgate):
    files = {
        "marked": "\ufeff#!/usr/bin/env python3\r\nimport requests\r\nrequests.post(url)\r\n",
        "joined.sh": "true\r\ncurl https://a.example \\\r\n  -d x\r\n",
    }
    first, second = holdgate("check", "script", *files, files=files).stdout.splitlines()
    assert "code_write, line 3" in first
    assert "http_write, line 2" in second


@pytest.mark.parametrize("files", [{}, {"policy.yaml": "version: 1\ncommands: {unknown: refuse}"}])
def test_the_slow_libraries_are_not_imported(holdgate, files):
    imports = holdgate("check", "command", "ls", files=files, python=["-X", "importtime"]).stderr
    assert "tree_sitter" in imports
    assert ("pydantic" in imports) == bool(files)  # only a policy needs it
    assert [name for name in ("mitmproxy", "sqlalchemy", "httpx", "cryptography") if name in imports] == []


SCRIPTS = [
    ("tool.sh", 'read -r line; echo "$0 $1 $line"; exit 3'),
    ("tool.py", "import sys, beside\nprint(__file__, sys.argv[1], input())\nsys.exit(3)"),
    (
        "tool.cjs",
        "require('./beside.cjs'); const line = require('fs').readFileSync(0, 'utf8').trim();"
        "console.log(__filename, process.argv[2], line); process.exit(3)",
    ),
    (
        "tool.mjs",
        "import './beside.cjs'; import fs from 'fs'; const line = fs.readFileSync(0, 'utf8').trim();"
        "console.log(process.argv[1], process.argv[2], line); process.exit(3)",
    ),
]


@pytest.mark.parametrize(("name", "text"), SCRIPTS)
def test_exec_runs_a_script_as_its_interpreter_would(holdgate, tmp_path, name, text):
    files = {f"tools/{name}": text, "tools/beside.py": "", "tools/beside.cjs": ""}
    done = holdgate("exec", f"tools/{name}", "--help", stdin="hello\n", files=files)
    assert (done.returncode, done.stdout) == (3, f"{tmp_path}/tools/{name} --help hello\n")


def test_exec_runs_a_shell_script_as_the_main_one(holdgate):
    files = {
        "tools/a.sh": '. "${BASH_SOURCE[0]%/*}/lib.sh"\n[[ ${BASH_SOURCE[0]} == "$0" ]] && echo main',
        "tools/lib.sh": '[[ ${BASH_SOURCE[0]} == "$0" ]] || echo library',
    }
    assert holdgate("exec", "tools/a.sh", files=files).stdout == "library\nmain\n"


def test_utf_16_is_not_passed_unread(holdgate, tmp_path):
    (tmp_path / "a.py").write_text(POSTS, "utf-16")
    done = holdgate("check", "script", "a.py")
    assert (done.returncode, "Save it as UTF-8" in done.stderr) == (2, True)


def test_exec_runs_nothing_of_a_refused_script(holdgate, tmp_path):
    done = holdgate("exec", "tool.sh", "push", files={"tool.sh": 'touch ran; exit; git "$1"'})
    assert (done.returncode, (tmp_path / "ran").exists()) == (1, False)
    assert "git_push" in done.stderr


@pytest.mark.parametrize(
    ("name", "prints"),
    [
        ("a.sh", "echo %s"),
        ("a.py", "print('%s')"),
        *((name, "console.log('%s')") for name in ("a.js", "a.cjs", "a.mjs")),
        ("a.ts", "console.log('%s' as string)"),
    ],
)
def test_what_runs_is_what_was_checked_and_not_what_is_on_disk(tmp_path, name, prints):
    (tmp_path / name).write_text(prints % "swapped")
    (tmp_path / "checked").write_text(prints % "checked")
    with (tmp_path / "checked").open() as file:
        argv = launcher(language_of(name, ""), "", str(tmp_path / name), file.fileno())
        argv[0] = require(argv[0], TOOLS if name == "a.ts" else None)
        assert subprocess.check_output(argv, pass_fds=[file.fileno()]) == b"checked\n"


@pytest.mark.parametrize(
    ("tool", "given", "refusal"),
    [
        ("Bash", {"command": "ls"}, ""),
        ("Bash", {"command": "git push"}, "git_push"),
        ("Bash", {}, "could not check"),
        ("Read", {"file_path": "tools/a.py"}, ""),
        ("Write", {"file_path": "tools/new.py", "content": POSTS}, "code_write"),
        ("Write", {"file_path": "src/../tools/new", "content": "#!/bin/sh\ngit push"}, "git_push"),
        ("Write", {"file_path": "tools/new", "content": "\ufeff#!/bin/sh\r\ngit push\r\n"}, "git_push"),
        ("Write", {"file_path": "tools/notes.md", "content": "git push"}, ""),
        ("Write", {"file_path": "tools-old/new.py", "content": POSTS}, ""),
        ("Edit", {"file_path": "tools/a.py", "old_string": "get", "new_string": "put"}, "code_write"),
        ("Edit", {"file_path": "tools/a.py", "old_string": "get", "new_string": "head"}, ""),
        ("Edit", {"file_path": "tools/a.py", "old_string": "absent", "new_string": ""}, "could not check"),
        ("Monitor", {"command": "while :; do git push; done"}, "git push"),
        (
            "MultiEdit",
            {"file_path": "tools/a.py", "edits": [{"old_string": "ge", "new_string": "pu"}]},
            "line 2",
        ),
    ],
)
def test_the_claude_hook(holdgate, tmp_path, tool, given, refusal):
    files = {
        "policy.yaml": "version: 1\ncommands: {tool_folders: tools}",
        "tools/a.py": "import requests as r\nr.get(url)\n",
    }
    event = {"tool_name": tool, "tool_input": given, "cwd": str(tmp_path)}
    done = holdgate("hook", "claude", stdin=json.dumps(event), files=files)
    assert done.returncode == (2 if refusal else 0)
    assert refusal in done.stderr


@pytest.mark.parametrize(
    ("stdin", "policy"),
    [
        ("not json", "version: 1"),
        ("[]", "version: 1"),
        ('{"tool_name": "Read", "tool_input": {}}', "version: 0"),
    ],
)
def test_the_hook_blocks_on_its_own_errors(holdgate, stdin, policy):
    assert holdgate("hook", "claude", stdin=stdin, files={"policy.yaml": policy}).returncode == 2
