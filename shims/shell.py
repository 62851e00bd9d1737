"""Stands in for an engine's shell. It runs the real one, and has the supervisor take the secrets out of its output.

A script at HOOKS/shell/NAME runs a compiled copy of this, and HOOKS/real-shell is a link. Three processes do the
work: this one, which ends as the shell does once its output is through; the shell; and a pump, which lasts for as long
as anything writes. It starts before each command, so it imports little.
"""

import _signal as signal  # type: ignore[import-not-found]
import _socket
import _thread
import os
import select
import sys
import time
from _json import encode_basestring_ascii as quoted
from _json import scanstring

FOLDER = os.path.dirname(sys.argv[0])
HOOKS = os.path.dirname(FOLDER)
# Where output is cut must not depend on the secrets: what is held back would give them away, byte by byte.
LINE_SECONDS, PAUSE_SECONDS, LONGEST_SECONDS = 0.02, 0.1, 1.0
USUAL_BYTES, MOST_BYTES = 1 << 18, 1 << 20
NOT_PASSED_ON = (signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU, signal.SIGCONT, signal.SIGKILL, signal.SIGSTOP)
PASSED_ON = signal.valid_signals() - {*NOT_PASSED_ON}
LOST = b"stopline: some output is left out, because Stopline could not check it for secrets\n"


def ask(event: str, fields: str) -> str:
    """The reply is a JSON string."""
    folder, link, reply = os.open(HOOKS, os.O_PATH), _socket.socket(_socket.AF_UNIX), b""
    try:
        link.connect(f"/proc/self/fd/{folder}/socket")
        link.sendall(f'{os.getpid()}\n{{"hook_event_name": "{event}", {fields}}}\0'.encode())
        while part := link.recv(MOST_BYTES):
            reply += part
        return str(scanstring(reply.decode().lstrip(), 1)[0])
    finally:
        link.close()
        os.close(folder)


def write_all(descriptor: int, content: bytes) -> None:
    rest = memoryview(content)
    while rest:
        try:
            rest = rest[os.write(descriptor, rest) :]
        except BlockingIOError:
            select.select([], [descriptor], [])


class Output:
    """One of the shell's streams, or both if they go to one place."""

    def __init__(self, source: int, target: int) -> None:
        self.source, self.target, self.held, self.is_open = source, target, b"", True
        self.held_since = self.last_read = 0.0
        os.set_blocking(source, False)

    def read(self) -> bool:
        try:
            piece = os.read(self.source, USUAL_BYTES)
        except BlockingIOError:
            return False
        except OSError:  # That is how a terminal ends.
            piece = b""
        self.last_read = time.monotonic()
        self.held_since = self.held_since if self.held else self.last_read
        self.held += piece
        if not piece:
            self.send(len(self.held))
            self.close()
        return bool(piece)

    def send_what_is_due(self) -> None:
        now = time.monotonic()
        if now - self.held_since >= LINE_SECONDS or len(self.held) >= USUAL_BYTES:
            self.send_lines()
        is_overdue = now - self.held_since >= LONGEST_SECONDS or len(self.held) >= MOST_BYTES
        if is_overdue or now - self.last_read >= PAUSE_SECONDS:
            self.send(len(self.held))

    def send_lines(self) -> None:
        """A private key is known only as a whole."""
        key = self.held.rfind(b"-----BEGIN ")
        lines = self.held[:key] if key > self.held.rfind(b"-----END ") else self.held
        self.send(max(lines.rfind(b"\n"), lines.rfind(b"\r")) + 1)

    def send(self, size: int) -> None:
        if not size:
            return
        text, self.held = self.held[:size].decode(errors="surrogateescape"), self.held[size:]
        try:
            shown = ask("ShellOutput", f'"text": {quoted(text)}').encode(errors="surrogateescape")
        except (OSError, ValueError):
            shown = LOST
        try:
            write_all(self.target, shown)
        except OSError:
            self.close()  # The command learns that nobody reads.
        self.held_since = time.monotonic()

    def close(self) -> None:
        if self.is_open:
            self.is_open, self.held = False, b""
            os.close(self.source)
            os.close(self.target)


def pump(outputs: list[Output], orders: int, shell: int) -> None:
    """A byte on `orders` says that the shell has ended, and we close it once all that it wrote is through."""
    waited_for = [orders]
    while outputs := [each for each in outputs if each.is_open]:
        patience = LINE_SECONDS if any(each.held for each in outputs) else None
        ready = select.select([*waited_for, *(each.source for each in outputs)], [], [], patience)[0]
        for output in [each for each in outputs if each.source in ready]:
            for other in outputs:  # An engine may join the two in the order in which they come.
                if other is not output:
                    other.send_lines()
            if output.is_open:
                output.read()
        for output in outputs:
            output.send_what_is_due()
        if waited_for and orders in ready:
            if not os.read(orders, 1):
                os.kill(shell, signal.SIGKILL)  # The engine has killed what it took for the shell.
            for output in outputs:
                while output.is_open and len(output.held) < 4 * MOST_BYTES and output.read():
                    pass
                output.send(len(output.held))
            os.close(waited_for.pop())


