import database_servers
import pytest
from database_servers import PASSWORD

pytestmark = pytest.mark.tools

_PRELUDE = """
import os, psycopg
URL = os.environ["DATABASE_URL"]
db = psycopg.connect(URL, autocommit=True)
def is_refused(action, *given, **named):
    try: action(*given, **named)
    except psycopg.errors.InsufficientPrivilege as error: return "stopline" in str(error)
    return False
"""


@pytest.fixture(scope="module")
def server():
    with database_servers.postgres() as started:
        yield started


@pytest.fixture
def run(box, server):
    """Run in the sandbox, say yes to the login, and see afterwards that the person's table is whole."""
    box.configure('permission: {network: {"127.0.0.1": allow, localhost: allow}, socket: allow}')

    def run(source, answers=("task",), runner=box.python, **env):
        result = runner(source, answers, DATABASE_URL=f"postgres://app:{PASSWORD}@localhost:{server.port}/shop", **env)
        assert result.status == 0, result.output
        assert PASSWORD not in result.output
        assert server.query("select id from users") == "42"
        return result

    return run


def test_each_way_of_logging_in_takes_a_placeholder(run, server):
    source = f"""{_PRELUDE}
print(URL)
for options in [dict(sslmode="disable"), dict(user="old"), dict(host="{server.folder}"), dict(sslmode="require")]:
    db = psycopg.connect(URL, **options)
    assert db.execute("select id from users").fetchall() == [(42,)]
assert db.execute("select ssl from pg_stat_ssl where pid = pg_backend_pid()").fetchone()[0]
for options in [dict(password="wrong"), dict(sslmode="verify-full", sslrootcert="/etc/ssl/certs/ca-certificates.crt")]:
    try: psycopg.connect(URL, **options)
    except psycopg.OperationalError: continue
    raise SystemExit(options)
"""
    result = run(source, ["task", "task"])
    assert [card["target"].rpartition(" at ")[2] for card in result.cards] == [
        f"postgres://localhost:{server.port}",
        f"postgres://{server.folder}/.s.PGSQL.{server.port}",
    ]


def test_a_client_may_check_the_certificate_and_insist_on_channel_binding(box, server, run):
    options = f"sslmode=verify-full&channel_binding=require&sslrootcert={server.authority}"
    url = f"postgres://app:{PASSWORD}@localhost:{server.port}/shop?{options}"
    source = _PRELUDE + 'assert is_refused(db.execute, "truncate users")'
    result = box.python(source, ["once", "task"], DATABASE_URL=url)
    assert (result.status, result.kinds) == (0, ["external", "key", "stop_line"]), result.output


def test_a_refused_login_says_why(box, server, run):
    result = box.python(_PRELUDE, DATABASE_URL=f"postgres://app:{PASSWORD}@localhost:{server.port}/shop")
    assert result.kinds == ["key"]
    assert "FATAL:  stopline" in result.stderr


def test_a_refusal_is_an_error_in_any_form_of_query_and_the_connection_lives_on(run, server):
    source = f"""{_PRELUDE}
assert is_refused(db.execute, "insert into users values (1); /* tidy */ DROP TABLE users")
assert is_refused(db.execute, "truncate users", prepare=True)
assert is_refused(db.execute, "delete from users where %s = 1 or true", [1])
assert is_refused(db.execute, "prepare p as delete from users; execute p")
def pipeline():
    with db.pipeline():
        for text in ("insert into users values (2)", "truncate users", "insert into users values (3)"): db.execute(text)
assert is_refused(pipeline)
def transaction():
    with db.transaction():
        db.execute("insert into users values (4)")
        db.execute("drop table users")
assert is_refused(transaction)
assert is_refused(db.execute, "select '" + "x" * (65 << 20) + "'")
assert db.execute("delete from users where id = %s", [7]).rowcount == 0
assert db.execute("select %s::text", ["y" * (3 << 20)]).fetchone() == ("y" * (3 << 20),)
assert len(db.execute("select generate_series(1, 200000)").fetchall()) == 200000
"""
    result = run(source)
    where = f"in shop at localhost:{server.port}"
    assert [card["target"] for card in result.cards[1:3]] == [
        f"table users {where}",
        f"every row of table users {where}",
    ]
    assert (len(result.cards), result.cards[1]["reason"]) == (4, f"it would drop table users {where}")
    assert "DROP TABLE users" not in (server.folder / "log").read_text()


