"""The variables and files from which an agent could get the gateway's secrets for itself."""

import os
from collections.abc import Iterator
from pathlib import Path

from proxy_addons.policy.secrets import Secret

_SYSTEM = ("/bin/", "/sbin/", "/usr/", "/opt/", "/nix/")

# What the clients of secret stores sign in with.
_STORE_LOGINS = {
    "vault": ("VAULT_TOKEN",),
    "bao": ("BAO_TOKEN", "VAULT_TOKEN"),
    "op": ("OP_SERVICE_ACCOUNT_TOKEN", "OP_CONNECT_TOKEN"),
    "bws": ("BWS_ACCESS_TOKEN",),
    "doppler": ("DOPPLER_TOKEN",),
    "infisical": ("INFISICAL_TOKEN",),
}
_AWS_FILES = (
    "AWS_SHARED_CREDENTIALS_FILE",
    "AWS_CONFIG_FILE",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
)
_AWS_VARIABLES = (
    *("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN"),
    *("AWS_CONTAINER_AUTHORIZATION_TOKEN", "AWS_PROFILE", "AWS_DEFAULT_PROFILE", *_AWS_FILES),
)


def places_of(secret: Secret) -> Iterator[str | Path]:
    """A variable's name, or a path."""
    programs = set()
    for source in secret.sources.values():
        yield from filter(None, (source.env, source.file))
        # An agent that could edit the command's script would run code as the gateway.
        yield from map(Path, filter(_is_users_file, source.command))
        programs |= {Path(word).name for part in source.command for word in part.split()}
    for program in programs.intersection(_STORE_LOGINS):
        yield from _STORE_LOGINS[program]
    if secret.aws or "aws" in programs:
        yield from (*_AWS_VARIABLES, *(secret.aws.key_variables if secret.aws else ()))
        files = [Path.home() / ".aws", *(Path(os.environ[it]) for it in _AWS_FILES if os.environ.get(it))]
        yield from (path.absolute() for path in files if path.is_file() or path.is_dir())


def _is_users_file(word: str) -> bool:
    return word.startswith("/") and not word.startswith(_SYSTEM) and Path(word).is_file()
