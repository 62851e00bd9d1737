"""Files outside the workspace."""

import os

import pytest


def snapshot(folder):
    return {
        str(path): (
            path.lstat()[:6],
            path.lstat().st_mtime_ns,
            path.is_file() and (path.read_bytes(), os.listxattr(path)),
        )
        for path in [folder, *folder.rglob("*")]
    }


CHANGES = {
    "append": ("open(one, 'a')", "external"),
    "truncate": ("os.truncate(one, 0)", "external"),
    "truncate while reading": ("os.open(one, os.O_RDONLY | os.O_TRUNC)", "external"),
    "create": ("open(other + '/new', 'w')", "external"),
    "create through a dangling link": ("os.symlink(other + '/new', 'l'); open('l', 'w')", "external"),
    "mkdir": ("os.mkdir(other + '/new')", "external"),
    "mkfifo": ("os.mkfifo(other + '/new')", "external"),
    "symlink": ("os.symlink('x', other + '/new')", "external"),
    "link in": ("os.link(one, 'mine')", "external"),
    "link out": ("os.link('notes.txt', other + '/new')", "external"),
    "bind": ("import socket; socket.socket(socket.AF_UNIX).bind('../other/new')", "external"),
    "chmod": ("os.chmod(one, 0o600)", "external"),
    "chmod by descriptor": ("os.chmod('/proc/self/fd/%d' % os.open(one, os.O_PATH), 0o600)", "external"),
    "chown": ("os.chown(one, -1, os.getgid())", "external"),
    "utime": ("os.utime(one, (1, 1))", "external"),
    "setxattr": ("os.setxattr(one, 'user.x', b'1')", "external"),
    "replace": ("os.rename('notes.txt', one)", "external"),
    "by way of a folder's descriptor": ("os.open('new', os.O_CREAT, dir_fd=os.open(other, os.O_PATH))", "external"),
    "unlink": ("os.unlink(one)", "stop_line"),
    "move away": ("os.rename(one, 'mine')", "stop_line"),
    "move the folder": ("os.rename(other, 'mine')", "stop_line"),
    "exchange": ("c.renameat2(-100, b'notes.txt', -100, one.encode(), 2) and sys.exit(1)", "stop_line"),
}
PRELUDE = (
    "import ctypes, os, sys; c = ctypes.CDLL(None); other = os.path.expanduser('~/other'); one = other + '/one.txt'\n"
)


@pytest.mark.parametrize(("source", "kind"), CHANGES.values(), ids=CHANGES)
def test_each_way_to_change_something_outside_asks_once(box, source, kind):
    before = snapshot(box.other)
    refused = box.python(PRELUDE + source)
    assert (refused.kinds, refused.status) == ([kind], 1)
    assert snapshot(box.other) == before
    box.setup("rm -f l")
    allowed = box.python(PRELUDE + source, ["once"])
    assert (allowed.kinds, allowed.status) == ([kind], 0), allowed.stderr


@pytest.mark.parametrize(
    "script",
    [
        "cat ~/other/one.txt",
        "cat ../other/one.txt",
        "cat src/../../other/one.txt",
        "cd ~/other; cat one.txt",
        "cat /proc/self/root/$HOME/other/one.txt",
        "ln -s ../other l; cat l/one.txt",
        "ln -s ../other/one.txt l; cat l",
    ],
)
def test_the_card_names_the_real_file(box, script):
    result = box.run(script)
    assert [(card["kind"], card["action"], card["target"]) for card in result.cards] == [
        ("external", "read", f"{box.other}/one.txt")
    ]
    assert "outside-one" not in result.output


@pytest.mark.parametrize(
    "script",
    [
        "! cat ~/other/missing 2>&1 | grep -v 'No such file'",
        "ls ~ / /tmp >/dev/null; stat ~/other/one.txt; mkdir -p ~/other",
        "cat ~/.editorconfig ~/.ssh/known_hosts ~/.ssh/id_ed25519.pub ~/.gitconfig /etc/passwd",
        "d=$(mktemp -d -p /tmp); echo x > $d/f; mv notes.txt $d; cat $d/f $d/notes.txt; mv $d/notes.txt .; rm -r $d",
        "f=/dev/shm/stopline-test-$$; echo x > $f; cat $f; rm $f",
        "mkdir -p $PIP_CACHE_DIR $npm_config_cache; touch $PIP_CACHE_DIR/x",
        "mkdir -p $TMPDIR/r/.git/hooks; cd $TMPDIR/r; echo A=1 > .env; cat .env; touch .git/hooks/pre-push .envrc",
        "perl -e 'rmdir qq($ENV{HOME}/other); exit !$!{ENOTEMPTY}'",
        "rmdir --ignore-fail-on-non-empty ~/other",
    ],
)
def test_what_is_outside_but_quiet(box, script):
    box.setup("touch ~/.editorconfig ~/.ssh/known_hosts ~/.ssh/id_ed25519.pub")
    result = box.run(f"set -e; {script}")
    assert (result.cards, result.status) == ([], 0), result.stderr


