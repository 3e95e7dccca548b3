"""A real git server and a working copy, with pushes captured instead of sent. No gateway runs."""

import os
import subprocess
from dataclasses import replace

from proxy_addons.model.request import Bytes, Headers, Response
from proxy_addons.services import git
from tests.asking import NONE, ask, judge, packets

IDENTITY = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "Agent"), ("EMAIL", "agent@example.com"))
}
PRICES = "".join(f"item_{n} = {n}\n" for n in range(400))


class Forge:
    """`server` is "filters", "plain" (version 2 without them), "old" (version 0, with them) or "closed"."""

    def __init__(self, folder, server="filters", object_format="sha1"):
        self.bare, self.work, self.server, self.reads = folder / "acme/app.git", folder / "work", server, []
        self._env = {"PATH": os.environ["PATH"], "HOME": str(folder), **IDENTITY}
        self.work.mkdir()
        self.git("init", "-b", "main", f"--object-format={object_format}")
        self.commit("Start", {"src/shop/prices.py": PRICES, "README": "A shop.\n"})
        self.git("clone", "--bare", ".", self.bare)
        self.git("--git-dir", self.bare, "config", "uploadpack.allowFilter", str(server != "plain"))

    def git(self, *arguments, stdin=b"", **env):
        done = subprocess.run(
            ["git", *arguments], cwd=self.work, env=self._env | env, input=stdin, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def commit(self, message, files):
        """None deletes a file."""
        for name, data in files.items():
            (path := self.work / name).parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if data is None else path.write_bytes(
                data.encode() if isinstance(data, str) else data
            )
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", message)
        return self.id("HEAD")

    def id(self, name):
        return self.git("rev-parse", name).decode().strip()

    def publish(self, refspec="HEAD:refs/heads/main"):
        self.git("push", "--force", self.bare, refspec)

    def push(self, ref="main", source="HEAD", pack=None):
        """The request that git would make. A `source` of None deletes."""
        listed = self.git("ls-remote", self.bare).decode().split()
        refs, none = dict(zip(listed[1::2], listed[::2], strict=True)), NONE.ljust(len(listed[0]), "0")
        new = source if pack else self.id(source) if source else none
        if source and not pack:
            wanted = "\n".join([new, *(f"^{tip}" for tip in refs.values()), ""]).encode()
            pack = self.git(
                "pack-objects", "--revs", "--thin", "--delta-base-offset", "--stdout", stdin=wanted
            )
        command = f"{refs.get(git.full_ref(ref), none)} {new} {git.full_ref(ref)}\0 report-status"
        body = packets(command, None).encode() + (pack or b"")
        return ask("POST github.com/acme/app.git/git-receive-pack", body, git.PUSH)

    def examine(self, request, judge=judge()):  # noqa: B008
        """The request with its findings, and then its verdict."""
        inquiry, answer = judge.inquiry(request, judge.decide(request)), None
        try:
            while True:
                read = inquiry.send(answer)
                assert judge.decide(read).reason == "read"
                answer = self._answer(read)
        except StopIteration as end:
            request = replace(request, findings=end.value)
        return request, judge.decide(request)

    def _answer(self, read):
        self.reads.append(read)
        if self.server == "closed":
            return Response(403, "Forbidden")
        options = ["--stateless-rpc", *["--advertise-refs"] * (read.method == "GET"), self.bare]
        env = self._env | {"GIT_PROTOCOL": "" if self.server == "old" else read.headers.get("git-protocol")}
        done = subprocess.run(
            ["git", "upload-pack", *options], input=read.body.data, env=env, capture_output=True
        )
        return Response(200, "OK", Headers(), Bytes(done.stdout))
