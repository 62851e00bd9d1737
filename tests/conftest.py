import functools
import os
import shutil
import signal
import subprocess

import container_engine
import pytest
from harness import Box
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", parent=settings.get_profile("quick"), derandomize=False, max_examples=20_000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

# Under nohup or `&` these are ignored, and the programs that tests send them to would inherit that.
for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)

# What the tests under each path need besides Python, git and make. "namespaces" means that `unshare -rn` works.
NEEDS = {
    "settings/test_team.py": "namespaces",
    "network/": "namespaces ip nsenter cc musl-gcc go node npm curl openssl ssh sshd nscd chromium",
    "network/databases/": "psql mariadbd mariadb redis-server",
    "network/containers/": "busybox container-engine",
    "network/test_relay_clients.py": "pnpm cargo gh java wget dbus-run-session gnome-keyring-daemon secret-tool",
    "engines/test_concealing.py::test_a_shell_that": "zsh",
    "broker/test_placeholders.py::test_an_editors": "vim",
    "ui/terminal/test_terminal.py": "tmux vim less",
    "ui/test_inbox_screen.py": "tmux",
    "ui/web/test_page": "chromium",
    "ui/web/test_page_with_others.py": "xdg-open dbus-daemon notify-send",
    "broker/test_hostile.py::test_a_swap": "cc",
    "broker/test_hostile.py::test_other_calling_conventions": "cc",
    "broker/test_like_bare.py::test_handled_signals": "cc",
    "broker/test_like_bare.py::test_a_sanitizer": "cc",
    "session/test_surroundings.py::test_a_session_runs_on_conda": "micromamba",
    "engines/test_daily_use.py::test_the_keyring": "dbus-daemon gnome-keyring-daemon secret-tool",
    "engines/test_presets.py::test_an_engine_that_shares_its_memory": "cc",
    "undo/test_sandbox.py::test_undo_works_on_the_disk": "namespaces",
    "session/test_package_managers.py::test_installing": "pnpm npm",
    "session/test_package_managers.py::test_corepack": "corepack",
    "session/test_lifetime.py::test_a_full_disk": "namespaces",
}

# The tests here that start sessions are marked `slow`, which keeps `make test` under five minutes on two cores.
SLOW = (
    "engines/",
    "gateways/",
    "network/",
    "session/test_lifetime.py",
    "ui/",
    "undo/test_undo_property.py",
    "vm/",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.removeprefix("tests/").startswith(SLOW) and {"box", "lab", "vm"} & {*item.fixturenames}:
            item.add_marker("slow")


@functools.cache
def is_here(need):
    if need == "container-engine":
        return container_engine.is_installed()
    if need == "namespaces":
        return is_here("unshare") and subprocess.run(["unshare", "-rnm", "true"], capture_output=True).returncode == 0
    return bool(shutil.which(need, path=f"{os.environ['PATH']}:/usr/sbin"))


def pytest_runtest_setup(item):
    """A missing tool is a skip that says so. The sandbox itself is never a reason, and in CI nothing is."""
    needs = [need for path, names in NEEDS.items() if item.nodeid.startswith(f"tests/{path}") for need in names.split()]
    if missing := [need for need in needs if not is_here(need)]:
        (pytest.fail if os.environ.get("STOPLINE_TEST_EVERYTHING") else pytest.skip)(f"needs {', '.join(missing)}")


@pytest.fixture
def box(tmp_path, monkeypatch):
    """A throwaway home with a project. Code under test in this process sees that home too."""
    made = Box(tmp_path)
    monkeypatch.setenv("HOME", str(made.home))
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(made.project)
    return made
