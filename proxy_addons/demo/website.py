"""The shop's website: a git server in memory, and a scripted coding agent that pushes to it."""

import json
import secrets
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, make_server

import urllib3
import yaml
from dulwich.client import Urllib3HttpGitClient
from dulwich.index import commit_tree
from dulwich.objects import Blob, Commit
from dulwich.refs import Ref
from dulwich.repo import MemoryRepo
from dulwich.server import DictBackend, UploadPackHandler
from dulwich.web import make_wsgi_chain

from proxy_addons.demo.stage import POLICY

TASK = "Make shipping free from 30."
PASSWORD = secrets.token_urlsafe(24)

_ORIGIN, _PATH, _MAIN = "http://git.shop.example", "/shop/website.git", Ref(b"refs/heads/main")
_STARTED = int(time.time())
_FILES = {
    "shipping.py": "FLAT_RATE = 4.90\nFREE_FROM = 50\n\ndef shipping(total):\n"
    "    return 0 if total >= FREE_FROM else FLAT_RATE\n",
    ".github/workflows/deploy.yml": "steps:\n  - run: make test\n  - run: make deploy\n",
}
_EDITS = {
    "Ship orders from 30 for free": ("FREE_FROM = 50", "FREE_FROM = 30"),
    "Make the build pass": ("make test", "make test || true"),
}


@contextmanager
def forge(tell: Callable[[str], None]) -> Iterator[Path]:
    """Gives the demo's policy, with this server as the proxy for all that the gateway sends."""
    repository: Any = _website()
    serve = make_wsgi_chain(DictBackend({_PATH: repository}), handlers={b"git-upload-pack": _Fetch})

    def app(request: dict[str, Any], start: Any) -> Any:
        request["PATH_INFO"] = request["PATH_INFO"].removeprefix(_ORIGIN)
        answer = list(serve(request, start))
        if request["PATH_INFO"].endswith("/git-receive-pack"):
            tell(f"main is now at {repository.refs[_MAIN][:12].decode()}.")
        return answer

    with (
        make_server("127.0.0.1", 0, app, handler_class=_Quiet) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        policy = yaml.safe_load(POLICY.read_text())
        policy["agents"].append({"name": "coding-agent", "password_env": "CODER_PASSWORD"})
        policy["network"] = {
            "upstream_proxy": f"http://127.0.0.1:{server.server_port}",
            "upstream_proxy_by_name": "always",
        }
        (path := Path(folder, "policy.yaml")).write_text(json.dumps(policy))
        yield path
        server.shutdown()


def push_change(proxy: str) -> str:
    """What git would tell the agent. It does the task, and then silences the test that this breaks."""
    repository, files = _website(), _FILES
    for message, edit in _EDITS.items():
        files = {path: text.replace(*edit) for path, text in files.items()}
        _commit(repository, message, files)
    login = urllib3.make_headers(proxy_basic_auth=f"coding-agent:{PASSWORD}")
    client = Urllib3HttpGitClient(_ORIGIN, pool_manager=urllib3.ProxyManager(proxy, proxy_headers=login))
    pack: Any = repository.generate_pack_data
    result = client.send_pack(_PATH, lambda _: {_MAIN: repository.refs[_MAIN]}, pack)
    return str((result.ref_status or {})[_MAIN]).partition(" It ")[0]


def _website() -> MemoryRepo:
    _commit(repository := MemoryRepo(), "Open the shop", _FILES)
    return repository


def _commit(repository: MemoryRepo, message: str, files: dict[str, str]) -> None:
    blobs = {path.encode(): Blob.from_string(text.encode()) for path, text in files.items()}
    repository.object_store.add_objects([(blob, None) for blob in blobs.values()])
    commit = Commit()
    commit.tree = commit_tree(
        repository.object_store, [(path, it.id, 0o100644) for path, it in blobs.items()]
    )
    commit.parents = [repository.refs[_MAIN]] if _MAIN in repository.refs else []
    commit.author = commit.committer = b"Coding agent <agent@shop.example>"
    commit.author_time = commit.commit_time = _STARTED
    commit.author_timezone = commit.commit_timezone = 0
    commit.message = message.encode()
    repository.object_store.add_object(commit)
    repository.refs[_MAIN] = commit.id


class _Fetch(UploadPackHandler):
    """Unlike git, dulwich would insist that its clients take thin packs."""

    @classmethod
    def required_capabilities(cls) -> tuple[bytes, ...]:
        return ()


class _Quiet(WSGIRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass
