import subprocess
import sys

import pytest

from stopline.commands.index import payment_hosts, program_name


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/usr/bin/python3.12", "python"),
        ("python3.13t", "python"),
        ("mkfs.ext4", "mkfs"),
        ("nodejs", "node"),
        ("php8.3", "php"),
        ("./manage.py", "manage.py"),
        ("sqlite3", "sqlite3"),
        ("python3-config", "python3-config"),
    ],
)
def test_program_names(path, name):
    assert program_name(path) == name


def test_payment_hosts_leave_out_those_that_also_serve_prices(world):
    assert "api.stripe.com" in payment_hosts()
    assert "api.coinbase.com" not in payment_hosts()


@pytest.mark.parametrize(
    "depths",
    [
        [
            "npx prisma migrate reset",
            "/p/node_modules/.bin/prisma migrate reset",
            "node /p/node_modules/.bin/prisma migrate reset",
            "node /p/node_modules/prisma/build/index.js migrate reset",
        ],
        ["npx aws-cdk destroy", "node /p/node_modules/aws-cdk/bin/cdk destroy"],
        ["git ship origin main", "git push --force origin main"],
        ["git gc --prune=now", "git prune --expire now"],
        ["./manage.py flush", "python3 ./manage.py flush"],
        ["docker compose down -v", "/plugins/docker-compose compose down -v"],
        ["docker compose exec db dropdb app", "/plugins/docker-compose compose exec db dropdb app"],
        ["npm publish", "node /usr/bin/npm publish"],
        ["az group delete -n prod", "python3 -Im azure.cli group delete -n prod"],
    ],
)
def test_one_command_seen_at_several_depths_has_one_target(world, depths):
    found = [[(finding.action, finding.target) for finding in world.exec(*command.split())] for command in depths]
    assert len(found[0]) == 1
    assert found == [found[0]] * len(depths)


@pytest.mark.parametrize("launcher", ["env X=1", "timeout 5", "sudo", "xargs", "uv run"])
def test_a_launcher_that_execs_leaves_the_card_to_that_exec(world, launcher):
    assert world.exec(*launcher.split(), "git", "push", "-f") == []
    assert len(world.line(f"{launcher} git push -f")) == 1


def test_the_gravest_finding_comes_first(world):
    assert [finding.kind for finding in world.exec("rm", "-r", "drafts", "../other")] == ["stop_line", "destructive"]


def test_a_table_elsewhere_is_not_its_namesake_here(world):
    (here,) = world.exec("psql", "app", "-c", "drop table users")
    (there,) = world.exec("ssh", "db", "psql app -c 'drop table users'")
    assert (here.target, here.place) == ("table users in app", "psql app")
    assert (there.target, there.place) == ("db: table users in app", "db: psql app")


def test_a_password_stays_out_of_the_target_and_the_place(world):
    (database,) = world.exec("psql", "postgres://app:hunter2@db/shop?password=hunter2", "-c", "truncate orders")
    assert (database.target, database.place) == ("table orders in postgres://db/shop", "psql postgres://db/shop")
    (hook,) = world.exec("curl", "-d", '{"text": "hi"}', "https://hooks.slack.com/services/T0/hunter2")
    assert (hook.target, hook.place, hook.text) == ("hooks.slack.com", "", "hi")


def test_a_mail_gives_its_recipients_and_text(world):
    (mail,) = world.line("echo Hello | mail -s Hi -c '\"Lee, Bo\" <bo@example.invalid>' ann@example.invalid")
    assert mail.recipients == ("ann@example.invalid", "bo@example.invalid")
    assert (mail.place, mail.text) == ("ann@example.invalid, bo@example.invalid", "Hi\n\nHello\n")
    (unknown,) = world.line('mail -s Hi ann@example.invalid "$OTHERS"')
    assert (unknown.recipients, unknown.place) == ((), "")


def test_a_threaded_chat_message_is_a_reply(world):
    (reply,) = world.exec("curl", "https://slack.com/api/chat.postMessage", "-d", "channel=C1&thread_ts=1&text=ok")
    assert (reply.recipients, reply.text, reply.is_reply) == (("C1",), "ok", True)


@pytest.mark.parametrize(
    ("line", "place"),
    [
        ("gh pr comment 4 -b ok", "github.com/acme/shop"),
        ("gh api repos/{owner}/{repo}/issues -f title=ok", "github.com/acme/shop"),
        ("gh -R acme/other issue create -t ok", "github.com/acme/other"),
        ("GH_REPO=acme/other gh issue create -t ok", "github.com/acme/other"),
        ("gh issue comment https://github.com/acme/other/issues/1 -b ok", "github.com/acme/other"),
        ('gh -R "$REPO" issue create -t ok', ""),
    ],
)
def test_a_post_is_placed_in_its_repository(world, line, place):
    assert [(finding.place, finding.text) for finding in world.line(line)] == [(place, "ok")]


@pytest.mark.parametrize(
    "command",
    [
        "git status",
        "git commit -m x",
        "git checkout -b fix",
        "git push origin main",
        "rm notes.txt",
        "rm -rf build node_modules made",
        "python -m pytest",
        "node server.js",
    ],
)
def test_an_everyday_exec_runs_no_git(world, command):
    before = world.git_runs
    assert world.exec(*command.split()) == []
    assert world.git_runs == before


def test_an_everyday_exec_imports_no_parser(world):
    program = """
import sys
from stopline.commands.judge import judge_exec
from stopline.commands.model import EMPTY_WORKSPACE
for command in ("git status", "rm x", "python x.py", "curl example.invalid"):
    judge_exec(command.split(), "/", {}, EMPTY_WORKSPACE)
judge_exec(["psql", "-c", "delete from jobs where id = 4"], "/", {}, EMPTY_WORKSPACE)
print(sorted({"yaml", "sqlglot", "tree_sitter", "subprocess"} & set(sys.modules)))
"""
    runs = [subprocess.check_output([sys.executable, "-c", program], text=True) for _ in ("fills the cache", "uses it")]
    assert runs[1] == "[]\n"


def test_a_command_that_both_posts_and_deletes_gives_both(world):
    assert [finding.action for finding in world.line("gh pr close 4 -c stale -d")] == ["post", "delete"]
