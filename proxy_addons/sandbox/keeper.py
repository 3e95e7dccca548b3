"""The process that keeps a workspace in step while its sandbox lives, and tidies up after it.

It has a session of its own, so it finishes its work even if `holdgate run` is suspended or killed.
"""

import os
import select
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from proxy_addons.sandbox.errors import CannotSeal
from proxy_addons.sandbox.workspace import Workspace

_STEP_MILLISECONDS = 50


@contextmanager
def keeping(workspace: Workspace, sandbox_handle: int) -> Iterator[None]:
    """The handle is a pidfd of the sandbox's first process, which ends only after all the others."""
    ready, announce = os.pipe()
    if not (keeper := os.fork()):
        try:
            os.setsid()
            os.close(announce)
            _keep(workspace, sandbox_handle)
            os._exit(0)
        except CannotSeal:
            pass  # the caller says so
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    workspace.scratch.hand_over()
    os.close(announce)
    os.read(ready, 1)
    os.close(ready)
    try:
        yield
    finally:
        _, status = os.waitpid(keeper, 0)
    if status:
        raise CannotSeal(f"Some of the command's changes may be only in {workspace.scratch.path}.")


def _keep(workspace: Workspace, sandbox_handle: int) -> None:
    ended = select.poll()
    ended.register(sandbox_handle, select.POLLIN)
    while not ended.poll(_STEP_MILLISECONDS):
        workspace.keep_in_step()
    workspace.finish()