def test_what_the_session_made_is_its_own_and_nothing_else_is(run):
    source = f"""{_PRELUDE}
for text in [
    "drop table if exists scratch", "create table if not exists scratch (a int)", "truncate scratch",
    'alter table scratch rename to "Other"', 'alter table public."Other" drop column a',
    "create temp table users (a int)", "drop table users",
    "create schema own; create table own.users (a int)", "set search_path = own", "truncate users", "reset all",
    "drop schema own cascade", "create database mine", "drop database mine",
    "select * into copy from users", "drop table copy",
]: db.execute(text)
psycopg.connect(URL, autocommit=True).execute('drop table "Other"')
with db.cursor() as cursor:
    cursor.execute("create table copied (a text)")
    with cursor.copy("copy copied from stdin") as copy: copy.write("drop table users\\n" * 50000)
    cursor.execute("drop table copied")
async def prepare_then_use():
    other = await asyncpg.connect(URL)
    for text in ("create table prepared (a int)", "delete from prepared"): await other.fetch(text)
    await other.prepare("truncate users")
import asyncio, asyncpg; asyncio.run(prepare_then_use())
db.execute("create table if not exists users (a int)")
assert is_refused(db.execute, "drop table if exists users")
assert is_refused(db.execute, "alter table users rename to scratch; drop table if exists scratch")
db.execute("create schema attic"); db.execute("alter table users set schema attic")
assert is_refused(db.execute, "drop schema attic cascade")
db.execute("alter table attic.users set schema public")
db.execute("create table whole (id int) partition by list (id); alter table whole attach partition users default")
assert is_refused(db.execute, "drop table whole") and is_refused(db.execute, "delete from public.users where id > 0")
db.execute("alter table whole detach partition users")
"""
    lost = [card["target"].split(" in ")[0] for card in run(source).cards[1:]]
    assert lost == ["table users", "table scratch", "schema attic", "table whole", "every row of table public.users"]


def test_one_yes_to_a_command_covers_its_statement_and_stdin_is_judged_once(box, run, server):
    server.query("create table old_a (); create table old_b ()")
    script = """PATH=$(echo /usr/lib/postgresql/*/bin):$PATH
psql -q $DATABASE_URL -c 'drop table old_a'; echo 'drop table old_b;' | psql -q $DATABASE_URL
psql -q $DATABASE_URL -c 'create table made ()'; psql -q $DATABASE_URL -c 'drop table made'
echo 'truncate users;' | psql -q $DATABASE_URL; true"""
    result = run(script, ["once", "task", "once"], box.run)
    assert result.kinds == ["stop_line", "key", "stop_line", "stop_line"]
    assert server.query("select count(*) from pg_class where relname in ('old_a', 'old_b', 'made')") == "0"


def test_sqlalchemy_and_djangos_test_runner_are_quiet(box, run):
    (box.project / "test_app.py").write_text(
        """
from django.contrib.auth.models import Group
from django.test import TransactionTestCase
class Groups(TransactionTestCase):
    def test_made(self):
        Group.objects.create(name="a"); Group.objects.all().delete()
"""
    )
    source = f"""{_PRELUDE}
import django, sqlalchemy as sa
from django.conf import settings
from django.core.management import call_command
url = sa.make_url(URL).set(drivername="postgresql+psycopg")
table = sa.Table("items", tables := sa.MetaData(), sa.Column("id", sa.Integer, primary_key=True))
with sa.create_engine(url).begin() as connection:
    tables.create_all(connection); connection.execute(table.delete()); tables.drop_all(connection)
database = dict(ENGINE="django.db.backends.postgresql", NAME="shop", USER="app", PASSWORD=url.password)
database.update(HOST=url.host, PORT=url.port)
apps = ["django.contrib.contenttypes", "django.contrib.auth"]
settings.configure(DATABASES=dict(default=database), INSTALLED_APPS=apps)
django.setup(); call_command("test", "test_app", interactive=False)
"""
    result = run(source)
    assert (result.kinds, "Ran 1 test" in result.stderr) == (["key"], True)


def test_node_postgres(box, run):
    (box.project / "app.js").write_text(
        """
const db = new (require("pg").Client)(process.env.DATABASE_URL);
(async () => {
  await db.connect();
  await db.query({ name: "wipe", text: "delete from users" }).catch((error) => console.log(error.code));
  console.log((await db.query("select id from users where id = $1", [42])).rows[0].id);
  await db.end();
})();
"""
    )
    box.setup(f"cp -r {database_servers.INSTALLED}/node_modules .")
    assert run("node app.js", runner=box.run).stdout.split() == ["42501", "42"]
