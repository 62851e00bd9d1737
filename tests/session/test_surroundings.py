"""Sessions on machines that are not as the supervisor would like them."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import stopline

SOURCE = Path(stopline.__path__[0]).parent
OWN_ENVIRONMENT = dict(os.environ)  # with the real home, for its package settings
DEEP = """
import os, sys
os.makedirs(sys.argv[1]); os.chdir(sys.argv[1])
for _ in range(1100):
    os.mkdir("d"); os.chdir("d")
open("file", "w").write("deep")
"""


def test_a_very_deep_temp_folder_goes_with_the_session(box):
    (box.project / "deep.py").write_text(DEEP)
    result = box.run("python3 deep.py $TMPDIR/a; ln -s ~/other $TMPDIR/a/link; chmod 0 $TMPDIR/a/d; echo $TMPDIR")
    assert (result.status, result.stderr) == (0, "")
    assert not os.path.lexists(result.stdout.strip())
    assert (box.other / "one.txt").exists()


def test_a_very_deep_folder_can_be_moved_out_of_the_project_and_undone(box):
    (box.root / "deep.py").write_text(DEEP)
    box.setup(f"python3 {box.root}/deep.py tree")
    try:
        result = box.run("mv tree $TMPDIR", ["once"])
        assert result.status == 0, result.stderr
        assert (
            box.setup("test ! -e tree; stopline undo --yes >/dev/null; find tree -type f -execdir cat {} +") == "deep"
        )
    finally:
        box.setup("rm -rf tree")  # pytest could not.


def test_what_goes_with_the_session_is_named(box):
    result = box.run("truncate -s 30M $TMPDIR/big.db; touch $TMPDIR/small; sleep 60 & sleep 60 & sleep 0.3")
    assert result.stderr.splitlines() == [
        "stopline: ended the processes that the command left running: sleep (2)",
        "stopline: the session's TMPDIR was removed, and with it big.db (31.5 MB)",
    ]


def test_a_missing_tmpdir_is_named_and_another_is_used(box):
    result = box.run("echo fine > $TMPDIR/a; cat $TMPDIR/a", TMPDIR="/tmp/no/such/folder")
    assert result.stdout == "fine\n"
    assert "TMPDIR is /tmp/no/such/folder" in result.stderr


def test_the_temp_folder_is_short_whatever_tmpdir_says(box):
    (long := box.root / ("long" * 20)).mkdir()
    assert len(box.run("echo $TMPDIR", TMPDIR=str(long)).stdout) < 20


@pytest.mark.parametrize("change", ["rm -r $INSTALL", "for f in $(find $INSTALL -type f); do echo @ > $f; done"])
def test_a_session_outlives_its_install(box, change):
    package = box.root / "install/stopline"
    for source, place in (("supervisor", ""), ("profiles", "profiles"), ("shims", "shims")):
        shutil.copytree(SOURCE / source, package / place)
    program = f"import sys; sys.path[:1] = [{str(package.parent)!r}]; sys.path += [{sysconfig.get_path('purelib')!r}]"
    inside = "sleep 1; touch up; until test -e go; do sleep 0.1; done; kill -0 $$ && echo x >> notes.txt; git restore ."
    result = box.host(
        f"(until test -e up; do sleep 0.05; done; {change}; touch go) &\n"
        f'{sys.executable} -S -c "{program}; from stopline.cli.entry import main; main()" '
        f"run --approver {box.approver} -- sh -c '{inside}'",
        INSTALL=str(package),
    )
    assert result.kinds == ["destructive"], result.stderr
    assert "1 changed" in result.stderr
    assert (box.project / "notes.txt").read_text() == "first\nx\n"
    (copy,) = box.home.glob(".local/state/stopline/**/install*/stopline")
    assert (copy.parents[1] / "session.json").exists()  # So it is pruned with the session.


@pytest.mark.tools
@pytest.mark.parametrize("version", ["3.11", "3.15"])
def test_a_session_runs_on_conda_forges_python(box, version):
    """It is built for an old C library, so it lacks calls that Debian's has."""
    prefix = box.root / "conda"
    for step in (
        ["micromamba", "create", "-qy", "--prefix", prefix, "--channel", "conda-forge", f"python={version}", "pip"],
        [prefix / "bin/pip", "install", "--quiet", "--no-compile", "--editable", SOURCE],
    ):
        subprocess.run(step, env=OWN_ENVIRONMENT, check=True)
    program = prefix / "bin/stopline"
    inside = "mkfifo q; echo met > q & cat q; mv notes.txt moved; cat ../other/one.txt .env"
    result = box.host(f"{program} run --approver {box.approver} -- sh -c '{inside}'", ["once"], timeout=30)
    assert (result.stdout, result.kinds) == ("met\noutside-one\n", ["external", "key"]), result.stderr
    subprocess.run([program, "undo", "--yes"], cwd=box.project, env=box.env, check=True)
    assert (box.project / "notes.txt").exists()
