"""The keys in the user's environment. Known ones go to the gateway, and the command gets placeholders."""

import re
import subprocess
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import ValidationError

from proxy_addons.policy.runs import LentKey
from proxy_addons.policy.secrets import PREFIX
from proxy_addons.sandbox.profiles import KnownKey
from proxy_addons.screens.keys import mask_keys

_KEY_NAME = re.compile(
    r"(?i)(^|_)(\w*(token|secret|passw(or)?d|passphrase|apikey)s?|key|pass|pat|pw|credentials?|auth|"
    r"authorization|cookie|dsn|webhook|connection_?string)(_(id|base|url|json|b64|base64|\d+))?$"
    r"|(^|_)(secret|password|(api|access|private)_key)_|_pwd$|^(op|bw)_session"
)
_PASSWORD_IN_URL = re.compile(r"://[^/@\s]*:[^/@\s]+@")
_PLAIN_VALUE = re.compile(r"(?i)\d{0,6}|true|false|yes|no|on|off")
_LOGIN_PATIENCE = 10


def looks_like_key(name: str, value: str) -> bool:
    if value.startswith(PREFIX) or _PLAIN_VALUE.fullmatch(value):
        return False
    return bool(_KEY_NAME.search(name.replace("-", "_")) or _PASSWORD_IN_URL.search(value)) or (
        mask_keys(text := value.encode(errors="replace").decode()) != text
    )


@dataclass
class Keys:
    lent: list[LentKey] = field(default_factory=list)
    git_variables: dict[str, list[str]] = field(default_factory=dict)
    """By host, the variables whose placeholder git may use as its password."""

    def git_passwords(self, placeholders: Mapping[str, str]) -> dict[str, str]:
        found = ((host, name) for host, names in self.git_variables.items() for name in reversed(names))
        return {host: placeholders[name] for host, name in found if name in placeholders}


def find_keys(
    known: Iterable[KnownKey],
    outside: Mapping[str, str],
    passed: Collection[str],
    which: Callable[[str], Path | None],
) -> Keys:
    keys = Keys()
    for key in known:
        values = {name: outside[name] for name in key.variables if outside.get(name, "").strip()}
        if not values and key.login and (program := which(key.login[0])):
            values = {key.variables[0]: _stored_login([program, *key.login[1:]])}
        hosts = [*key.hosts, *_host_in(outside.get(key.host_from or "", ""))]
        for name, value in values.items():
            if name not in passed and not value.startswith(PREFIX):
                with suppress(ValidationError):  # then it is dropped, like any other
                    keys.lent.append(LentKey(variable=name, value=value, hosts=tuple(hosts), query=key.query))
        if key.git:
            keys.git_variables[key.git] = list(key.variables)
    return keys


def _stored_login(command: list[Path | str]) -> str:
    with suppress(OSError, subprocess.SubprocessError):
        done = subprocess.run(
            command,
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_LOGIN_PATIENCE,
            check=True,
        )
        return done.stdout.decode(errors="replace")
    return ""


def _host_in(address: str) -> list[str]:
    with suppress(ValueError):
        return list(filter(None, [urlsplit(address if "//" in address else f"//{address}").hostname]))
    return []