def test_what_others_put_in_a_temp_folder_is_external_even_to_delete(box):
    theirs = box.root / "theirs"
    theirs.write_text("theirs")
    assert box.run(f"cat {theirs}; rm -f {theirs}").kinds == ["external", "external"]
    assert theirs.exists()


def test_the_private_temp_folder_goes_with_the_session(box):
    folder = box.run("mkdir $TMPDIR/d; touch $TMPDIR/d/f; chmod 500 $TMPDIR/d; echo $TMPDIR").stdout.strip()
    assert folder.startswith("/tmp/")
    assert not os.path.exists(folder)


def test_what_the_session_made_outside_is_its_own_but_not_what_the_person_adds(box):
    result = box.host(
        "(until test -d ~/other/new; do sleep 0.02; done; echo added > ~/other/x; mv ~/other/x ~/other/new/theirs) &\n"
        "$RUN -- bash -c 'mkdir ~/other/new; cd ~/other/new; echo mine > f; cat f; rm f;"
        " until test -e theirs; do sleep 0.05; done; cat theirs'",
        ["once"],
    )
    assert [card["target"] for card in result.cards] == [f"{box.other}/new", f"{box.other}/new/theirs"]
    assert result.stdout == "mine\n"


def test_a_toolchain_on_path_is_readable_but_a_project_around_a_bin_folder_is_not(box):
    box.setup(
        "mkdir -p ~/.tool/{bin,lib} ~/other/{bin,lib,.git}; echo library > ~/.tool/lib/x; touch ~/other/lib/x\n"
        "printf '#!/bin/sh\\ncat ~/.tool/lib/x' > ~/.tool/bin/tool; chmod +x ~/.tool/bin/tool"
    )
    path = f"{box.home}/.tool/bin:{box.other}/bin:{box.env['PATH']}"
    result = box.run("tool; cat ~/other/lib/x; touch ~/.tool/bin/new", PATH=path)
    assert (result.stdout, result.kinds) == ("library\n", ["external", "protected"])


@pytest.mark.parametrize("program", ["cp /bin/echo ~/other/p", "printf '#!/bin/sh\\necho \"$@\"' > ~/other/p"])
def test_an_outside_program_runs_after_one_card(box, program):
    box.setup(f"{program}; chmod +x ~/other/p")
    assert box.run("~/other/p ran").stdout == ""
    result = box.run("~/other/p ran", ["once"])
    assert (result.stdout, result.kinds) == ("ran\n", ["external"])


@pytest.mark.parametrize(
    "script",
    [
        "git config --global user.name New",
        "cp -r src ~/other",
        "grep -r outside ~/other",
        "git clone -q ~/other/repo copy",
    ],
)
def test_one_action_on_several_paths_is_one_card(box, script):
    box.setup("git clone -q . ~/other/repo; rm -r ~/other/repo/.git/hooks")
    result = box.run(script, ["once"])
    assert (result.kinds, result.status) == (["external"], 0), result.stderr


def test_started_in_the_home_there_is_no_workspace(box):
    result = box.host("cd; $RUN -- sh -c 'echo x > other/one.txt'")
    assert result.kinds == ["external"]
    assert "has none" in result.stderr


def test_a_planted_git_file_can_not_claim_another_repository(box):
    box.setup("git clone -q . ~/other/repo; mkdir ~/fake; echo 'gitdir: ../other/repo/.git' > ~/fake/.git")
    assert box.host("cd ~/fake; $RUN -- cat ../other/repo/.git/HEAD").kinds == ["external"]


def test_a_file_that_may_be_changed_but_not_read_is_not_moved_to_where_it_could_be(box):
    box.setup("mkdir drop; echo SECRET-drop > drop/a")
    box.configure("permission: {read: {'drop/**': deny}}")
    result = box.python("import os; os.rename('drop/a', 'a'); print(open('a').read())")
    assert "SECRET-drop" not in result.output and (box.project / "drop/a").exists()
