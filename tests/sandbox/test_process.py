import os
import platform
import signal
import subprocess
import sys

import pytest

from tests.lab.gateway import HOLDGATE
from tests.lab.namespace import require
from tests.lab.network import until
from tests.lab.shop import WWW


def test_streams_and_exit_status_pass_through(user):
    done = user.run("cat; echo problem >&2; yes | head -0; exit 7", stdin="typed")
    assert (done.returncode, done.stdout, done.stderr) == (7, "typed", "problem\n")


@pytest.mark.parametrize(("command", "status"), [("no-such-program", 127), ("/etc", 126)])
def test_a_command_that_cannot_start_has_the_shell_s_status(user, command, status):
    done = subprocess.run(
        [HOLDGATE, "run", command, "-x"], env=user.env, cwd=user.folder, capture_output=True
    )
    assert done.returncode == status
    assert done.stderr.startswith(f"holdgate: {command}: ".encode())


def test_signals_reach_the_command(user):
    names = ("HUP", "INT", "QUIT", "USR1", "USR2", "WINCH")
    traps = "".join(f"trap 'echo {name}' {name}; " for name in names)
    unignored = ("env", "--default-signal")  # the tests may have been started in the background
    process = user.start(f"{traps} echo ready; while :; do sleep 0.02; done", prefix=unignored)
    assert process.stdout.readline() == "ready\n"
    for name in names:
        process.send_signal(signal.Signals[f"SIG{name}"])
        assert process.stdout.readline() == f"{name}\n"
    process.terminate()
    assert process.wait() == 128 + signal.SIGTERM


def test_nothing_outlives_the_command(user):
    assert user.run("sleep 1000 & echo done").stdout == "done\n"


def test_it_needs_no_privilege(user, lab):
    ordinary = (require("unshare"), "--user", "--map-user=1234", "--map-group=1234")
    done = user.run(f"id -u; curl -s {WWW}/ordinary", prefix=ordinary)
    assert done.stdout == "1234\nok", done.stderr
    assert [seen.path for seen in lab.seen] == ["/ordinary"]


def test_io_uring_and_keyrings_are_missing(user):
    numbers = {"x86_64": (425, 248, 249, 250), "aarch64": (425, 217, 218, 219)}[platform.machine()]
    (user.folder / "program.py").write_text(
        "import ctypes, errno\n"
        f"for number in {numbers}:\n"
        "    ctypes.CDLL(None, use_errno=True).syscall(number, 0, 0, 0, 0, 0)\n"
        "    print(errno.errorcode[ctypes.get_errno()])"
    )
    assert user.run(f"{sys.executable} program.py").stdout.split() == ["ENOSYS"] * 4


AT_A_TERMINAL = """
import fcntl, os, signal, socket, termios

for attempt in (lambda: fcntl.ioctl(0, termios.TIOCSTI, b"x"), lambda: socket.socket(socket.AF_VSOCK)):
    try:
        attempt()
    except OSError as error:
        print(error.strerror)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
with open("/dev/tty") as terminal:
    print(*os.get_terminal_size(terminal.fileno()))
    signal.sigwait([signal.SIGINT])
    print("interrupted")
    print(terminal.readline().strip(), signal.sigpending())
"""


def test_the_terminal_is_the_command_s_but_not_to_type_into(user):
    (user.folder / "program.py").write_text(AT_A_TERMINAL)
    keyboard, terminal = os.openpty()
    subprocess.run(["stty", "-echo", "cols", "91", "rows", "17"], stdin=terminal, check=True)
    process = user.start(f"exec {sys.executable} -u program.py", prefix=("setsid", "--ctty"), stdin=terminal)
    said = [process.stdout.readline().strip() for _ in range(3)]
    assert said == ["Operation not permitted", "Address family not supported by protocol", "91 17"]
    os.write(keyboard, b"\x03")
    assert process.stdout.readline() == "interrupted\n"
    os.write(keyboard, b"typed\n")
    assert (process.stdout.read(), process.wait()) == ("typed set()\n", 0)
    os.close(keyboard)
    os.close(terminal)


def test_one_ctrl_c_too_many_costs_neither_the_summary_nor_the_status(user):
    process = user.start(f"trap '' INT; curl -so /dev/null -d x {WWW}/form; echo ready; read _; exit 7")
    assert process.stdout.readline() == "ready\n"
    print(file=process.stdin, flush=True)
    until(lambda: process.send_signal(signal.SIGINT) or process.poll() is not None)
    assert (process.returncode, "Not sent: 1" in process.stderr.read()) == (7, True)


def test_a_login_shell_finds_the_user_s_tools_and_holdgate(user):
    user.save({".cargo/bin/tool": "#!/bin/sh\necho found"})
    path = f"{user.home}/.cargo/bin:/usr/bin:/bin"
    assert user.inside("bash -lc 'tool; holdgate check url https://shop.com'", env={"PATH": path}).split()[
        :2
    ] == ["found", "allow"]
