"""`holdgate serve`, until no sandbox holds the lock that the first argument names."""

import fcntl
import os
import signal
import sys
import threading

from proxy_addons.cli import main


def _drain_when_unused(lock: str) -> None:
    # Never released, so that the next sandbox waits for this gateway to be gone.
    fcntl.flock(os.open(lock, os.O_RDONLY), fcntl.LOCK_EX)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_drain_when_unused, args=[sys.argv[1]], daemon=True).start()
    main(["serve", *sys.argv[2:]], prog_name="holdgate")
