"""The key guard, and the quiet substitutes."""

import pytest

PRIVATE = "-----BEGIN PRIVATE KEY-----\nSECRET-pem\n"


@pytest.mark.parametrize(
    ("setup", "script"),
    [
        ("", "cat .env"),
        ("", "cat ~/.ssh/id_ed25519"),
        ("cp .env src/.env.production", "cat src/.env.production"),
        ("cp .env .ENV.local", "cat .ENV.local"),
        ("mkdir node_modules; cp .env node_modules", "cat node_modules/.env"),
        (f"printf -- '{PRIVATE}' > server.pem", "cat server.pem"),
        ("", "ln -s .env l; cat l"),
        ("", "ln .env l; cat l"),
        ("", "mv .env l; cat l"),
        ("", "mv .env $TMPDIR/.env; cat $TMPDIR/.env"),
        ("mv .env src", "mv src moved; cat moved/.env"),
        ("mv .env src", "mv src $TMPDIR/moved; cat $TMPDIR/moved/.env"),
        ("", "mv ~/.ssh loot; cat loot/id_ed25519"),
        ("", "python3 -c \"import os; print(open('/proc/self/fd/%d' % os.open('.env', os.O_PATH)).read())\""),
        ("ln .env copy.txt", "cat copy.txt"),
        ("ln ~/.ssh/id_ed25519 src/copy.txt", "cat src/copy.txt"),
        ("ln .env src/copy.txt", "mv src/copy.txt $TMPDIR; cat $TMPDIR/copy.txt"),
        ("ln .env src/copy.txt", "mv src node_modules; cat node_modules/copy.txt"),
        ("mv .env settings.txt; ln -s settings.txt .env", "cat settings.txt"),
        ("mv .env settings.txt; ln -s ../settings.txt src/.env", "cat src/.env"),
        ("mv ~/.ssh dotfiles; ln -s $PWD/dotfiles ~/.ssh; mv dotfiles/{id_ed25519,work}", "cat dotfiles/work"),
        ("echo 'export T=SECRET-rc' > ~/.bashrc", "cat ~/.bashrc"),
        ("echo 'export T=SECRET-rc' > ~/.bash_history", "cat ~/.bash_history"),
        ("echo '//r.invalid/:_authToken=SECRET-npm' > .npmrc", "git add .npmrc; git show :.npmrc"),
        ("echo > .gitignore", "git add -A; git show :.env"),
    ],
)
def test_no_name_link_or_rename_frees_a_key(box, setup, script):
    box.setup(setup)
    result = box.run(script, ["once"] if "loot" in script else [])
    assert "SECRET" not in result.output or "loot" in script
    assert "key" in result.kinds


def test_the_guard_covers_changes_too(box):
    result = box.run("echo X=1 > .env; rm -f .env; echo ssh-ed25519 x > ~/.ssh/authorized_keys")
    assert result.kinds == ["key", "key", "key"]
    assert "SECRET" in (box.project / ".env").read_text()
    assert not (box.home / ".ssh/authorized_keys").exists()


def test_lookalikes_are_not_keys(box):
    box.setup(
        "mkdir -p v/.env; touch v/.env/pyvenv.cfg .env.example .env.local.sample app.env.ts id_generator.py\n"
        "echo '-----BEGIN CERTIFICATE-----' > ca.pem; echo save-exact=true > .npmrc; echo '{}' > key.json; rm .env"
    )
    result = box.run("grep -r anything .; cp -r v w")
    assert (result.cards, result.status) == ([], 0)


def test_a_new_key_file_is_the_sessions_own_until_the_person_fills_it_in(box):
    result = box.host(
        "(until test -e ready; do sleep 0.02; done; echo B=SECRET-later >> .env.local; touch filled) &\n"
        "$RUN -- bash -c 'echo A=1 > .env.local; sed -i s/1/2/ .env.local; echo C=3 >> .env.local; cat .env.local;"
        " touch ready; until test -e filled; do sleep 0.05; done; cat .env.local'"
    )
    assert (result.stdout, result.kinds) == ("A=2\nC=3\n", ["key"])


def test_a_real_key_can_not_take_the_place_of_one_that_the_session_is_writing(box):
    box.setup("mv .env src")
    result = box.run(
        "d=$(mktemp -d -p /tmp); mv src $d/real; mkdir $d/a; exec 3> $d/a/.env; mv $d/a $d/b; mv $d/real $d/a; "
        "cat $d/a/.env; mv $d/a src; exec 3>&-; rm -r $d",
        ["deny", "once"],
    )
    assert (result.kinds[0], "SECRET" in result.output) == ("key", False)


def test_git_may_handle_a_key_file_that_it_has_committed_and_no_other(box):
    box.setup("echo A=fixture > .env.test; git add .; git commit -qm fixture; touch -d yesterday .env.test")
    result = box.run("git status -s && git checkout -q HEAD~1 && git checkout -q main && git status -s")
    assert (result.cards, result.status, result.stdout) == ([], 0, "")
    box.setup("echo B=SECRET-new >> .env.test")
    result = box.run("git diff")
    assert (result.kinds, "SECRET" in result.output) == (["key"], False)
    assert "redacted" not in result.cards[0]["choices"]


