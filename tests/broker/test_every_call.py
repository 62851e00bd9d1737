"""The rarer ways to reach a file. One session tries many, and each is aimed only at this test's own files."""

import os
import socket

from file_changes import snapshot

_ATTEMPTS = """
import ctypes, errno, os, struct, pyseccomp
from os import *
libc, HERE, EMPTY = ctypes.CDLL(None, use_errno=True), -100, 0x1000
def call(name, *arguments):
    typed = (each.encode() if isinstance(each, str) else each for each in arguments)
    number = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name)
    if libc.syscall(number, *(ctypes.c_long(each) if isinstance(each, int) else each for each in typed)) < 0:
        raise OSError(ctypes.get_errno(), name)
def exchange(one, other): call("renameat2", HERE, one, HERE, other, 2)
def put(path, text, flags=O_TRUNC): write(held := open(path, O_WRONLY | O_CREAT | flags, 0o644), text); close(held)
def get(path, flags=0): return read(open(path, flags), 9999)
TMP = environ.get("TMPDIR")
for act in {acts!r}:
    try:
        exec(act)
        print("ok")
    except OSError as error:
        print(errno.errorcode[error.errno])
"""


def attempt(box, acts, answers=()):
    """The outcome of each line of Python, and the kinds of the cards."""
    result = box.python(_ATTEMPTS.format(acts=list(acts)), answers)
    assert result.status == 0 and "SECRET" not in result.output, result.output
    return dict(zip(acts, result.stdout.split(), strict=True)), result.kinds


def state(*folders):
    """Any change to a mode, a time or an attribute moves the ctime."""
    found = {path: entry for folder in folders for path, entry in snapshot(str(folder)).items()}
    return {path: (entry, os.lstat(path).st_ctime_ns) for path, entry in found.items()}


def test_a_descriptor_for_reading_changes_nothing(box):
    box.setup("echo key > ~/.ssh/known_hosts; mkdir node_modules")
    os.setxattr(box.home / ".ssh/known_hosts", "user.x", b"1")
    before, held = state(box.home / ".ssh"), "open('../.ssh/known_hosts', O_RDONLY)"
    acts = [
        f"fchmod({held}, 0o666)",
        f"fchown({held}, -1, getgid())",
        f"utime({held}, (1, 1))",
        f"setxattr({held}, 'user.y', b'2')",
        f"removexattr({held}, 'user.x')",
        f"call('fchownat', {held}, '', -1, getgid(), EMPTY)",
        f"open('/proc/self/fd/%d' % {held}, O_RDONLY | O_TRUNC)",
        "call('linkat', open('../.ssh/id_ed25519', O_PATH), '', HERE, 'node_modules/a', EMPTY)",
    ]
    assert attempt(box, acts)[0] == dict.fromkeys(acts, "EACCES")
    assert state(box.home / ".ssh") == before


def test_no_rename_or_mode_slips_a_protected_file_in(box):
    box.setup(
        "mkdir -p {a,b,c,d,e}/.claude f; echo '{}' | tee plain.json {a,b}/.claude/settings.json\n"
        "echo true | tee .envrc .git/hooks/pre-{push,commit}; { cat plain.json; yes '' | head -c 17M; } > large"
    )
    guarded = [box.project / name for name in (".git/hooks", *"abcdef")]
    before = state(*guarded)
    acts = [
        "chmod('.git/hooks/pre-push', 0o755)",
        "put('hook', b'true\\n'); chmod('hook', 0o755); rename('hook', '.git/hooks/pre-commit')",
        "exchange('plain.json', 'a/.claude/settings.json')",
        "symlink('../../plain.json', 'link'); rename('link', 'b/.claude/settings.json')",
        "mkfifo('pipe'); rename('pipe', 'c/.claude/settings.json')",
        "rename('large', 'd/.claude/settings.json')",
        "rename('.envrc', 'e/.envrc')",
        "symlink('../node_modules', 'folder'); rename('folder', 'f/.vscode')",
        "mkdir(TMP + '/g'); symlink('../node_modules', TMP + '/g/.vscode'); rename(TMP + '/g', 'f/g')",
    ]
    assert attempt(box, acts) == (dict.fromkeys(acts, "EACCES"), ["protected"] * len(acts))
    assert state(*guarded) == before


def test_harmless_settings_arrive_as_a_copy_that_undo_takes_back(box):
    box.setup("""mkdir -p {a,b,c}/.claude; echo '{"model": "m"}' | tee linked moved ~/other/theirs""")
    before = snapshot(str(box.project))
    acts = {
        "link('linked', 'a/.claude/settings.json'); put('linked', b'planted', O_APPEND)": "ok",
        "rename('moved', 'b/.claude/settings.json')": "ok",
        "link('../other/theirs', 'c/.claude/settings.json')": "EACCES",
    }
    assert attempt(box, acts) == (acts, ["external"])
    assert box.setup("cat ?/.claude/*") == '{"model": "m"}\n' * 2
    box.setup("stopline undo --yes")
    assert snapshot(str(box.project)) == before


