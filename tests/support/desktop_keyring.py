"""A session bus of the test's own, with GNOME's keyring on it."""

import contextlib
import subprocess

from harness import wait_for


@contextlib.contextmanager
def keyring_for(box, inside=""):
    """`inside` is a command that enters the namespace in which the engine will run."""
    box.env["DBUS_SESSION_BUS_ADDRESS"] = address = f"unix:path={box.root}/bus"
    (settings := box.root / "bus.conf").write_text(
        f"<busconfig><listen>{address}</listen><policy context='default'><allow send_destination='*'/>"
        "<allow receive_sender='*'/><allow own='*'/></policy></busconfig>"
    )
    (password := box.root / "password").write_text("open")
    started = []

    def start(line):
        words = ["sh", "-c", f"exec {inside} {line}"]
        started.append(subprocess.Popen(words, env=box.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))

    try:
        start(f"dbus-daemon --nofork --config-file={settings}")
        wait_for((box.root / "bus").exists)
        start(f"gnome-keyring-daemon --foreground --unlock --components=secrets < {password}")
        store = f"printf SECRET-mail | {inside} secret-tool store --label mail service mail"
        wait_for(lambda: box.host(store).status == 0)
        yield
    finally:
        for process in reversed(started):
            process.kill()
            process.wait()
