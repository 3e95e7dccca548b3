"""A push in plain words: what happens to each ref, its commits and its diff."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from proxy_addons.model.findings import Commit, Move, PushReport, RefUpdate
from proxy_addons.previews.masking import Masker
from proxy_addons.previews.preview import Preview
from proxy_addons.services.git import short_ref

_CI = re.compile(
    r"(?i)\.(?:github/(?:workflows|actions)|gitea/workflows|forgejo/workflows|circleci|buildkite|woodpecker)/.*"
    r"|(?:.*/)?(?:\.gitlab-ci\.yml|Jenkinsfile|\.travis\.yml|\.drone\.yml|(?:azure|bitbucket)-pipelines\.ya?ml"
    r"|cloudbuild\.ya?ml|buildspec\.ya?ml|\.woodpecker\.ya?ml)"
)
_MOST_WARNINGS = 10


def add_push(preview: Preview, report: PushReport, options: list[str], masker: Masker) -> None:
    updates = report.updates
    preview.facts += [(masker.line(short_ref(it.ref)), _in_words(it)) for it in updates]
    preview.facts += [("Push option", masker.line(option)) for option in options]
    preview.warnings += [masker.line(warning[:500]) for warning in _warnings(report)]
    preview.commits = _commits((commit for it in updates for commit in it.commits), masker)
    preview.lost = _commits((commit for it in updates for commit in it.lost_commits), masker)
    for file in report.files:
        cleaned = {"path": masker.line(file.path), "remark": masker.line(file.remark)}
        preview.files.append(replace(file, text=masker.code(file.text), **cleaned))  # type: ignore[arg-type]
    preview.lfs_objects = list(report.lfs_objects)
    preview.omitted += map(masker.line, report.gaps)
    if any(it.gained > len(it.commits) or (it.lost or 0) > len(it.lost_commits) for it in updates):
        preview.omitted.append("Only the newest commits are listed.")


def _in_words(update: RefUpdate) -> str:
    noun = "tag" if update.ref.startswith("refs/tags/") else "branch" if "/heads/" in update.ref else "ref"
    what = {
        Move.CREATE: f"New {noun} at {update.new[:12]}",
        Move.DELETE: f"Delete the {noun}, now at {update.old[:12]}",
        Move.FAST_FORWARD: f"Fast-forward from {update.old[:12]} to {update.new[:12]}",
        Move.FORCE: f"Force push from {update.old[:12]} to {update.new[:12]}",
        None: f"Update from {update.old[:12]} to {update.new[:12]}",
    }[update.move]
    if update.move is Move.CREATE and update.paths is not None and not update.gained:
        return f"{what}, which adds no commit"
    counts = [_counted(update.gained, "commit")] * bool(update.gained)
    counts += [_counted(len(update.paths), "file")] if update.paths else []
    return ", ".join([what, *counts])


def _warnings(report: PushReport) -> Iterator[str]:
    about_refs = [warning for update in report.updates if (warning := _about(update))]
    yield from about_refs[:_MOST_WARNINGS]
    if len(about_refs) > _MOST_WARNINGS:
        yield f"{len(about_refs) - _MOST_WARNINGS:,} more refs are rewritten or deleted."
    if workflows := sorted({path for it in report.updates for path in it.paths or () if _CI.fullmatch(path)}):
        yield f"It changes CI workflows, which run with the repository's secrets: {', '.join(workflows)}"
    if any(update.paths is None and update.move is not Move.DELETE for update in report.updates):
        yield "Not all of the files that it changes are known."
    if report.strays:
        yield f"It carries {_counted(report.strays, 'object')} that no pushed ref reaches, and no diff shows."


def _about(update: RefUpdate) -> str | None:
    ref, lost = short_ref(update.ref), _counted(update.lost or 0, "commit")
    if update.move is Move.FORCE:
        return f"Force push: {ref} loses {lost}." if update.lost else f"Force push: {ref} is moved."
    if update.move is Move.DELETE:
        return f"It deletes {ref}" + (f", with {lost} that no other branch has." if update.lost else ".")
    return None if update.move else f"This may be a force push: the history of {ref} could not be checked."


def _commits(commits: Iterable[Commit], masker: Masker) -> list[Commit]:
    return [
        replace(commit, author=masker.line(commit.author), message=masker.code(commit.message))
        for commit in dict.fromkeys(commits)
    ]


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
