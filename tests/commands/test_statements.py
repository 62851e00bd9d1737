import sqlite3
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stopline.commands.judge import script_reader
from stopline.commands.sql.splitter import DIALECTS, MAX_STATEMENT_BYTES, Splitter


def _pieces(reader, script, size):
    fed = [piece for start in range(0, len(script), size) for piece in reader.feed(script[start : start + size])]
    return [*fed, *reader.finish()]


def _targets(command, script, size=1 << 16):
    pieces = _pieces(script_reader(command.split()), script, size)
    assert b"".join(raw for raw, _ in pieces) == script
    return [finding.target for _, findings in pieces for finding in findings]


@pytest.mark.parametrize("size", [1, 7, 1 << 16])
@pytest.mark.parametrize(
    ("command", "script", "targets"),
    [
        ("psql", b"select ';drop table a';\ndrop\n  table b", ["table b"]),
        ("psql", b"select 'a\\'; drop table b; select E'\\'; drop table c;';", ["table b"]),
        ("psql", b"copy t from stdin;\nit's; drop table a;\n\\.\ndrop table b;", ["table b"]),
        ("psql", b"\\copy t from stdin\n'\n\\.\ntruncate b;", ["table b"]),
        ("psql", b"\\echo it's\ndrop table b \\g\nselect 1;", ["table b"]),
        ("psql", b"select 1 \\gset\ndrop table b;", ["table b"]),
        ("psql", b"select $a$ $$; drop table a; $a$, x$y$; drop table b;", ["table b"]),
        ("psql", b"create function f() begin atomic delete from a; delete from c; end;\ndrop table b;", ["table b"]),
        ("psql", b"\xef\xbb\xbfdrop table b;", ["table b"]),
        ("psql", b"delete from a where id = 1;\r\ndelete/**/from b;\r\n", ["table b"]),
        ("mysql", b"use shop\ndrop table b;", ["table b"]),
        ("mysql", b"use shop; drop table b;", ["table b"]),
        ("mysql", b"select 'a\\'; drop table a;', 1--1; drop table b;", ["table b"]),
        (
            "mysql",
            b"DELIMITER //\ncreate procedure p() begin select 1; delete from a; end//\ndelete from b//",
            ["table b"],
        ),
        ("mysql", b"select 1\\G drop table b\\G", ["table b"]),
        ("sqlite3 /db", b".print it's\nselect [a;drop table a];drop table b;", ["table b in /db"]),
        ("sqlite3", b".open app.db\ndrop table b;", ["table b"]),
        ("sqlite3", b"create table a(x); drop table a;", []),
        ("redis-cli", b"set a flushall\r\nflushdb\r\n", ["redis-cli -- flushdb"]),
        ("mongosh", b"// it's\ndb.a.find({\n})\ndb.b.deleteMany(\n{}\n)\n", ["db.b.deleteMany( {} )"]),
        ("docker exec -i db psql app", b"drop table b;", ["db: table b in app"]),
    ],
)
def test_statements_are_cut_where_the_client_cuts_them(world, command, script, targets, size):
    assert _targets(command, script, size) == targets


@pytest.mark.parametrize(
    "command", ["psql -c x", "psql -f x.sql", "mysql -e x", "sqlite3 db x", "redis-cli get a", "cat"]
)
def test_a_client_that_reads_no_statements_has_no_reader(world, command):
    assert script_reader(command.split()) is None


def test_a_whole_line_passes_at_once_and_half_a_statement_waits(world):
    reader = script_reader(["psql"])
    assert b"".join(raw for raw, _ in reader.feed(b"select 1;\n")) == b"select 1;\n"
    assert reader.feed(b"delete from users\n") == []
    assert reader.feed(b"where id = 4;\n") == [(b"delete from users\nwhere id = 4;", []), (b"\n", [])]


@pytest.mark.parametrize(
    ("start", "filling", "end"),
    [
        (b"copy t from stdin;\n", b"1\tit's; drop table a\n", b"\\.\n"),
        (b"insert into t values ", b"(1,'a;b'),", b"(2,'');"),
        (b"insert into t values ('", b"0123456789abcdef", b"');"),
        (b"/* ", b"drop table a; ", b"*/"),
    ],
)
def test_a_large_dump_streams_in_bounded_memory(world, start, filling, end):
    reader, chunk = script_reader(["psql"]), filling * 4000
    tracemalloc.start()
    passed, targets = 0, []
    chunks = [start, *[chunk] * (12 * MAX_STATEMENT_BYTES // len(chunk)), end, b"drop table b;\n"]
    for fed in chunks:
        for raw, findings in reader.feed(fed):
            passed += len(raw)
            targets += [finding.target for finding in findings]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (passed, targets) == (sum(map(len, chunks)), ["table b"])
    assert peak < 6 * MAX_STATEMENT_BYTES


def test_an_overlong_statement_that_could_delete_asks_before_any_of_it_passes(world):
    script = b"delete from users where id in (" + b"1, " * MAX_STATEMENT_BYTES + b"2);"
    first, *rest = _pieces(script_reader(["psql"]), script, 1 << 16)
    assert first[1][0].basis.startswith("sql-unread")
    assert not any(findings for _, findings in rest)


def test_a_script_is_one_finding_that_lists_its_losses(own_world):
    own_world.setup("mkdir db; printf '%s\\n' 'truncate a;' '\\ir b.sql' > db/a.sql; echo 'drop table b;' > db/b.sql")
    (finding,) = own_world.exec("psql", "-f", "db/a.sql")
    assert (finding.target, finding.loss) == ("table a and 1 more", ("truncate a;", "drop table b;"))


def test_a_script_that_includes_itself_asks(own_world):
    own_world.setup("printf '%s\\n' '\\i loop.sql' > loop.sql")
    assert own_world.exec("psql", "-f", "loop.sql")[0].basis.startswith("unreadable")


_NOISE = st.sampled_from(
    [
        *(bytes([byte]) for byte in b" \n;'\"`[]()$\\#.e\xff"),
        *(b"--", b"/*", b"*/", b"$a$", b"//", b"\\.\n", b"copy t from stdin", b"delimiter ", b"do ", b"with "),
        *(b"drop table ", b"delete ", b"from t ", b"where ", b"1=1 ", b"or ", b"alter table ", b"explain analyze "),
    ]
)


@settings(max_examples=300)
@given(st.sampled_from(sorted(DIALECTS)), st.lists(_NOISE, max_size=30).map(b"".join), st.integers(1, 9))
def test_any_bytes_come_back_unchanged_and_chunking_changes_nothing(world, language, script, size):
    whole, chunked = (_pieces(Splitter(language), script, step) for step in (1 << 16, size))
    assert b"".join(piece.raw for piece in chunked) == script
    assert [piece.code for piece in chunked if piece.code] == [piece.code for piece in whole if piece.code]
    command = {"postgres": "psql", "sqlite": "sqlite3 db", "javascript": "mongosh", "redis": "redis-cli"}
    assert _targets(command.get(language, language), script, size) == _targets(command.get(language, language), script)


@given(st.lists(st.sampled_from(["a ", ";", "'", '"', "`", "[", "]", "-- ", "\n", "/* ", " */", "\\"]), max_size=25))
def test_sqlite_agrees_on_where_a_statement_ends(parts):
    script = "select " + "".join(parts) + "\n;\n"
    splitter = Splitter("sqlite")
    splitter.feed(script.encode())
    assert (splitter.feed(b"select 1;\n")[:1] == [(b"select 1;", b"select 1;")]) == sqlite3.complete_statement(script)
