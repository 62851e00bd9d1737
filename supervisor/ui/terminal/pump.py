"""The thread that moves bytes between the real terminal and the engine's, and owns all state of both."""

import contextlib
import os
import select
import signal
import termios
import time
from collections import deque
from collections.abc import Callable

from ...kernel.files import has_event, polling
from .cards import Cards
from .device import CC, LFLAG, Device, reads_lines, translates_newlines
from .display import Display

_CHUNK = 1 << 16
_MOST_UNSENT = 1 << 20
_BURST_SECONDS = 0.01  # how long output is copied before keys and cards get a turn
_BACKGROUND_SECONDS = 0.25  # a shell's `fg` sends no signal to a job that is running, so we have to look
_COURTESY_SECONDS = 0.05  # time for another reader of a shared terminal to take its input
_BANNER_SECONDS = 2.0
_NUDGE_SECONDS = 0.1
_GONE = select.POLLHUP | select.POLLERR | select.POLLNVAL


class Pump:
    """Other threads and signal handlers use `post` only."""

    def __init__(self, device: Device, master: int, slave: int, shared: bool, on_hangup: Callable[[], None]) -> None:
        """`shared`: we are part of a pipeline, whose other programs may use the terminal too."""
        self.cards = Cards()
        self.wants_lines = os.isatty(0)
        self._device, self._master, self._shared, self._on_hangup = device, master, shared, on_hangup
        self._display = Display(device)
        self._jobs: deque[Callable[[], None]] = deque()
        self._wake = os.eventfd(0, os.EFD_CLOEXEC | os.EFD_NONBLOCK)
        self._timers: dict[Callable[[], None], float] = {}
        self._unsent = bytearray()
        self._echo = b""
        self._banner = ""
        self._foreground = self._parked = self._gone = self._told_of_card = self._doubles_returns = False
        self._running = True
        # tcsetattr wakes a terminal's waiting writers. That edge tells us when the engine wants single keys.
        self._settings_watch = select.epoll()
        if shared:
            self._settings_watch.register(slave, select.EPOLLOUT | select.EPOLLET)

    def post(self, job: Callable[[], None]) -> None:
        self._jobs.append(job)
        os.eventfd_write(self._wake, 1)

    def run(self) -> None:
        # Signals are for the main thread. With SIGTTIN blocked, a read from the background fails and stops nobody.
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        try:
            while self._running:
                try:
                    self._turn()
                except termios.error:
                    self._hang_up()
        finally:
            if self._running:  # a fault of ours: nobody can answer cards here any more
                self._device.rescue()
                self._hang_up()

    def settle(self) -> None:
        """Bring the terminal's settings and the screen in line with what is going on now."""
        if self._gone or self._parked:
            self.cards.present(False, 0)
            if self._gone:
                self.cards.deny_all()
            return
        now, device, display = time.monotonic(), self._device, self._display
        was_foreground, self._foreground = self._foreground, device.in_foreground()
        if self._foreground and not was_foreground:
            self.resize()
            display.come_back()
        is_new = self.cards.present(self._foreground, now)
        prompt = self.cards.shown
        if prompt and self._shared:
            display.pause_pagers()
        if not (prompt or self._banner):
            display.uncover()
        self._choose_settings(again=not was_foreground)
        if prompt:
            display.show_card(prompt, len(self.cards.waiting), now)
            if is_new:
                display.write(b"\a")
            if now < prompt.armed_from:
                self._timers[self.settle] = prompt.armed_from
        elif self._banner:
            display.show_banner(self._banner)
        else:
            display.resume_pagers()
        if not display.screen.exact:
            self._nudge()
        if not self._foreground:
            self._timers[self.settle] = now + _BACKGROUND_SECONDS
            if self.cards.waiting and not self._told_of_card:
                display.print_notice("a card is waiting: bring this job back with `fg`, or use `stopline inbox`")
        self._told_of_card = bool(self.cards.waiting)
        display.prepare_rescue()

    def resize(self) -> None:
        with contextlib.suppress(OSError):  # the terminal has gone
            if self._device.copy_size_to(self._master):
                self._display.screen.resized()
        self._display.redraw()

    def resume(self) -> None:
        """After a stop, during which the shell may have changed anything."""
        self._parked = self._foreground = False

    def park(self) -> None:
        """Write out what the engine has said, and hand the terminal back as we found it."""
        self._parked, self._banner = True, ""
        self.cards.present(False, 0)
        self._display.uncover()
        for _ in range(64):  # far more than a pty holds, and an end even if something still writes
            self._read_output()
        if not self._running:
            self._display.write(self._display.screen.finish())
        if self._device.in_foreground():
            self._display.leave()
        else:
            self._device.write_all(bytes(self._display.unwritten))
            self._display.unwritten.clear()
        self._device.restore()
        self._display.resume_pagers()

    def stop(self) -> None:
        self._running = False
        self.park()

    def notice(self, text: str) -> None:
        display = self._display
        # A program that takes single keys keeps track of the cursor, so a line can't be slipped into its output.
        is_drawing = display.screen.modes.alternate or not termios.tcgetattr(self._master)[LFLAG] & termios.ICANON
        if self._foreground and not self._parked and (is_drawing or display.covered):
            display.keep_notice(text)
            self._banner = text
            self._timers.setdefault(self._end_banner, time.monotonic() + _BANNER_SECONDS)
        else:
            display.print_notice(text)

    def _choose_settings(self, again: bool) -> None:
        """A shared terminal is raw only while single keys are wanted."""
        device = self._device
        if self._foreground and not self._shared:
            if again:
                device.make_raw(keep_output=False, again=True)
            self._doubles_returns = False
            return
        engines = termios.tcgetattr(self._master)
        if self._foreground and (self.cards.shown or not reads_lines(engines)):
            device.make_raw(keep_output=translates_newlines(engines), again=again)
        elif device.is_raw:
            device.restore()
        self._doubles_returns = translates_newlines(engines) and translates_newlines(device.settings())

    def _turn(self) -> None:
        while self._jobs and self._running:
            self._jobs.popleft()()
        if not self._running:
            return
        for timer in [timer for timer, due in self._timers.items() if due <= time.monotonic()]:
            del self._timers[timer]
            timer()
        self.settle()
        self.cards.send_answers()
        events = self._wait()
        if self._wake in events:
            os.eventfd_read(self._wake)
        if self._settings_watch.fileno() in events:
            self._settings_watch.poll(0)
        terminal = events.get(self._device.fd, 0)
        if terminal & _GONE:
            self._hang_up()
        elif terminal & select.POLLIN:
            if self._device.is_raw:
                self._read_keys()
            else:
                self._timers[self._read_line] = time.monotonic() + _COURTESY_SECONDS
        if terminal & select.POLLOUT:
            self._display.flush()
        if self._unsent:
            self._send(b"")
        if events.get(self._master, 0) & select.POLLIN:
            until = time.monotonic() + _BURST_SECONDS
            while self._display.has_room and self._read_output() and time.monotonic() < until:
                pass

    def _wait(self) -> dict[int, int]:
        display = self._display
        waiter = polling({self._wake: select.POLLIN, self._settings_watch: select.POLLIN})
        waiter.register(self._master, select.POLLIN * display.has_room | select.POLLOUT * bool(self._unsent))
        if not self._gone:
            reading = self._device.is_raw or (self.wants_lines and self._read_line not in self._timers)
            reading &= self._foreground and not self._parked
            reading &= len(self._unsent) < _MOST_UNSENT or self.cards.shown is not None
            waiter.register(self._device.fd, select.POLLIN * reading | select.POLLOUT * bool(display.unwritten))
        due = min(self._timers.values(), default=None)
        return dict(waiter.poll(None if due is None else max(0, due - time.monotonic()) * 1000))

    def _read_output(self) -> bool:
        try:
            data = os.read(self._master, _CHUNK)
        except OSError:
            return False
        if self._echo:
            data, self._echo = data.removeprefix(self._echo), b""
        self._display.output(data.replace(b"\r\n", b"\n") if self._doubles_returns else data)
        return True

    def _read_keys(self) -> None:
        with contextlib.suppress(OSError):  # another reader was faster, or we have just lost the foreground
            self._route(os.read(self._device.fd, _CHUNK))

    def _route(self, data: bytes = b"") -> None:
        self._send(
            self.cards.route(
                data,
                time.monotonic(),
                brackets_are_ours=self._display.covered and not self._display.screen.modes.is_changed("2004"),
                engine_takes_signals=bool(termios.tcgetattr(self._master)[LFLAG] & termios.ISIG),
            )
        )
        if (deadline := self.cards.reader.deadline) is not None:
            self._timers[self._route] = deadline
        if data:
            self._end_banner()
            if self._shared:  # the rest of the pipeline may have written over the card
                self._display.redraw()

    def _read_line(self) -> None:
        """Pass on a line from a shared terminal, if nobody else has wanted it."""
        if self._parked or not reads_lines(self._device.settings()) or not has_event(self._device.fd, select.POLLIN):
            return
        with contextlib.suppress(OSError):
            line = os.read(self._device.fd, _CHUNK)
            self._echo = line.replace(b"\n", b"\r\n")  # the real terminal has shown it already
            self._send(line if line.endswith(b"\n") else line + termios.tcgetattr(self._master)[CC][termios.VEOF])

    def _send(self, data: bytes) -> None:
        if len(self._unsent) < 2 * _MOST_UNSENT:
            self._unsent += data
        with contextlib.suppress(BlockingIOError):
            del self._unsent[: os.write(self._master, self._unsent)]

    def _end_banner(self) -> None:
        self._banner = ""
        self._timers.pop(self._end_banner, None)

    def _nudge(self) -> None:
        """Make the engine draw everything again. Most ignore a SIGWINCH unless the size really changes."""
        self._display.screen.exact = True
        rows, columns = self._device.size()
        termios.tcsetwinsize(self._master, (rows, max(1, columns - 1)))
        self._timers[self.resize] = time.monotonic() + _NUDGE_SECONDS

    def _hang_up(self) -> None:
        was_gone, self._gone = self._gone, True
        self._timers.clear()
        self.cards.deny_all()
        self.cards.send_answers()
        self._display.uncover()
        self._display.resume_pagers()
        if not was_gone:
            self._on_hangup()
