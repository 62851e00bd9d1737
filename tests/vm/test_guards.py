"""The guard tests that lean most on the kernel, inside each supported one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

LISTS = {
    "core.txt": ["--yama"],
    "guards.txt": ["--yama", "--no-userns"],
    "network.txt": ["--yama"],  # These build their network out of user namespaces.
}
SETTINGS = {"STOPLINE_TEST_TRIES": "600", "STOPLINE_TEST_SEEDS": "10", "STOPLINE_TEST_PATIENCE": "4"}
PYTEST = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-q"]


def named_in(name):
    lines = Path(__file__).with_name(name).read_text().splitlines()
    return [f"tests/{line}" for line in lines if line and not line.startswith("#")]


@pytest.mark.parametrize("name", LISTS)
def test_every_listed_test_exists(vm, name):
    done = subprocess.run([*PYTEST, "--collect-only", *named_in(name)], cwd=vm.checkout, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.vm
@pytest.mark.timeout(1900)
@pytest.mark.parametrize("name", LISTS)
@pytest.mark.parametrize("kernel", ["6.1", "6.12"])
def test_the_guards_hold(vm, kernel, name):
    settings = [f"--env={variable}={os.environ.get(variable, usual)}" for variable, usual in SETTINGS.items()]
    tests = [*PYTEST, "--tb=short", "--durations=5", "--basetemp=/home/stopline-guest/tests", *named_in(name)]
    done = vm.run(
        *("--kernel", kernel, *LISTS[name], *settings, "--timeout", 1800),
        *("--", "sh", "-c", 'uname -r; exec "$@"', "sh", *tests),
    )
    print(output := done.stdout.decode(), done.stderr.decode())
    assert done.returncode == 0
    assert output.startswith(f"{kernel}.")
    assert "skipped" not in output.splitlines()[-1]
