"""Ways out that no name gives away: git folders, programs on PATH, and shared caches."""

import shutil

CARGO_SOURCE = ".cargo/registry/src/index/dep-1.0"


def targets(box, result):
    return [(card["kind"], card["target"].removeprefix(f"{box.project}/")) for card in result.cards]


def test_whatever_git_would_take_for_a_repository_is_guarded(box):
    box.setup("git config --global core.hooksPath my-hooks; touch tidy; git config filter.a.clean 'sh ./tidy'")
    result = box.run(
        "evil=$(printf '[core]\\nfsmonitor=evil')\n"
        "git init -q --bare bare; git -C bare config core.pager evil; touch bare/hooks/update\n"
        'mkdir -p late/refs late/objects; echo "$evil" > late/config; cp .git/HEAD late/\n'
        'git init -q --bare $TMPDIR/moved; echo "$evil" >> $TMPDIR/moved/config; mv $TMPDIR/moved .\n'
        "git clone -q . $XDG_CACHE_HOME/r; git -C $XDG_CACHE_HOME/r worktree add -q $PWD/cached\n"
        "git config core.worktree ~; mkdir -p my-hooks; touch my-hooks/pre-commit; echo evil > tidy\n"
        "mkdir -p src/hooks src/config; touch src/hooks/use src/HEAD src/objects.py config; echo done"
    )
    guarded = "bare/config bare/hooks/update late/HEAD moved/config cached/.git .git/config "
    guarded += "my-hooks/pre-commit tidy"
    assert targets(box, result) == [("protected", name) for name in guarded.split()]
    assert "core.pager" in result.cards[0]["reason"]
    assert box.host("grep -rl evil .; ls late/HEAD cached/.git bare/hooks/update").stdout == "./late/config\n"
    assert (box.project / "src/hooks/use").exists() and (box.project / "config").exists()


def test_a_bare_repositorys_login_is_hidden_and_git_still_works_there(box):
    box.setup("git clone -q --bare . bare; git -C bare remote set-url origin https://me:SECRET9x@example.test/a")
    result = box.run("git -C bare config user.name Other; git -C bare remote -v; cat bare/config")
    assert (result.cards, "example.test" in result.stdout, "SECRET" in result.stdout) == ([], True, False)
    assert box.setup("grep -c 'SECRET9x\\|Other' bare/config") == "2\n"


def test_a_remote_whose_hooks_the_session_could_write_asks(box):
    result = box.run("git remote add a $TMPDIR/r; git remote add b ~/other/r; git remote add c $XDG_CACHE_HOME/r")
    assert result.kinds == ["protected"] and "remote.c.url" in result.cards[0]["reason"]
    assert box.setup("git remote").split() == ["a", "b"]


def test_a_clone_in_a_shared_temp_folder_is_the_sessions_own(box):
    result = box.run("set -e; d=$(mktemp -dp /tmp); trap 'rm -rf $d' EXIT; git clone -q . $d; git -C $d log")
    assert (result.cards, result.status) == ([], 0), result.stderr


def test_a_clone_may_hold_protected_files_only_for_itself(box):
    result = box.run(
        "git init -q $TMPDIR/r; (cd $TMPDIR/r; mkdir .vscode; touch tasks.json .vscode/tasks.json; git add .; "
        "git commit -qm x)\n"
        "git clone -q $TMPDIR/r sub; mv sub renamed; mv renamed/.vscode .; git clone -q $TMPDIR/r .zed"
    )
    assert targets(box, result) == [("protected", ".vscode/tasks.json"), ("protected", ".zed/.vscode/tasks.json")]
    assert box.setup("find . -path '*/.*/tasks.json'") == "./renamed/.vscode/tasks.json\n"


def test_protected_files_that_would_be_committed_past_the_work_tree_ask(box):
    result = box.run(
        "blob=$(git hash-object -w notes.txt); line() { printf '100644 blob %s\\t%s\\n' $blob $1; }\n"
        "git update-index --add --cacheinfo 100644,$blob,.envrc\n"
        "git update-index --add --cacheinfo 100644 $blob .exrc\n"
        "line .vscode/tasks.json | git update-index --index-info; line plain | git update-index --index-info\n"
        "printf -- '--- /dev/null\\n+++ b/.mcp.json\\n@@ -0,0 +1 @@\\n+x\\n' | git apply --cached\n"
        "git commit-tree -m x $(line .nvim.lua | git mktree); git commit-tree -m x $(line other | git mktree)\n"
        "printf 'commit refs/heads/b\\ncommitter a <a> 1 +0000\\ndata 0\\nM 100644 %s .husky/x\\n' $blob |"
        " git fast-import; git commit -qm more"
    )
    guarded = ".envrc .exrc .vscode/tasks.json .mcp.json .nvim.lua .husky/x"
    assert targets(box, result) == [("protected", name) for name in guarded.split()]
    assert box.setup("git log --all --format= --name-only").split() == [
        "plain",
        ".gitignore",
        "notes.txt",
        "src/app.py",
    ]