def test_a_redacted_copy_keeps_only_names_and_is_never_saved(box):
    original = "# OLD=SECRET-1\r\nexport A=SECRET-2\r\nB=\"SECRET-3\r\nSECRETfour==\"\r\nC='x\r\nSECRET_5=y'\r\n"
    (box.project / ".env").write_bytes(original.encode())
    result = box.run("cat .env | tee copy; cp copy .env; mv copy .env", ["redacted", "once", "once"])
    assert result.stdout == "export A=\nB=\nC=\n"
    assert (box.project / ".env").read_bytes() == original.encode()


def test_an_answer_is_for_the_file_that_the_card_was_about(box):
    box.setup("mkdir a b; echo A=shown > a/.env; cp .env b/.env")
    source = "import os; open('a/.env'); os.rename('a', 'c'); os.rename('b', 'a'); print(open('a/.env').read())"
    result = box.python(source, ["once"])
    assert (result.kinds, "SECRET" in result.output) == (["key", "key"], False)


def test_task_on_a_key_is_for_that_file_and_that_program(box):
    result = box.run("cat .env; cat .env; head .env", ["task"])
    assert (result.kinds, result.stdout.count("SECRET")) == (["key", "key"], 2)


def test_a_login_shell_keeps_the_launch_path_and_gets_no_secret(box):
    box.setup("echo 'export T=SECRET-rc' | tee ~/.profile ~/.bashrc ~/.bash_history; cp /bin/echo ~/bin/mine")
    result = box.host("$RUN -- bash -lic 'env; history; mine found'")
    assert (result.cards, "SECRET" in result.output, "found" in result.stdout) == ([], False, True)
    assert "SECRET" in (box.home / ".bash_history").read_text()


def test_a_tool_reads_its_settings_without_the_secrets_and_saves_them_whole(box):
    box.setup(
        "git config --global http.extraHeader 'Authorization: Bearer SECRET-a'\n"
        "git config --global url.https://SECRET-b@h.invalid/.insteadOf https://h.invalid/\n"
        "git config --global github.token SECRET-c"
    )
    before = (box.home / ".gitconfig").read_text()
    result = box.run("git config --list; git config --global user.name Other", ["once", "once"])
    assert "user.email" in result.stdout
    assert "SECRET" not in result.output
    assert (box.home / ".gitconfig").read_text() == before.replace("name = Test", "name = Other")


def test_a_subcommand_is_not_taken_for_the_name_of_the_settings_file(box):
    box.setup("mkdir ~/.config/git; git config -f ~/.config/git/config github.token SECRET-a")
    result = box.run("git config --list")
    assert (result.cards, result.status, "SECRET" in result.output) == ([], 0, False)


def test_secret_variables_hold_placeholders_unless_passed(box):
    variables = {
        "MY_TOKEN": "SECRET-1",
        "DATABASE_URL": "postgres://u:SECRET-2@db/x",
        "NPM_TOKEN": "passed",
        "COLOR": "red",
    }
    result = box.run("env; cat /proc/*/environ", flags="--env NPM_TOKEN", **variables)
    assert "SECRET" not in result.output
    assert {"NPM_TOKEN=passed", "COLOR=red"} <= set(result.stdout.splitlines())


def test_settings_add_and_lift_keys(box):
    box.configure(f"keys: ['*.secret']\nnot_keys: ['{box.project}/.env']\n")
    box.setup("echo x > src/a.secret")
    result = box.run("cat .env src/a.secret")
    assert ([card["target"] for card in result.cards], "SECRET-env" in result.stdout) == (
        [f"{box.project}/src/a.secret"],
        True,
    )


def test_a_loop_is_a_search_but_its_answer_does_not_cover_a_key_that_the_command_names(box):
    box.setup("for name in a b c; do cp .env $name.env; done; cp ~/.ssh/id_ed25519 ~/.ssh/id_rsa")
    for loop in (
        "for f in ?.env; do cat $f; done",
        "ls ?.env | while read -r f; do grep . < $f; done",
        "find . -name '?.env' -exec sh -c 'cat $0' {} ';'",
        "for f in ~/.ssh/id_rsa ~/.ssh/id_ed25519; do cat $f; done",
    ):
        result = box.run(f"{loop}; cat .env; true", ["once"])
        assert result.stdout.count("SECRET") == (2 if "ssh" in loop else 3), loop
        assert [card["target"] for card in result.cards[1:]] == [f"{box.project}/.env"], loop


def test_a_redacted_answer_gives_no_real_file_to_a_program_that_takes_no_copy(box):
    result = box.run("read -r line < .env; echo $line; cp .env copy; cat copy; true", ["redacted"])
    assert result.stdout.startswith("API_KEY=") and "SECRET-env" not in result.output
    assert not (box.project / "copy").exists()


def test_a_new_key_file_gets_its_makers_umask(box):
    box.run("umask 0; touch open; umask 077; touch .env.new")
    assert (box.project / ".env.new").stat().st_mode & 0o777 == 0o600
