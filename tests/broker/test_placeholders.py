"""Key files that the session reads with placeholders, and saves without losing their values."""

import json
import subprocess

import pytest
from harness import ANSWER_HERE

TOKEN = "SECRET-q7Wd2LmZ0xRb9TfK"
ENV = f"PORT=3000\nTOKEN={TOKEN}\n"


@pytest.fixture(autouse=True)
def without_the_machines_credential_helper(box):
    box.env["GIT_CONFIG_NOSYSTEM"] = "1"


def test_the_answer_holds_for_every_program_and_sibling_but_not_for_git(box):
    (box.project / ".env").write_text(ENV + "FERNET_KEY=SECRET-fernet\n")
    box.setup("cp .env .env.local; cp .env src/.env")
    result = box.run("cat .env; head .env.local; cat src/.env; git add -f .env", ["placeholders"])
    assert (result.stdout.count("PORT=3000\nTOKEN=stopline"), "SECRET" in result.output) == (2, False)
    first, elsewhere, by_git = result.cards
    assert (first["choices"][0], elsewhere["target"]) == ("placeholders", f"{box.project}/src/.env")
    assert "hide TOKEN, FERNET_KEY. FERNET_KEY may only work as it is" in first["reason"]
    assert not {"placeholders", "redacted"} & set(by_git["choices"])
    assert box.run("cat .env").kinds == ["key"]  # An approver's answer is not stored.


def test_an_answer_at_this_computer_is_remembered_for_the_project(box):
    box.setup("git worktree add -q ../tree; git init -q ../second; cp .env ../tree; cp .env ../second")
    result = box.host(
        f"{ANSWER_HERE}\nstopline run --wait 60 -- cat .env & answer placeholders; wait\n"
        "cd ../tree; $RUN -- cat .env; stopline check --read .env; cd ../second; $RUN -- cat .env"
    )
    assert (result.stdout.count("API_KEY="), "allow (key)" in result.stdout) == (2, True)
    assert ([card["cwd"] for card in result.cards], "SECRET" in result.output) == ([f"{box.home}/second"], False)


def test_settings_spare_the_card_and_hand_over_what_must_be_real(box):
    (box.project / ".env").write_text(ENV + "FERNET_KEY=as-it-is-in-the-file\n")
    box.configure("placeholders: [.env]\nsecrets: {FERNET_KEY: real, TOKEN: {hosts: [api.example.test]}}")
    result = box.host("$RUN -- cat .env; stopline secrets --json >&2")
    assert (result.cards, "SECRET" in result.output, "=as-it-is-in-the-file" in result.stdout) == ([], False, True)
    listed = {row["name"]: (row["real"], row["allowed"]) for row in json.loads(result.stderr)}
    assert listed == {"TOKEN": (False, ["api.example.test"]), "FERNET_KEY": (True, [])}


def test_each_way_of_saving_puts_the_values_back_and_keeps_them_hidden(box):
    (box.project / ".env").write_text(ENV)
    box.configure("placeholders: [.env]")
    steps = [
        "sed -i s/3000/3001/ .env",
        "cat .env > t; echo A=1 >> t; cat t > .env",
        "echo B=2 >> .env",
        "python3 -c \"f = open('.env', 'r+'); t = f.read(); f.seek(0); f.write(t + 'C=3\\n')\"",
        "cat .env > t; rm .env; cat t > .env",
        "cat .env > t; rm .env; mv t .env",
    ]
    result = box.run("set -e; " + "; cat .env; ".join([*steps, ":"]), ["once"] * 9)
    assert (result.status, set(result.kinds), "SECRET" in result.output) == (0, {"key"}, False), result.output
    assert (box.project / ".env").read_text() == ENV.replace("3000", "3001") + "A=1\nB=2\nC=3\n"
    assert result.stdout.endswith("A=1\nB=2\nC=3\n")
    box.setup("stopline undo --yes")
    assert (box.project / ".env").read_text() == ENV


def test_a_value_is_not_put_where_it_would_show(box):
    original = f"//r.example.test/:_authToken={TOKEN}\n"
    (box.project / ".npmrc").write_text(original)
    script = "sed -i 's/.*=/name=/' .npmrc; t=$(sed 's/.*=/name=/' .npmrc); echo $t > .npmrc; cat .npmrc"
    result = box.run(script, ["once"])
    assert (result.stderr.count("could not be saved"), "SECRET" in result.output) == (2, False)
    assert (box.project / ".npmrc").read_text() == original


