import shlex

from hypothesis import given, settings
from hypothesis import strategies as st

from proxy_addons.commands import Checker, Language
from proxy_addons.model.verdict import CLEAN

quick = settings(derandomize=True, database=None, deadline=None, max_examples=200)

PIECES = [*"\n \\'\"`$(){}[];|&<>=#*,.:\0\x1b\ud800é", "<<E", "\nE\n", "git", "push", "eval", "import", "=>"]
WRAPPINGS = [
    lambda script: f"true | cat | cat\n{script}\necho done > log",
    lambda script: f"if true; then\n{script}\nfi",
    lambda script: f"cat <<A\nAB 'a\nA\n{script}",
    lambda script: f'echo "$(\n{script}\n)"',
    lambda script: f"sudo bash -c {shlex.quote(script)}",
    lambda script: f"eval {shlex.quote(script)}",
    lambda script: f"sh <<'END{len(script)}'\n{script}\nEND{len(script)}",
    lambda script: "python -c " + shlex.quote(f"import os; os.system({script!r})"),
]


@quick
@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text(), st.sampled_from(Language))
def test_any_text_gets_a_verdict_that_is_safe_to_print(text, language):
    assert Checker().script(text, language).message.isprintable()


@quick
@given(st.lists(st.sampled_from(WRAPPINGS), max_size=4), st.sampled_from(["git push", "echo git push"]))
def test_wrapping_never_changes_the_answer(wrappings, command):
    script = command
    for wrap in wrappings:
        script = wrap(script)
    assert Checker().command(script).message.startswith("git_push") == (command == "git push")


@quick
@given(st.lists(st.sampled_from([*PIECES, "; git push\n"])).map("".join))
def test_quoted_text_is_never_a_command(text):
    assert Checker().command(f"echo {shlex.quote(text)}") == CLEAN
