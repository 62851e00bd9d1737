import database_servers
import pytest
from database_servers import PASSWORD

pytestmark = pytest.mark.tools

_PRELUDE = """
import os, pymysql, urllib.parse
url = urllib.parse.urlsplit(os.environ["DATABASE_URL"])
login = dict(host=url.hostname, port=url.port, user="app", password=url.password, database="shop", autocommit=True)
def connect(**options):
    return pymysql.connect(**login | options, client_flag=pymysql.constants.CLIENT.MULTI_STATEMENTS).cursor()
def is_refused(action, *given):
    try: action(*given)
    except Exception as error: assert "1227" in str(error) and "stopline:" in str(error); return True
    return False
"""


@pytest.fixture(scope="module", params=["mariadbd", "mysqld"])
def server(request):
    with database_servers.mysql(request.param) as started:
        yield started


@pytest.fixture
def run(box, server):
    box.configure('permission: {network: {"127.0.0.1": allow, localhost: allow}, socket: allow}')

    def run(source, answers=("task",)):
        url = f"mysql://app:{PASSWORD}@127.0.0.1:{server.port}/shop"
        result = box.python(_PRELUDE + source, answers, DATABASE_URL=url)
        assert result.status == 0, result.output
        assert PASSWORD not in result.output
        assert server.query("select id from users") == "42"
        return result

    return run


@pytest.mark.parametrize("way", ["ssl_disabled=True", "ssl=dict(check_hostname=False)", "unix_socket='{}/db.sock'"])
def test_a_first_and_a_cached_login_take_a_placeholder(run, server, way):
    server.query("flush privileges")
    source = f"""
print(url.password)
for _ in range(2):
    assert (db := connect({way.format(server.folder)})).execute("select id from users") == 1
assert is_refused(db.execute, "truncate users")
try: connect(password="wrong")
except pymysql.OperationalError as error: print(error.args[0])
"""
    result = run(source)
    assert (result.kinds, result.stdout.split()[-1]) == (["key", "stop_line"], "1045")


def test_a_refusal_is_an_error_in_any_form_of_query_and_the_connection_lives_on(run, server):
    source = """
import mysql.connector
db = connect(local_infile=True, max_allowed_packet=1 << 27)
assert is_refused(db.execute, "insert into users values (1); /*!40000 DROP TABLE `users` */")
assert is_refused(db.execute, "prepare p from 'drop table users'")
assert is_refused(db.execute, "select '" + "x" * (65 << 20) + "'")
db.execute("select length('" + "x" * (17 << 20) + "')"); assert db.fetchone() == (17 << 20,)
db.execute("create procedure tidy() begin delete from users; truncate users; end")
open("rows", "w").write("\\3drop table users;\\n" * 300000)
db.execute("create table loaded (a text)")
assert db.execute("load data local infile 'rows' into table loaded") == 300000
for is_compressed in (False, True):
    other = mysql.connector.connect(**login, compress=is_compressed)
    if not is_compressed: other.cmd_change_user("app", url.password, "shop")
    assert is_refused((prepared := other.cursor(prepared=True)).execute, "drop table users")
    prepared.execute("select id, %s from users", ["x" * 99999]); assert prepared.fetchall() == [(42, "x" * 99999)]
"""
    result = run(source)
    assert result.cards[1]["target"] == f"table users in shop at 127.0.0.1:{server.port}"
    assert len(result.cards) == 3


def test_what_the_session_made_is_its_own_and_nothing_else_is(run):
    source = """
db = connect()
for text in [
    "drop table if exists scratch", "create table scratch (a int)", "rename table scratch to other", "drop table other",
    "create database test_shop", "use test_shop", "create table users (a int)", "truncate users",
]: db.execute(text)
assert is_refused(db.execute, "truncate shop.users")
assert is_refused(db.execute, "use shop; drop table if exists users")
connect().execute("drop database test_shop")
"""
    assert run(source).kinds == ["key", "stop_line", "stop_line"]