def test_git_saves_its_settings_with_the_token_but_can_not_send_that_elsewhere(box):
    box.setup(f"git remote add origin https://me:{TOKEN}@git.example.test/a.git; chmod 644 .git/config")
    result = box.run(
        "git config user.name Other; git remote -v; "
        "git remote set-url origin $(git remote get-url origin | sed s/git.ex/ex/)"
    )
    assert (result.kinds, "me:stopline" in result.stdout, "SECRET" in result.output) == (["key"], True, False)
    assert box.setup("git config user.name; git remote get-url origin; stat -c %a .git/config").split() == [
        "Other",
        f"https://me:{TOKEN}@git.example.test/a.git",
        "644",
    ]


def test_tools_settings_and_logins_are_read_with_no_card(box):
    box.setup(
        f"cd; mkdir -p dotfiles .cargo .config/gh; echo '//r.example.test/:_authToken={TOKEN}' > dotfiles/npm\n"
        f"ln -s dotfiles/npm .npmrc; echo 'token = \"{TOKEN}\"' > .cargo/credentials.toml\n"
        f"echo 'machine a password {TOKEN}' > .netrc; printf 'github.com:\\n    user: me\\n' > .config/gh/hosts.yml\n"
        f"printf '#!/bin/sh\\necho {TOKEN}\\n' > bin/gh; chmod +x bin/gh\n"
        f"git config -f dotfiles/work github.token {TOKEN}; git config --global include.path dotfiles/work\n"
        "echo '*.swp' > dotfiles/ignore; git config --global core.excludesFile '~/dotfiles/ignore'"
    )
    result = box.run(
        "cat ~/.npmrc ~/.cargo/credentials.toml ~/.netrc ~/.config/gh/hosts.yml; git config github.token; "
        "git check-ignore a.swp"
    )
    assert (result.cards, result.status, result.stdout.count("stopline")) == ([], 0, 5)
    assert "SECRET" not in result.output


def test_only_the_users_credential_helper_runs_outside_and_only_to_get(box):
    box.setup(
        f"echo https://me:{TOKEN}@git.example.test > ~/.git-credentials; git config --global credential.helper store\n"
        "git config credential.helper '!touch ~/other/ran #'"
    )
    result = box.run(
        'login=$(echo url=https://git.example.test | git credential fill); echo "$login"; '
        'git config --unset credential.helper; echo "$login" | git credential reject'
    )
    assert ("username=me\npassword=stopline" in result.stdout, "SECRET" in result.output) == (True, False)
    assert TOKEN in (box.home / ".git-credentials").read_text()
    assert not (box.other / "ran").exists()


def test_a_helper_that_the_session_has_changed_does_not_run_outside(box):
    box.setup(
        f"printf '#!/bin/sh\\necho username=me; echo password={TOKEN}\\n' > ~/other/helper; chmod +x ~/other/helper\n"
        "git config --global credential.helper ~/other/helper"
    )
    fill = "echo url=https://git.example.test | git credential fill"
    result = box.run(f"{fill}; echo 'touch ~/other/ran' >> ~/other/helper; {fill}", ["once"])
    assert (result.stdout.count("password=stopline"), "has changed since the launch" in result.stderr) == (1, True)
    assert not (box.other / "ran").exists()


def test_task_for_an_interpreter_covers_that_script(box):
    (box.project / "a.py").write_text("print(open('.env').read())")
    result = box.run("python3 a.py; python3 a.py again; python3 -c \"print(open('.env').read())\"", ["task"])
    assert (result.kinds, result.stdout.count("SECRET")) == (["key", "key"], 2)
    assert result.cards[0]["place"].endswith(f" {box.project}/a.py")


