"""Cloud storage. A copy is an upload when its destination is remote."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from proxy_addons.commands.programs.arguments import is_option, parse
from proxy_addons.commands.programs.effects import Effect, Rule, Table
from proxy_addons.commands.programs.rules import each, has_flag, under, verbs
from proxy_addons.commands.unknown import UNKNOWN
from proxy_addons.model.command_kinds import Kind

_upload = partial(verbs, Kind.CLOUD_UPLOAD)


def copies(
    remote: str,
    valued: str = "",
    unless: str = "--dryrun --dry-run",
    *,
    either_way: bool = False,
    kind: Kind = Kind.CLOUD_UPLOAD,
) -> Rule:
    """`remote` matches the start of a remote path. A move counts `either_way`: it deletes its source."""

    def effects(words: Sequence[str]) -> Iterator[Effect]:
        if has_flag(words, unless):
            return
        operands = parse(words, valued).operands
        changed = operands if either_way else _destinations(operands, words)
        if any(re.match(remote, path) for path in changed):
            yield kind
        elif any(path.startswith(UNKNOWN) for path in changed):
            yield Kind.UNKNOWN

    return effects


def _destinations(operands: list[str], words: Sequence[str]) -> list[str]:
    """The last operand and, while that may be the value of an unlisted option, the one before it."""
    after_option = {word for before, word in pairwise(words) if is_option(before)}
    end = len(operands)
    while end > 2 and operands[end - 1] in after_option:
        end -= 1
    sources_are_piped = "-I" in words
    return operands[max(end - 1, 0 if sources_are_piped else 1) :]


_URL = r"(?!file:)[a-z0-9]+://"
_aws = partial(
    copies,
    _URL,
    """--exclude --include --acl --profile --region --endpoint-url --storage-class --content-type --sse
    --cache-control --metadata --grants --expires --source-region --request-payer""",
)
_google = partial(copies, _URL, "-x -y -a -j -z -L -s --exclude --project --content-type --cache-control")
_rclone = partial(
    copies,
    r":?[\w. ,=@+-]+:",
    "--include --exclude --filter -f --config --transfers --checkers --bwlimit --log-file --max-age",
    unless="--dry-run -n",
)

PROGRAMS: Table = {
    "aws": each(
        under("s3 cp|sync", _aws()),
        under("s3 mv", _aws(either_way=True)),
        _upload(
            "s3 rm|rb|mb|website, s3api|glacier put-*|delete-*|create-*|copy-*|upload-*|complete-*|restore-*",
            unless="--dryrun",
            besides="... help",
        ),
    ),
    "gsutil": each(
        under("cp|rsync", _google()),
        under("mv", _google(either_way=True)),
        _upload("rm|mb|rb|setmeta|compose|rewrite, * set|ch"),
    ),
    "gcloud": each(
        *(under(f"{track}storage cp|rsync", _google()) for track in ("", "alpha|beta ")),
        under("storage mv", _google(either_way=True)),
        _upload("storage rm, storage buckets|objects create|delete|update|compose|add-*|remove-*|set-*"),
    ),
    "rclone": each(
        under("copy|copyto|sync|copyurl", _rclone()),
        under(
            "move|moveto|bisync|rcat|delete|deletefile|purge|mkdir|rmdir|rmdirs|touch|link|dedupe|cleanup",
            _rclone(either_way=True),
        ),
    ),
    "s3cmd s4cmd s5cmd": each(
        under("cp|sync", _aws()),
        _upload("put|del|rm|mv|mb|rb|pipe|setacl|setpolicy|modify", unless="--dry-run"),
    ),
    "azcopy": each(under("copy|cp|sync", copies(_URL)), _upload("remove|rm|make")),
    "az": _upload("storage ... upload|upload-*|delete|delete-*|sync|create|start|start-batch"),
    "b2": each(under("sync", copies(_URL)), _upload("upload-file|upload_file|rm, file upload")),
    "mc mcli": each(under("cp|mirror", copies(r"(s3|gcs|play|minio|myminio)/")), _upload("put|pipe|mb|rb")),
    "oci": _upload("os object put|bulk-upload|delete"),
    "dvc": _upload("push"),
    "gdrive dbxcli swift": _upload("upload|put, files upload"),
}