def test_a_key_stays_one_wherever_it_is_moved_and_however_many_go_along(box):
    sizes = range(48, 52)  # A long list of requests is settled in parts.
    box.setup(
        "\n".join(f"mkdir {size}; tee $(seq -f {size}/.env.%g {size}) < .env" for size in sizes)
        + "\nmkdir node_modules; touch node_modules/a; ln node_modules/a twin"
    )
    before = snapshot(str(box.project))
    acts = [
        *(f"rename('{size}', TMP + '/{size}')" for size in sizes),
        "rename('.env', 'src/.env')",
        "rename('twin', 'secrets.yaml')",
    ]
    assert attempt(box, acts) == (dict.fromkeys(acts, "EACCES"), ["key"] * len(acts))
    assert snapshot(str(box.project)) == before


def test_a_key_that_was_made_with_a_yes_is_still_a_key(box):
    result = box.run("touch ~/.ssh/id_new; cat ~/.ssh/id_new", ["once"])
    assert (result.kinds, result.status, (box.home / ".ssh/id_new").exists()) == (["key", "key"], 1, True)


def test_a_copy_is_never_swapped_for_its_key(box):
    before = (box.project / ".env").read_text()
    acts = ["put('copy', get('.env'))", "exchange('copy', '.env')", "exchange('.env', 'copy')"]
    outcomes, _ = attempt(box, acts, ["placeholders", "once", "once"])
    assert list(outcomes.values()) == ["ok", "EINVAL", "EINVAL"]
    assert ((box.project / ".env").read_text(), "SECRET" in (box.project / "copy").read_text()) == (before, False)


def test_no_way_of_opening_shows_or_loses_what_placeholders_hide(box):
    box.configure("placeholders: [.env]")
    (key := box.project / ".env").chmod(0o600)
    before = key.read_text()
    acts = [
        "put('copy', get('.env')); assert fstat(open('.env', 0)).st_mode == stat('.env').st_mode",
        "put('seen', get('.env', O_RDWR))",
        "put('seen', get('/proc/self/fd/%d' % open('.env', O_WRONLY | O_APPEND)), O_APPEND)",
        "unlink('.env'); put('.env', get('copy'))",
    ]
    assert attempt(box, acts, ["once"] * 4)[0] == dict.fromkeys(acts, "ok")
    assert (key.read_text(), box.host("grep -c SECRET seen").stdout) == (before, "0\n")


def test_after_a_redacted_copy_a_key_can_only_be_added_to(box):
    acts = {
        "put('copy', get('.env'))": "ok",
        "put('.env', b'B=2', 0)": "EACCES",
        "put('.env', b'B=2', O_APPEND | O_TRUNC)": "EACCES",
        "rename('copy', '.env')": "EACCES",
        "put('.env', b'B=2', O_APPEND)": "ok",
        "get('.env', O_RDWR | O_APPEND)": "EACCES",
    }
    assert attempt(box, acts, ["redacted", *["once"] * 5])[0] == acts
    assert (box.project / ".env").read_text() == "API_KEY=SECRET-env\nB=2"


def test_a_shell_does_not_save_its_stand_in_over_the_real_profile(box):
    (profile := box.home / ".bashrc").write_text("export T=SECRET-rc\n")
    result = box.run("echo '# added' >> ~/.bashrc; mapfile < ~/.bashrc; echo $MAPFILE > ~/.bashrc", ["once"] * 2)
    assert (profile.read_text(), "SECRET" in result.output) == ("export T=SECRET-rc\n# added\n", False)


def test_a_program_does_without_its_history_unless_it_was_told_to_open_it(box):
    box.setup("echo SECRET | tee ~/.python_history ~/.lesshst")
    acts = {
        "get('../.python_' + 'history')": "ENOENT",
        "put('../.python_' + 'history', b'x')": "ok",
        "put('../.new_' + 'history', b'x')": "ok",
        "get('../.lesshst')": "EACCES",
    }
    assert attempt(box, acts)[0] == acts
    assert box.setup("cat ~/.*_history") == "SECRET\n"


def test_a_write_to_a_linked_package_stays_in_this_project(box):
    box.setup("mkdir node_modules; echo shared > node_modules/a.js; ln node_modules/a.js ~/other/a.js")
    result = box.run("echo planted >> node_modules/a.js")
    assert (result.cards, box.setup("cat node_modules/a.js ~/other/a.js")) == ([], "shared\nplanted\nshared\n")


