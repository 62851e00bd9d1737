import pytest

from stopline.commands.sql.names import is_test_database
from stopline.commands.sql.splitter import MAX_STATEMENT_BYTES
from stopline.commands.sql.steps import TOO_LONG, Loses, steps_of_query


@pytest.mark.parametrize(
    ("dialect", "query", "lost"),
    [
        ("postgres", "select ';drop table a';", []),
        ("postgres", 'select 1; drop table a, public."B"', ["table a, public.B"]),
        ("postgres", "copy t from stdin; truncate only a *, b", ["table a, b"]),
        ("postgres", "with x as (delete from a), y as (delete from b) select 1", ["table a", "table b"]),
        ("postgres", 'delete from "a" where "a"."id" = "a"."id"', ["table a"]),
        ("postgres", 'delete from "a" where "a"."id" in ($1)', []),
        ("mysql", "use shop\n;drop table a", ["table a"]),
        ("mysql", "execute immediate 'truncate a'", ["table a"]),
        (
            "mysql",
            "create trigger t after insert on x for each row begin do 1; delete from a; end; truncate b",
            ["table b"],
        ),
    ],
)
def test_what_a_query_would_lose(world, dialect, query, lost):
    assert [step.harm.what for step in steps_of_query(query.encode(), dialect) if isinstance(step, Loses)] == lost


def test_only_a_statement_that_could_delete_is_too_long(world):
    filling = b"1, " * MAX_STATEMENT_BYTES
    assert steps_of_query(b"begin; update a set b = ';' where c in (%s 2)" % filling, "postgres") == ()
    assert steps_of_query(b"delete from a where c in (%s 2)" % filling, "postgres") == (TOO_LONG,)


def test_names_of_test_databases():
    assert all(map(is_test_database, ["test", "test_shop", "shop_test", "shop-test-2", "testdb", "shop_testing"]))
    assert not any(map(is_test_database, ["shop", "latest", "contest_entries", "testimonials", ""]))
