"""Version control, and the clients of code hosts."""

import re
from collections.abc import Iterator, Sequence

from proxy_addons.commands.programs.arguments import parse
from proxy_addons.commands.programs.effects import Code, Effect, Run, Table
from proxy_addons.commands.programs.http import is_write
from proxy_addons.commands.programs.rules import always, any_of, each, under, verbs
from proxy_addons.commands.unknown import known
from proxy_addons.model.command_kinds import Kind

_GIT_VALUED = "-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source"
_FIELDS = "-f --raw-field -F --field"
_API_VALUED = (
    f"{_FIELDS} -X --method --input -H --header -q --jq -t --template -p --preview --hostname --cache"
)
_GRAPHQL_TOKEN = re.compile(r'"""(?:\\"""|(?!""")[\s\S])*+(?:""")?|"(?:\\.|[^"\n])*+"?|#[^\r\n]*|\w+')

_CHANGES = any_of(
    """create new edit update merge comment note close reopen delete delete-* review approve revoke ready
    lock unlock pin unpin transfer rename archive unarchive fork sync upload set remove add enable disable
    run rerun retry trigger cancel revert rebase update-branch subscribe unsubscribe link unlink copy
    mark-template item-add item-archive item-create item-delete item-edit field-create field-delete"""
)
_THINGS = any_of(
    """issue issues pr mr pulls repo release gist snippet label milestone project secret variable workflow run
    ci pipeline schedule cache ssh-key gpg-key deploy-key codespace cs discussion agent-task incident"""
)
_FORGE_WRITES = f"""{_THINGS} {_CHANGES}, repo deploy-key|autolink add|create|delete, label clone,
    issue develop, codespace|cs stop|rebuild"""


def _git(words: Sequence[str]) -> Iterator[Effect]:
    arguments = parse(words, _GIT_VALUED, ordered=True)
    verb, *rest = arguments.operands or [""]
    for setting in arguments.values("-c"):
        name, _, value = setting.partition("=")
        if name.lower() == f"alias.{verb}".lower():
            yield _git_alias(value, rest)
    if not known(verb):
        yield Kind.UNKNOWN
    elif rule := _GIT_VERBS.get(verb):
        yield from rule(rest)


def _git_alias(value: str, rest: Sequence[str]) -> Effect:
    return (
        Code(" ".join([value[1:], *rest])) if value.startswith("!") else Run(["git", *value.split(), *rest])
    )


def _git_config(words: Sequence[str]) -> Iterator[Effect]:
    """An alias is judged where it is made, since its name says nothing later."""
    match parse(words, "-f --file").operands[-2:]:
        case [name, value] if name.lower().startswith("alias."):
            yield _git_alias(value, ())


def _foreach(words: Sequence[str]) -> Iterator[Effect]:
    yield Code(" ".join(parse(words, ordered=True).operands))


_GIT_VERBS: Table = {
    "push": always(Kind.GIT_PUSH, unless="--dry-run -n -h"),
    "send-pack": always(Kind.GIT_PUSH),
    "http-push": always(Kind.GIT_PUSH),
    "subtree": verbs(Kind.GIT_PUSH, "push"),
    "subrepo": verbs(Kind.GIT_PUSH, "push"),
    "lfs": verbs(Kind.GIT_PUSH, "push|lock|unlock", unless="--dry-run"),
    "svn": verbs(Kind.GIT_PUSH, "dcommit|branch|tag|set-tree", unless="--dry-run"),
    "p4": verbs(Kind.GIT_PUSH, "submit"),
    "flow": verbs(Kind.GIT_PUSH, "* publish"),
    "annex": verbs(Kind.GIT_PUSH, "sync|push, copy|move --to"),
    "send-email": always(Kind.EMAIL, unless="--dry-run"),
    "imap-send": always(Kind.EMAIL),
    "config": _git_config,
    "submodule": under("foreach", _foreach),
    "bisect": under("run", lambda words: [Run(words)]),
    "rebase": lambda words: map(Code, parse(words, "-x --exec").values("-x --exec")),
}


def _gh_alias(words: Sequence[str]) -> Iterator[Effect]:
    arguments = parse(words)
    for text in arguments.operands[1:2]:
        in_shell = text.startswith("!") or arguments.has("-s --shell")
        yield Code(text.removeprefix("!") if in_shell else f"gh {text}")


def _api(words: Sequence[str]) -> Iterator[Effect]:
    arguments = parse(words, _API_VALUED)
    fields = arguments.values(_FIELDS)
    if arguments.operands[:1] == ["graphql"] and not arguments.has("--input"):
        queries = [field.removeprefix("query=") for field in fields if field.startswith("query=")]
        writes = any(map(_may_mutate, queries))
    else:
        writes = is_write(
            arguments.last("-X --method", "POST" if fields or arguments.has("--input") else "GET")
        )
    if writes:
        yield Kind.GITHUB_WRITE


def _may_mutate(query: str) -> bool:
    spelled_out = query.lstrip().startswith(("query", "{", "#", "fragment"))
    return not spelled_out or "mutation" in _GRAPHQL_TOKEN.findall(query)


PROGRAMS: Table = {
    "git hub yadm": _git,
    "git-push git-send-pack": always(Kind.GIT_PUSH),
    "git-lfs": _GIT_VERBS["lfs"],
    "hg sl bzr brz darcs pijul fossil dolt": verbs(Kind.GIT_PUSH, "push"),
    "jj": verbs(Kind.GIT_PUSH, "git push", unless="--dry-run"),
    "svn": verbs(Kind.GIT_PUSH, "commit|ci|import"),
    "lerna": verbs(Kind.GIT_PUSH, "version", unless="--no-push --no-git-tag-version"),
    "gt": verbs(Kind.GIT_PUSH, "submit|ss, stack submit"),
    "gh glab tea": each(
        verbs(Kind.GITHUB_WRITE, _FORGE_WRITES, besides="issue develop --list|-l"),
        verbs(Kind.REMOTE_SHELL, "codespace|cs ssh|cp"),
        under("alias set", _gh_alias),
        under("api", _api),
    ),
    "hub": each(
        verbs(Kind.GITHUB_WRITE, "pull-request|create|fork|delete, issue|release|gist|pr create|edit|merge"),
        under("api", _api),
    ),
}
