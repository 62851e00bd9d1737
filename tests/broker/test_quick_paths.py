"""What the shortcuts for opens and changes must leave to the full handlers, or do just as those would."""

import errno
import stat
import subprocess

import psutil
from harness import STOPLINE


def test_a_mode_set_through_a_descriptor_of_the_persons_file_can_be_undone(box):
    (notes := box.project / "notes.txt").chmod(0o640)
    box.python("import os; os.fchmod(os.open('notes.txt', os.O_WRONLY), 0o777)")
    assert stat.S_IMODE(notes.stat().st_mode) == 0o777
    box.setup("stopline undo --yes")
    assert stat.S_IMODE(notes.stat().st_mode) == 0o640


def test_times_go_as_given_to_the_file_that_is_meant(box):
    result = box.python(
        "import os\n"
        "held = os.open('made', os.O_WRONLY | os.O_CREAT); os.utime(held, (5, 6))\n"
        "os.utime(os.path.abspath('notes.txt'), (7, 8), dir_fd=held)"
    )
    assert [(box.project / name).stat().st_mtime for name in ("made", "notes.txt")] == [6, 8], result.output


def test_another_name_for_a_key_is_not_removed_unasked(box):
    box.setup("ln .env plain")
    assert box.python("import os; os.unlink('plain')").kinds == ["key"]
    assert (box.project / "plain").exists()


def test_a_removal_reaches_the_journal(box):
    box.python("import os; os.unlink('notes.txt')")
    assert "deleted notes.txt" in box.setup("stopline diff")
    assert '"removed"' in box.setup("cat ~/.local/state/stopline/sessions/*/undo/journal.*")


def test_no_follow_and_a_missing_terminal_give_the_kernels_errors(box):
    box.setup("ln -s notes.txt pointer")
    result = box.python(
        "import os\n"
        "for path, flags in (('pointer', os.O_NOFOLLOW), ('/dev/tty', os.O_RDWR)):\n"
        "    try: os.open(path, flags)\n"
        "    except OSError as error: print(error.errno)"
    )
    assert result.stdout.split() == [str(errno.ELOOP), str(errno.ENXIO)], result.output


def test_a_rule_for_a_device_holds(box):
    box.configure("permission: {read: {/dev/urandom: deny}}")
    result = box.run("head -c 1 /dev/urandom | wc -c; head -c 1 /dev/zero | wc -c")
    assert result.stdout == "0\n1\n", result.output


def test_workers_keep_no_descriptor_of_a_call(box):
    box.setup("ln -s notes.txt pointer")
    (box.project / "calls.py").write_text(
        "import os\n"
        "for _ in range(1000):\n"
        "    for path in ('notes.txt', 'pointer', '/dev/null'): os.close(os.open(path, 0))\n"
        "    os.fchmod(held := os.open('new', os.O_WRONLY | os.O_CREAT), 0o600); os.close(held); os.unlink('new')\n"
        "    os.mkdir('folder'); os.rmdir('folder')\n"
        "print(flush=True); input()"
    )
    line, pipes = [STOPLINE, "run", "--", "python3", "calls.py"], dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(line, cwd=box.project, env=box.env, start_new_session=True, **pipes) as session:
        assert session.stdout.readline()
        counts = [each.num_fds() for each in psutil.Process(session.pid).children(recursive=True)]
        session.communicate(b"\n")
    assert len(counts) > 3 and max(counts) < 100
