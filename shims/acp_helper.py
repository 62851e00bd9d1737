"""`acp_helper.py PROGRAM ARGV...` becomes an ACP agent, and leaves a child that opens files and runs commands for it.

The child is inside the sandbox like the agent, so the broker judges all that it does, and nothing trusts it.
Stdin is a socket to the supervisor, which first sends the agent's real stdin, and then one socket for each job.
"""

import contextlib
import errno
import json
import os
import select
import signal
import socket
import stat
import sys
import threading

MAX_FILE_BYTES = 8 << 20


def opened(path, flags):
    descriptor = os.open(path, flags | os.O_NONBLOCK | os.O_NOCTTY, 0o666)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        raise OSError(errno.EINVAL, "it is not a regular file")
    return descriptor


def read(job, link):
    with open(opened(job["path"], os.O_RDONLY), "rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise OSError(errno.EFBIG, f"it has more than {MAX_FILE_BYTES >> 20} MiB")
    return {"content": content.decode()}


def write(job, link):
    """Without `content`, the file is only held open, so that the editor's write is judged and undone as the agent's."""
    content = job["content"].encode() if "content" in job else None
    if not os.path.isdir(folder := os.path.dirname(job["path"])):
        os.makedirs(folder)
    descriptor = opened(job["path"], os.O_WRONLY | os.O_CREAT | (0 if content is None else os.O_TRUNC))
    if content is not None:
        with open(descriptor, "wb") as file:
            file.write(content)
    return {}


def remove(job, link):
    os.unlink(job["path"])
    return {}


def run(job, link, output):
    os.chdir(job["cwd"])
    if not (child := os.fork()):
        try:
            os.setsid()
            for stream in (1, 2):
                os.dup2(output, stream)
            become(job["words"], {**os.environ, **job["variables"]}, job["hidden"])
        except (OSError, ValueError) as error:
            os.write(2, f"{job['words'][0]}: {error}\n".encode())
        finally:
            os._exit(126)
    os.close(output)
    if link in select.select([link, end_of(child)], [], [])[0]:
        for kill in (os.killpg, os.kill):  # It may not have its own group yet.
            with contextlib.suppress(OSError):
                kill(child, signal.SIGKILL)
    return {"status": os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])}


def end_of(child):
    """A descriptor that is readable once the child has ended. Not every Python can open a pidfd."""
    reader, writer = os.pipe()

    def wait():
        with contextlib.suppress(ChildProcessError):
            os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
        os.close(writer)

    threading.Thread(target=wait, daemon=True).start()
    return reader


def become(words, environment, hidden=(), program=None):
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and that would be inherited.
        signal.signal(number, signal.SIG_DFL)
    os.execvpe(program or words[0], words, {name: value for name, value in environment.items() if name not in hidden})


def work(descriptors):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    link = socket.socket(fileno=descriptors[0])
    job = json.loads(link.makefile("rb").readline())
    refusal, complaints = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    os.dup2(complaints, 2)  # The supervisor says here why it refused.
    try:
        done = {"read": read, "write": write, "remove": remove, "run": run}[job["do"]](job, link, *descriptors[1:])
    except (OSError, ValueError) as error:
        done = {"error": getattr(error, "strerror", None) or str(error), "errno": getattr(error, "errno", 0)}
        with contextlib.suppress(BlockingIOError):
            done["refusal"] = os.read(refusal, 65536).decode(errors="replace").strip()
    link.sendall(json.dumps({**done, "pid": os.getpid()}).encode() + b"\n")
    with contextlib.suppress(OSError):
        link.recv(1)  # An answer of `once` lasts as long as this process does.


def serve(jobs):
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := socket.recv_fds(jobs, 1, 2)[1]:
        if not os.fork():
            try:
                jobs.close()
                for descriptor in descriptors:
                    os.set_inheritable(descriptor, False)
                work(descriptors)
            finally:
                os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)


def main():
    jobs = socket.socket(fileno=os.dup(0))
    (stdin,) = socket.recv_fds(jobs, 1, 1)[1]
    os.dup2(stdin, 0)
    os.close(stdin)
    if not (server := os.fork()):
        try:
            serve(jobs)
        finally:
            os._exit(0)
    jobs.send(b"%d" % server)
    program, *words = sys.argv[1:]
    try:
        try:
            become(words, os.environ, program=program)
        except OSError as error:
            if error.errno != errno.ENOEXEC:
                raise
            become(["sh", program, *words[1:]], os.environ, program="/bin/sh")
    except OSError as error:
        print(f"stopline: {words[0]}: {error.strerror}", file=sys.stderr)
        sys.exit(127 if error.errno == errno.ENOENT else 126)


main()