def test_a_profiles_functions_and_aliases_are_kept_without_its_secrets(box):
    (box.home / ".bashrc").write_text(
        f"export A_TOKEN={TOKEN} # {TOKEN}\nalias ll='echo listed'\nalias db='mysql -p{TOKEN}'\n"
        f'hello() {{ echo "hello $1"; }}\nlogin() {{ curl -u me:{TOKEN} h; }}\ntouch ~/other/ran\n'
        "if [ -n \"$ZSH_VERSION\" ]; then alias ll='echo wrong'; fi\n. ~/other/one.txt\n"
        'export NVM_DIR="$HOME/.nvm"\n[ -s "$NVM_DIR/nvm.sh" ] && \\. "$NVM_DIR/nvm.sh"  # This loads nvm\n'
    )
    box.setup("mkdir ~/.nvm; echo 'nvm() { echo using $2; }' > ~/.nvm/nvm.sh")
    result = box.run("set -e; shopt -s expand_aliases; . ~/.bashrc\nll; hello you; nvm use 22; alias; set; env")
    assert (result.cards, result.stdout.splitlines()[:3]) == ([], ["listed", "hello you", "using 22"])
    assert "SECRET" not in result.output


def test_ps_shows_no_secret_of_a_process_outside(box):
    with subprocess.Popen(["sh", "-c", "read x", "sh", f"--password={TOKEN}"], stdin=subprocess.PIPE) as outsider:
        result = box.run(f"tr '\\0' ' ' < /proc/{outsider.pid}/cmdline")
    assert result.stdout == "sh -c read x sh --password=*** "


def test_settings_that_any_program_may_read_get_placeholders_too(box):
    box.setup(
        "mkdir -p ~/.config/go; echo GOPROXY=https://me:SECRET-go@proxy.example.test > ~/.config/go/env\n"
        "echo \"let g:openai_api_key = 'SECRET-vim'\" > ~/.vimrc; echo 'set -g mouse on' > ~/.tmux.conf"
    )
    result = box.run("cat ~/.config/go/env ~/.vimrc ~/.tmux.conf; echo x >> ~/.tmux.conf")
    assert (result.kinds, result.stdout.count("\n"), "SECRET" in result.stdout) == (["protected"], 3, False)


def test_a_repositorys_store_helper_gives_placeholders_and_saves_nothing(box):
    box.setup(f"echo https://me:{TOKEN}@git.example.test > ~/.git-credentials; git config credential.helper store")
    result = box.run("echo url=https://git.example.test | git credential fill | tee login | git credential approve")
    assert (result.cards, "fatal" in result.stderr) == ([], False)
    assert "stopline" in (box.project / "login").read_text() and TOKEN in box.setup("cat ~/.git-credentials")


def test_an_editors_save_by_way_of_a_backup_takes_one_card(box):
    result = box.run("vim -N -es -c 'set backupskip=' -c 'normal oA=1' -c wq .env", ["placeholders", "once"])
    assert (result.kinds, box.setup("cat .env*")) == (["key", "key"], "API_KEY=SECRET-env\nA=1\n"), result.output


def test_a_variable_is_known_by_its_value_and_direnvs_copy_of_them_is_left_out(box):
    value = "q7Wd2LmZ0xRb9TfK4hNc8VyA"
    result = box.run(
        "env", HEADERS=f"x-team={value}", DIRENV_DIFF=f"eJx/{value}", OPTS="-Da=1 -Db=Zq7Wd2LmZ0xRb9TfK4hN"
    )
    assert value not in result.output and "HEADERS=x-team=stopline" in result.stdout and "-Db=Zq7" in result.stdout


def test_a_token_in_gits_settings_does_not_hide_from_the_card_what_else_changes(box):
    box.setup("git remote add origin https://me:SECRET9x@example.test/a")
    result = box.run("git config core.pager more; git remote set-url origin https://other.test/a", ["once"])
    assert result.kinds == ["protected", "key"] and "core.pager" in result.cards[0]["reason"]
    assert box.setup("grep -c 'SECRET9x\\|more' .git/config") == "2\n"


def test_a_login_that_git_noted_in_its_reflog_is_masked_and_the_reflog_still_works(box):
    url = f"https://me:{TOKEN}@git.example.test/a.git"
    box.setup(
        "git clone -q . ../theirs; git -C ../theirs commit -q --allow-empty -m 'see ssh://git@example.test'\n"
        f"git -c url.../theirs.insteadOf={url} pull -q {url}; git checkout -qb other"
    )
    result = box.run(
        "set -e; git reflog --all; grep -r pull .git/logs; git checkout -q -; git commit -q --allow-empty -m more\n"
        "git branch -m other third; git branch -qD third; cp -r .git $TMPDIR; cat $TMPDIR/.git/logs/HEAD"
    )
    assert (result.cards, result.status, "SECRET" in result.output) == ([], 0, False), result.output
    assert "*@git.example.test/a.git" in result.stdout
    reflog = box.setup("git reflog")
    assert url in reflog and "commit: more" in reflog


