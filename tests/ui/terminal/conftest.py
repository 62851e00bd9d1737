"""A real terminal (tmux) with a shell in it, for tests that look at the screen."""

import subprocess
import time

import pytest
from harness import wait_for

_PAUSE = "pause() { pauses=$((pauses + 1)); until test -e go$pauses; do sleep 0.05; done; }"
_MODES = (
    "alternate_on cursor_flag cursor_x cursor_y insert_flag keypad_cursor_flag keypad_flag mouse_any_flag "
    "mouse_button_flag mouse_sgr_flag origin_flag scroll_region_lower scroll_region_upper wrap_flag"
)


class Pane:
    def __init__(self, box):
        self.box, self.pauses = box, 0
        self.tmux("-f", "/dev/null", "new", "-d", "-x", "100", "-y", "30", "env PS1='ready$ ' bash --norc --noprofile")
        self.expect("ready$")

    def tmux(self, *arguments):
        command = ["tmux", "-S", "../../tmux", *arguments]  # relative, because a socket's path is limited
        options = {"cwd": self.box.project, "env": self.box.env, "capture_output": True, "text": True}
        return subprocess.run(command, check=arguments != ("kill-server",), **options).stdout

    def keys(self, *keys):
        self.tmux("send-keys", *keys)

    def enter(self, line):
        self.keys(line, "Enter")

    def run(self, script, before="", after=""):
        """Run a script in the sandbox. It can wait for `go()` with the shell function `pause`."""
        (self.box.project / "job.sh").write_text(f"{_PAUSE}\n{script}")
        self.enter(f"clear; {before} stopline run -- bash job.sh {after}")

    def go(self):
        self.pauses += 1
        (self.box.project / f"go{self.pauses}").touch()

    def paste(self, text):
        self.tmux("set-buffer", text)
        self.tmux("paste-buffer", "-p")

    def screen(self, *flags):
        return self.tmux("capture-pane", "-p", *flags)

    def value(self, name):
        return self.tmux("display", "-p", f"#{{{name}}}").strip()

    def modes(self):
        values = self.tmux("display", "-p", " ".join(f"#{{{name}}}" for name in _MODES.split()))
        return dict(zip(_MODES.split(), values.split(), strict=True))

    def picture(self):
        return self.screen("-e"), self.modes()

    def settings(self):
        return subprocess.check_output(["stty", "-g", "-F", self.value("pane_tty")])

    def until(self, condition):
        try:
            return wait_for(condition, 15)
        except AssertionError:
            pytest.fail(f"timed out with this on the screen:\n{self.screen()}")

    def expect(self, text):
        self.until(lambda: text in self.screen("-J"))

    def steady_picture(self):
        def twice_the_same():
            first = self.picture()
            time.sleep(0.2)
            return first if first == self.picture() else None

        return self.until(twice_the_same)

    def answer(self, *keys):
        self.expect("Choose with")
        self.keys(*(keys or ["Down"]))
        self.expect("Enter confirms")
        self.keys("Enter")

    def file(self, name):
        path = self.box.project / name
        return path.read_bytes() if path.exists() else b""

    def status(self):
        """Wait for the shell's prompt, and return the last exit status."""
        self.until(lambda: self.screen().rstrip().endswith("ready$"))
        self.enter("echo $? > status")
        return int(self.until(lambda: self.file("status")))


@pytest.fixture
def pane(box):
    made = Pane(box)
    yield made
    made.tmux("kill-server")