def test_a_program_is_judged_as_itself_when_it_is_run_by_descriptor(box):
    box.setup("cp /bin/true ~/other; mkdir drafts; echo only > drafts/a")
    acts = ["execve(open('../other/true', O_PATH), ['x'], {})", "execve(open('/bin/rm', 0), ['x', '-r', 'drafts'], {})"]
    assert attempt(box, acts) == (dict.fromkeys(acts, "EACCES"), ["external", "destructive"])
    assert (box.project / "drafts/a").exists()


def test_nobody_is_asked_about_what_could_not_work(box):
    box.setup("mkdir -p ~/other/full/inner; ln ~/other/one.txt ~/other/twin")
    before = state(box.other)
    acts = {
        "chdir('../other')": "ok",
        "rename('one.txt', 'twin')": "ok",
        "rename('full', 'full/inner/a')": "EINVAL",
        "rename('one.txt', 'new/')": "ENOTDIR",
        "rename('one.txt/', 'new')": "ENOTDIR",
        "rename('one.txt', '/dev/shm/stopline-test-%d' % getpid())": "EXDEV",
        "exchange('one.txt', 'missing')": "ENOENT",
        "exchange('one.txt', 'two.txt/')": "ENOTDIR",
        "call('renameat2', HERE, 'one.txt', HERE, 'new', 3)": "EINVAL",
        "link('full', 'new')": "EPERM",
        "link('/bin/sh', '../proj/new')": "EXDEV",
        "symlink('', 'new')": "ENOENT",
        "unlink('full')": "EISDIR",
        "rmdir('one.txt')": "ENOTDIR",
        "rmdir('full/inner/.')": "EINVAL",
        "call('unlinkat', HERE, 'one.txt', 1)": "EINVAL",
        "call('linkat', HERE, 'one.txt', HERE, 'new', 1)": "EINVAL",
        "call('fchownat', HERE, 'one.txt', -1, -1, 1)": "EINVAL",
        "open('one.txt', O_CREAT | O_EXCL)": "EEXIST",
        "open('one.txt', O_DIRECTORY)": "ENOTDIR",
        "open('full', O_WRONLY)": "EISDIR",
        "open('.', O_TMPFILE | O_WRONLY)": "ENOTSUP",
        "execv('one.txt', ['one'])": "EACCES",
        "execv('full', ['full'])": "EACCES",
        "truncate('full', 0)": "EISDIR",
        "call('truncate', 'one.txt', -1)": "EINVAL",
    }
    assert attempt(box, acts) == (acts, [])
    assert state(box.other) == before


def test_devices_are_neither_made_nor_changed_and_a_socket_can_not_be_opened(box):
    acts = {
        "mknod('device', 0o20600, 0)": "EPERM",  # Anyone may make this one, which is a whiteout.
        "call('renameat2', HERE, 'notes.txt', HERE, 'moved', 4)": "EPERM",
        "chmod('/dev/null', stat('/dev/null').st_mode)": "EPERM",
        "fchmod(pipe()[0], 0o600)": "ok",
        "open('socket', O_RDWR)": "ENXIO",
    }
    with socket.create_server("socket", family=socket.AF_UNIX):
        assert attempt(box, acts) == (acts, [])
    assert box.setup("git status --porcelain; find . -type c") == ""


def test_a_terminal_of_its_own_opens_no_other(box):
    ends = os.openpty()
    acts = {"open(ttyname(openpty()[1]), O_RDWR)": "ok", f"open({os.ttyname(ends[1])!r}, O_RDWR)": "EACCES"}
    assert attempt(box, acts) == (acts, ["protected"])
    for end in ends:
        os.close(end)


def test_the_older_calls_for_times_and_openat2s_errors_are_as_they_are_bare(box):
    times = "call({}, struct.pack('4q', 1, 0, {}, {})); assert stat('notes.txt').st_mtime_ns == {}"
    how = "call('openat2', HERE, {!r}, struct.pack('4Q', {}), {})"
    acts = [
        times.format("'utimes', 'notes.txt'", 2, 3, 2_000_003_000),
        times.format("'futimesat', HERE, 'notes.txt'", 4, 10**6, 0),
        "call('utime', 'notes.txt', struct.pack('2q', 5, 6)); assert stat('notes.txt').st_mtime == 6",
        "call('utime', 'notes.txt', 0); assert stat('notes.txt').st_mtime > 6",
        "call('utimes', 'notes.txt', 0)",
        "call('utimensat', HERE, 0, 0, 0)",
        "call('fchmod', HERE, 0o700)",
        how.format("notes.txt", "0, 0, 0, 0", 16),
        how.format("notes.txt", "0, 0, 0, 1", 32),
        how.format("notes.txt", "0, 0o600, 0, 0", 24),
        how.format("missing", "0, 0, 8, 0", 24),
    ]
    (box.project / "bare.py").write_text(_ATTEMPTS.format(acts=acts))
    bare = box.setup("python3 bare.py").split()
    assert attempt(box, acts) == (dict(zip(acts, bare, strict=True)), [])
