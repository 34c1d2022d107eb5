"""Let a copy of the template process do a job, and so skip imports that outlast most jobs.

Snakemake still starts every job, and waits for its command. That command lends the copy its log,
folder and environment, and each of the two ends when the other does.
"""

import json
import os
import signal
import socket

ADDRESS_VARIABLE = "BOUNDBENCH_TEMPLATE"
_STREAMS = [0, 1, 2]


def is_own(connection: socket.socket) -> bool:
    """Whether the other end is this user's: any user can reach a socket that has no file."""
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    _process, user, _group = memoryview(credentials).cast("I")
    return user == os.geteuid()


def hand_over(arguments: list[str]) -> int | None:
    """The job's exit code; or None if there is no template, and this process must do the job."""
    if not (address := os.environ.pop(ADDRESS_VARIABLE, None)):
        return None
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(f"\0{address}")
            if not is_own(connection):
                return None
            lifeline, _held = os.pipe()  # nobody writes; it closes when this process ends
            socket.send_fds(connection, [b" "], [lifeline, *_STREAMS])
            request = json.dumps([arguments, os.path.realpath("."), {**os.environ}])
            connection.sendall(f"{request}\n".encode())
            said = connection.makefile("rb").read()
        except ConnectionError:  # the template has gone, before a copy read the request
            return None
    return int(said or 1)  # a copy that crashed or was killed says nothing


def take_over(connection: socket.socket) -> list[str]:
    """In the copy: step into the command's place, and return its arguments."""
    import fcntl

    lifeline, *streams = socket.recv_fds(connection, 1, 4)[1]
    # When the other end closes, the system sends SIGIO, which is fatal.
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    for given, stream in zip(streams, _STREAMS, strict=True):
        os.dup2(given, stream)
        os.close(given)
    arguments, folder, environment = json.loads(connection.makefile("rb").readline())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    return arguments