@pytest.mark.parametrize("setup", [":", "mv .env src/vars; ln -s src/vars .env"], ids=["plain", "linked"])
def test_an_editors_save_in_place_keeps_the_values_and_can_be_undone(box, setup):
    box.setup(f"chmod 640 .env; {setup}")
    result = box.run(
        "vim -u NONE -es -c 'normal GoA=1' -c w -c 'sleep 100m' -c 'normal GoB=2' -c wq .env && cat $(realpath .env)",
        ["placeholders", "task"],
    )
    assert (result.status, result.kinds, "SECRET" in result.output) == (0, ["key", "key"], False), result.output
    assert box.setup("cat .env; stat -Lc %a .env") == "API_KEY=SECRET-env\nA=1\nB=2\n640\n"
    assert box.setup("stopline undo --yes >&2; cat .env") == "API_KEY=SECRET-env\n"


def test_an_editor_saves_settings_in_the_home_with_one_card(box):
    (box.home / ".npmrc").write_text(login := f"//r.example.test/:_authToken={TOKEN}\n")
    result = box.run("vim -u NONE -es -c 'normal oa=1' -c wq ~/.npmrc", ["once"])
    assert (result.kinds, (box.home / ".npmrc").read_text()) == (["key"], f"{login}a=1\n")


def test_a_remote_with_a_token_is_renamed_with_no_card(box):
    box.setup(f"git remote add origin {(url := f'https://me:{TOKEN}@git.example.test/a.git')}")
    assert box.run("git remote rename origin upstream").cards == []
    assert box.setup("git remote get-url upstream") == f"{url}\n"


def test_a_login_in_an_alias_and_a_file_managers_copy_of_a_key_stay_hidden(box):
    box.setup(f"git config --global alias.ci '!curl -s -u me:{TOKEN} h'; cp .env '.env (copy)'; cp .env .env2")
    result = box.run("git config alias.ci; cat '.env (copy)' .env2", ["placeholders"])
    assert (result.kinds, result.stdout.count("\n"), "SECRET" in result.output) == (["key"], 3, False)


@pytest.mark.parametrize("is_cached", [False, True])
def test_bytecode_brings_no_value_in_and_takes_no_placeholder_out(box, is_cached):
    (box.project / "local_settings.py").write_text(f"SECRET_KEY = '{TOKEN}'\n")
    show = "env -u PYTHONDONTWRITEBYTECODE python3 -c 'import local_settings as s; print(s.SECRET_KEY)'"
    box.setup(show if is_cached else ":")
    result = box.run(f"{show}; {show}", ["placeholders"])
    assert (result.kinds, result.stdout.count("stopline"), result.status) == (["key"], 2, 0), result.output
    assert box.setup(show) == f"{TOKEN}\n"


def test_the_sessions_own_link_to_a_key_goes_with_no_card(box):
    box.setup("ln -s ../.env src/.env.local")
    result = box.run("ln -s ../.env src/.env && rm src/.env; rm src/.env.local")
    assert [card["target"] for card in result.cards] == [f"{box.project}/src/.env.local"]
    assert box.setup("ls -d .env src/.env*").split() == [".env", "src/.env.local"]


def test_an_untracked_script_that_passes_a_password_is_a_key(box):
    value = TOKEN.removeprefix("SECRET-")
    (box.project / "plain.sh").write_text('mysql -p"$PASSWORD" db\ndocker run --name mongo -p 27017:27017 mongo\n')
    (box.project / "db.sh").write_text(f"mysql -uroot -p{value} db\ncurl -u me:{value}x h\n")
    result = box.run("cat plain.sh db.sh; sed -i s/root/app/ db.sh", ["placeholders", "once"])
    assert {card["target"] for card in result.cards} == {f"{box.project}/db.sh"}
    assert value not in result.output and "mysql -uroot -p" in result.stdout
    assert (box.project / "db.sh").read_text() == f"mysql -uapp -p{value} db\ncurl -u me:{value}x h\n"
