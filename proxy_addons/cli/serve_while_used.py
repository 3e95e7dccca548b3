"""`holdgate serve`, for as long as a sandbox uses it or a draft waits. It takes `serve`'s options."""

import os
import signal
import sys
import threading
from functools import partial

import click

from proxy_addons.cli import main
from proxy_addons.cli.remote import Remote
from proxy_addons.cli.serve import serve
from proxy_addons.sandbox.sharing import wait_until_unneeded


def _has_drafts(remote: Remote) -> bool:
    try:
        return bool(remote.call("GET", "holds", state=("held", "approved", "sending"), limit=1)["items"])
    except click.ClickException:
        return False


def _drain_when_unneeded(arguments: list[str]) -> None:
    options = serve.make_context("serve", arguments).params
    wait_until_unneeded(options["state"], partial(_has_drafts, Remote(options["admin"], options["state"])))
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_drain_when_unneeded, args=[sys.argv[1:]], daemon=True).start()
    main(["serve", *sys.argv[1:]], prog_name="holdgate")
