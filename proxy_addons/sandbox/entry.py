"""The first program in the sandbox: it hands out the ways in, and becomes the command.

It runs as `python -I -S -c`, so it can import only the standard library.
"""

import ctypes
import os
import signal
import socket
import sys

PIDFD_OPEN, SOCK_DIAG = 434, 4


def main(channel: str, ports: str, dialler: str, *command: str) -> None:
    with socket.socket(fileno=int(channel)) as outside:
        hand_out(outside, [int(port) for port in ports.split()])
        if not outside.recv(1):
            sys.exit(125)
    if dialler:
        start_dialler(socket.socket(fileno=int(dialler)))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    try:
        os.execvp(command[0], command)
    except OSError as error:
        print(f"holdgate: {command[0]}: {error.strerror}.", file=sys.stderr)
        sys.exit(127 if isinstance(error, FileNotFoundError) else 126)


def hand_out(outside: socket.socket, ports: list[int]) -> None:
    """Handles on the command and on the sandbox's first process, then sockets in the sandbox's network."""
    handles = [ctypes.CDLL(None).syscall(PIDFD_OPEN, process, 0) for process in (os.getpid(), 1)]
    sockets = [socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, SOCK_DIAG)]
    sockets += [socket.create_server(("127.0.0.1", port), backlog=4096) for port in ports]
    socket.send_fds(outside, [b"sealed"], [*handles, *(each.fileno() for each in sockets)])


def start_dialler(outside: socket.socket) -> None:
    """A process that is sent a port's number, and answers with a connection to that port."""
    if child := os.fork():
        outside.close()
        os.waitpid(child, 0)
        return
    if not os.fork():  # so that it is not the command's child
        while port := outside.recv(16):
            try:
                with socket.create_connection(("localhost", int(port)), 5) as connection:
                    socket.send_fds(outside, [b"open"], [connection.fileno()])
            except OSError:
                outside.send(b"closed")
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