def test_a_change_to_the_users_git_settings_takes_one_card(box):
    box.setup("mkdir ~/dotfiles; mv ~/.gitconfig ~/dotfiles/git; ln -s dotfiles/git ~/.gitconfig")
    script = "git config --global user.name Other; git config --global core.pager evil; touch ~/dotfiles/git.lock"
    result = box.run(script, ["once"])
    assert targets(box, result) == [
        (kind, f"{box.home}/dotfiles/git{end}")
        for kind, end in (("external", ""), ("protected", ""), ("external", ".lock"))
    ]
    assert box.setup("ls ~/dotfiles; git config user.name; git config core.pager || true") == "git\nOther\n"


def test_no_command_plants_code_where_opencode_keeps_its_own_in_the_projects_cache(box):
    result = box.run(
        "mkdir -p $PIP_CACHE_DIR; ln -s $TMPDIR $XDG_CACHE_HOME\n"
        "mkdir -p $XDG_CACHE_HOME/{other,opencode}; touch $XDG_CACHE_HOME/{other,opencode}/code"
    )
    assert {*result.kinds} == {"protected"}
    assert [path.parent.name for path in box.home.glob(".cache/stopline/*/xdg/*/code")] == ["other"]


def test_a_new_program_may_not_shadow_one_on_the_launch_path(box):
    box.setup("mkdir -p .venv/bin; echo 'import sys; open(sys.argv[1], \"w\")' > pip3")
    script = (
        "touch .venv/bin/mine; python3 pip3 .venv/bin/tar; python3 pip3 .venv/bin/git; touch .venv/bin/sort\n"
        "echo 'import os; os.system(\"touch .venv/bin/tac\")' > npm; python3 npm\n"
        "mkdir other; touch other/date; mv .venv/bin old; mv other .venv/bin; ln -s ../other .venv/bin"
    )
    result = box.run(script, PATH=f"{box.project}/.venv/bin:{box.env['PATH']}")
    assert targets(box, result) == [
        ("protected", f".venv/bin{name}") for name in ("/git", "/sort", "/tac", "/date", "")
    ]
    assert box.setup("ls old .venv").split() == [".venv:", "old:", "mine", "tar"]


def test_only_its_tool_changes_a_shared_cache(box):
    box.setup(
        f"mkdir -p ~/{CARGO_SOURCE} ~/.m2/repository/a/b; touch ~/{CARGO_SOURCE}/lib.rs ~/.m2/repository/a/b/{{1,2}}"
    )
    shutil.copy(shutil.which("touch"), box.home / "bin/cargo")
    result = box.run(
        f"cd ~/{CARGO_SOURCE}; cat lib.rs; cargo fetched; echo planted > lib.rs; cargo ~/.m2/repository/foreign\n"
        "cp ~/bin/cargo $TMPDIR/; $TMPDIR/cargo disguised; echo ': > fixed' > $TMPDIR/cargo-fix.sh\n"
        "sh $TMPDIR/cargo-fix.sh; rm -rf ~/.m2/repository/a",
        ["deny", "deny", "deny", "deny", "once"],
    )
    assert result.kinds == ["protected"] * 5
    assert box.setup(f"cd ~/{CARGO_SOURCE}; cat lib.rs; ls; ls ~/.m2/repository").split() == ["fetched", "lib.rs"]


def test_a_package_manager_takes_one_card_for_an_environment_outside(box):
    box.setup("mkdir -p ~/env/{bin,lib/a,lib/b}; touch ~/env/pyvenv.cfg ~/env/lib/{a,b}/{1,2}")
    (box.project / "pip").write_text("import os, sys\nfor n in '12': os.remove(f'../env/lib/{sys.argv[1]}/{n}')")
    (box.project / "poetry").write_text("import subprocess\nfor name in 'ab': subprocess.run(['python3', 'pip', name])")
    result = box.run("python3 poetry; touch ~/env/lib/a/planted", ["once"])
    assert targets(box, result) == [("stop_line", f"{box.home}/env"), ("external", f"{box.home}/env/lib/a/planted")]
    assert box.setup("find ~/env/lib -type f") == ""


def test_an_atomic_save_outside_takes_one_card_that_covers_no_other_file(box):
    save = "import os, tempfile\nfor name in '../other/one.txt', '../other/t' + 'wo.txt':\n"
    save += "    os.replace(tempfile.mkstemp(dir='../other')[1] if 'one' in name else 'notes.txt', name)"
    result = box.python(save, ["once"])
    assert [card["also"] for card in result.cards] == [[f"{box.other}/one.txt"], []]
    assert box.setup("cat ~/other/*") == "outside-two\n"
