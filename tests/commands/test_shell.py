import pytest

from proxy_addons.commands import Checker
from proxy_addons.model.verdict import CLEAN


@pytest.mark.parametrize(
    "script",
    [
        "make && git push || true",
        "if true; then git push; fi",
        "while git push; do :; done",
        "case $1 in a|b) git push;; esac",
        "(cd app; git push) &",
        "! time git push",
        'echo "$(git push)"',
        "echo `true` `git push`",
        "echo `echo \\`git push\\``",
        "echo ${x:-$(git push)}",
        "echo ${x#`git push`}",
        "echo $(( $(git push) + 1 ))",
        "[[ -n $(git push) ]]",
        "diff <(git push) f",
        "x=$(git push)",
        "export x=$(git push)",
        "ship() { git push; }",
        'run() { "$@"; }; run git push',
        'git() { command git "$@"; }; git push',
        "git < f push",
        "true && git 2>&1 push",
        "> f git push",
        "a | b | c\ngit push\nd > f",
        "true\n\\git push",
        "gi\\\nt \\\n push",
        "'g'\"i\"\\t $'\\x70ush'",
        "{git,push}",
        "/usr/bin/git push",
        "$(which git) push",
        "c='git push'; $c",
        'c=(git); c+=(push); "${c[@]}"',
        "c=pu; c+=sh; git $c",
        "${GIT:-git} push",
        "c=push; false && c=log; git $c",
        "if x; then c=push; else c=log; fi; git $c",
        "for c in log push; do git $c; done",
        "set -- git push; $@",
        "c=push bash -c 'git $c'",
        "alias g=git\ng push",
        "trap 'git push' EXIT",
        "env -u A B=c sudo -u me timeout -k 1 5 nice -n 1 git push",
        "env -S 'git push'",
        "flock /tmp/l -c 'git push'",
        "su - me -c 'git push'",
        "watch -n 5 git push",
        "ls | xargs -n1 -I{} git -C {} push",
        "echo push | xargs git",
        "find . -name .git -execdir git push \\;",
        "parallel git ::: log push",
        "docker run --rm -v a:b image git push",
        "bash -euo pipefail -c 'git push'",
        "sh -c 'git \"$1\"' _ push",
        'bash -c "git push $remote"',
        "eval git push",
        "command eval 'git push'",
        "git${IFS}push",
        "while read -r c; do $c; done <<E\nls\ngit push\nE",
        "uv run - <<< 'import os; os.system(\"git push\")'",
        "echo 'git push' | sh",
        "printf '%s\\n' ls 'git push' | bash",
        "bash <<< 'git push'",
        "bash <(echo git push)",
        "sudo bash -s <<'E'\ngit push\nE",
        "cat <<E | sh\ngit push\nE",
        "cat <<E|sh\ngit push\nE",
        "cat <<E\n\\$x\nE\ngit push",
        "cat <<A <<B\n'\nA\n'\nB\ngit push",
        "echo $((1<<2))\ngit push",
        "echo '<<E'\ngit push",
        "cat <<E; git push\nx\nE",
        "cat <<E && git push\nx\nE",
        "cat <<E\n  $(git push)\nE",
        "cat <<E\n`git push`\nE",
        "cat > x.sh <<E\ngit push\nE\nsh x.sh",
        "echo 'git push' >> x; chmod +x x; ./x",
        "python3 -Bc 'import os; os.system(\"git push\")'",
        "python - arg <<E\nimport os\nos.system('git push')\nE",
        'node -e \'require("child_process").execSync("git push")\'',
        "git push\nif then (",
        pytest.param("echo git push" + " | cat" * 2000 + " | sh", id="long pipeline"),
    ],
)
def test_sees_through(script):
    assert Checker().command(script).message.startswith("git_push, ")


@pytest.mark.parametrize(
    "script",
    [
        "",
        'echo "git push" git push',
        "echo '$(git push)' \"\\$(git push) \\`git push\\`\"",
        "ls # ; git push",
        "echo a \\\n git push",
        "cat <<E\ngit push\nE",
        "cat <<E\nEND\ngit push\nE",
        "cat > notes <<'E'\n$(git push)\nE",
        "git commit -m \"$(cat <<'E'\nFix curl -d\n\ngit push\nE\n)\"",
        "case $1 in ssh|nc) echo no;; esac",
        "[[ $a && ssh == $b ]]",
        "tools=(ssh nc\n scp)",
        "for tool in ssh nc; do command -v $tool; done",
        "c='git push'; echo $c",
        "c=push; c=log; git $c",
        'get() { curl -X "$1" "$2"; }; get GET https://a.example',
        "again() { again; }; again",
        "echo 'git push' > x.sh",
        "bash -n <<< 'git push'",
        "python -c 'print(\"git push\")'",
        "curl -s https://a.example | python -m json.tool",
    ],
)
def test_text_is_only_text(script):
    assert Checker().command(script) == CLEAN


FILES = {
    "ship.sh": "#!/bin/sh\necho go\ngit push\n",
    "app/ship": "#!/usr/bin/env python3\nimport os\nos.system('git push')\n",
    "app/main.sh": 'source "$(dirname "$0")/lib.sh"\nship',
    "app/lib.sh": "ship() {\n git push\n}",
    "git.sh": 'git "$@"',
    "ship.ts": "await $`git push` as unknown",
    "tools/ship.py": "import os; os.system('git push')",
    "loop.sh": "sh loop.sh; . loop.sh",
    "package.json": '{"scripts": {"release": "npm test", "posttest": "git push", "lint": "eslint ."}}',
}


@pytest.mark.parametrize(
    ("command", "place"),
    [
        ("./ship.sh", "line 3 of ship.sh"),
        ("bash -x ship.sh", "line 3 of ship.sh"),
        (". ship.sh", "line 3 of ship.sh"),
        ("cd app && ./ship", "line 3 of app/ship"),
        ("bash app/main.sh", "line 2 of app/lib.sh"),
        ("sh git.sh push", "line 1 of git.sh"),
        ("npx tsx ship.ts", "line 1 of ship.ts"),
        ("uv run tools/ship.py", "line 1 of tools/ship.py"),
        ("python -m tools.ship", "line 1 of tools/ship.py"),
        ("cat ship.sh | sh", "line 1"),
        ("true\nnpm run release", "line 2"),
        ("true\nbash <<E\nls\ngit push\nE", "line 4"),
        ("true\nbash -c 'ls\ngit push'", "line 2"),
    ],
)
def test_local_scripts_are_checked_and_the_place_is_given(command, place):
    assert Checker(read_file=FILES.get).command(command).message.startswith(f"git_push, {place}: ")


@pytest.mark.parametrize(
    "command", ["cat ship.sh", "sh git.sh log", "sh loop.sh", "npm run lint", "./missing"]
)
def test_harmless_uses_of_local_scripts(command):
    assert Checker(read_file=FILES.get).command(command) == CLEAN


def test_nul_bytes_are_dropped_as_bash_drops_them():
    assert Checker().command("true\ngi\0t push").message.startswith("git_push, line 2: ")