class Terminal:
    """The shell gets a terminal of its own, like the one that the engine made, and that one passes all bytes on."""

    def __init__(self, outer: int) -> None:
        import termios
        import tty

        self.outer, (self.master, self.inner) = os.dup(outer), os.openpty()
        self.has_input = is_same_file(0, outer)
        self.modes = termios.tcgetattr(outer)
        termios.tcsetattr(self.inner, termios.TCSANOW, self.modes)
        self.copy_size()
        tty.setraw(outer, termios.TCSANOW)

    def copy_size(self) -> None:
        import termios

        termios.tcsetwinsize(self.master, termios.tcgetwinsize(self.outer))

    def enter(self) -> None:
        import fcntl
        import termios

        os.setsid()
        fcntl.ioctl(self.inner, termios.TIOCSCTTY, 0)
        if self.has_input:
            os.dup2(self.inner, 0)

    def pass_input(self) -> None:
        try:
            while self.has_input and (typed := os.read(self.outer, 4096)):
                write_all(self.master, typed)
        except OSError:
            return

    def restore(self) -> None:
        import contextlib
        import termios

        with contextlib.suppress(termios.error):  # The engine may have closed it.
            termios.tcsetattr(self.outer, termios.TCSANOW, self.modes)


def is_same_file(first: int, second: int) -> bool:
    try:
        return os.path.sameopenfile(first, second)
    except OSError:
        return False


def become(real: str) -> None:
    """With the environment as it was given, since Python adds to it, and with nothing of ours in it."""
    with open("/proc/self/environ", "rb") as file:
        given = dict(entry.partition("=")[::2] for entry in os.fsdecode(file.read()).split("\0") if "=" in entry[1:])
    variables = {
        name: real if value == sys.argv[0] else value.replace(f"{FOLDER}:", "") for name, value in given.items()
    }
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them.
        signal.signal(number, signal.SIG_DFL)
    os.execve(real, [real, *sys.argv[1:]], variables)


def wait_for(shell: int, echoes: int, terminal: Terminal | None) -> int:
    """A signal to our whole group has reached the shell already. The pump tells of those, since it gets them too."""
    while True:
        number = signal.sigwait(PASSED_ON)
        if number == signal.SIGCHLD:
            if (ended := os.waitpid(shell, os.WNOHANG))[0]:
                return ended[1]
        elif terminal and number == signal.SIGWINCH:
            terminal.copy_size()
        else:
            was_to_all = select.select([echoes], [], [], PAUSE_SECONDS)[0] and os.read(echoes, 1)
            if terminal and was_to_all:
                os.killpg(os.getpgid(shell), number)
            elif not was_to_all:
                os.kill(shell, number)


def echo_signals(echoes: int) -> None:
    try:
        while True:
            if signal.sigwait(PASSED_ON) not in (signal.SIGWINCH, signal.SIGPIPE):
                os.write(echoes, b"!")
    except OSError:
        return


def end_as(status: int) -> None:
    if os.WIFSIGNALED(status):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if (number := os.WTERMSIG(status)) != signal.SIGKILL:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
        os.kill(os.getpid(), number)
    os._exit(os.WEXITSTATUS(status))


def main() -> None:
    real = os.readlink(f"{HOOKS}/real-shell")
    if not ask("ShellStart", f'"words": [{", ".join(map(quoted, [real, *sys.argv[1:]]))}]'):
        become(real)  # The output is for the engine itself.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, PASSED_ON)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    terminal, outputs, inlets = None, [], {}
    for stream in (1, 2):
        if stream == 2 and is_same_file(1, 2):
            inlets[2] = inlets[1]
        elif os.isatty(stream) and not terminal:
            terminal = Terminal(stream)
            outputs.append(Output(os.dup(terminal.master), os.dup(stream)))
            inlets[stream] = terminal.inner
        else:
            source, inlets[stream] = os.pipe()
            outputs.append(Output(source, os.dup(stream)))
    if not (shell := os.fork()):
        if terminal:
            terminal.enter()
        for stream, inlet in inlets.items():
            os.dup2(inlet, stream)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        become(real)
    (ours, pumps), (echoes, to_echo) = _socket.socketpair(), os.pipe()
    for descriptor in {0, 1, 2, *inlets.values()}:
        os.close(descriptor)
    if not os.fork():
        ours.close()
        _thread.start_new_thread(echo_signals, (to_echo,))
        pump(outputs, pumps.detach(), shell)
        os._exit(0)
    pumps.close()
    os.close(to_echo)
    for output in outputs:
        output.close()
    if terminal:
        _thread.start_new_thread(terminal.pass_input, ())
    status = wait_for(shell, echoes, terminal)
    try:
        ours.send(b"!")
        ours.recv(1)
    finally:  # The pump may have finished already.
        if terminal:
            terminal.restore()
        end_as(status)


main()
