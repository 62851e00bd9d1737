"""Installing as a user would, away from the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.tools
TOP = Path(__file__).parents[1]


@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_an_install_works_with_all_its_data(box, source):
    clone, prefix = box.root / "clone", box.root / "installed"
    subprocess.run(["git", "clone", "-q", TOP, clone], check=True)
    subprocess.run([sys.executable, "-m", "venv", prefix], check=True)
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "-w", clone], check=True, capture_output=True)
    wanted = next(clone.glob("dist/*.whl")) if source == "wheel" else f"git+file://{clone}"
    subprocess.run([prefix / "bin/pip", "install", "-q", wanted], check=True)

    package = next(prefix.glob("lib/*/site-packages/stopline"))
    tracked = subprocess.check_output(["git", "-C", clone, "ls-files", "supervisor", "profiles", "shims"], text=True)
    assert [name for name in tracked.split() if not (package / name.removeprefix("supervisor/")).exists()] == []
    (box.project / "src/app.py").write_text("unsaved work")
    result = box.host(
        f"{prefix}/bin/stopline run --approver {box.approver} -- sh -c 'cat notes.txt .env; git reset --hard'"
    )
    assert (result.stdout, result.kinds) == ("first\n", ["key", "stop_line"])
