"""A layout as bubblewrap's command line."""

from pathlib import Path

from proxy_addons.sandbox import host
from proxy_addons.sandbox.errors import CannotSeal
from proxy_addons.sandbox.layout import Access, Layout

_ISOLATION = (
    *("--unshare-user", "--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts"),
    *("--unshare-cgroup-try", "--cap-drop", "ALL", "--die-with-parent"),
)
_BINDS = {
    Access.READ: "--ro-bind",
    Access.WRITE: "--bind",
    Access.DEVICE: "--dev-bind",
    Access.PRIVATE: "--bind",
    Access.HIDDEN: "--ro-bind",
}
_DEV = Path("/dev")


def command_line(layout: Layout) -> list[str]:
    program = host.trusted_program("bwrap", lambda path: layout.access(path) is Access.WRITE)
    if not program:
        raise CannotSeal(
            "The sandbox needs a bwrap on PATH that the command can't change. Install the package bubblewrap."
        )
    words: list[object] = [program, *_ISOLATION]
    mounts = layout.mounts()
    for path, access, source in mounts:
        if path == _DEV and access is Access.PRIVATE:
            words += ["--dev", path]
        else:
            words += [_BINDS[access], source, path] if source else ["--tmpfs", path]
    # Root needs no capability to change the kernel's settings, and bubblewrap leaves them writable.
    words += ["--proc", "/proc", "--ro-bind", "/proc/sys", "/proc/sys"]
    for link in layout.links():
        words += ["--symlink", link.readlink(), link]
    for path, access, source in mounts:
        if access is Access.HIDDEN and not source:
            words += ["--remount-ro", path]
    return [*map(str, words), "--chdir", str(layout.folder), "--"]
