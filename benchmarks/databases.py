"""The time added to a query, and the speed of bulk rows: bare against guarded, on servers that this starts.

make benchmark ONLY=databases [ROUNDS]
"""

import json
import statistics
import sys
import tempfile

import database_servers
from database_servers import PASSWORD
from harness import Box

PROGRAM = """
import json, os, time, psycopg, pymysql, redis
def timed(action, count):
    times = []
    for number in range(count):
        start = time.perf_counter(); action(number); times.append(time.perf_counter() - start)
    return sorted(times)[count // 2] * 1000
def copy_out(db):
    with db.cursor().copy(f"copy ({ROWS}) to stdout") as rows:
        for _ in rows: pass
BY_ID = "select id from users where id = %s"
ROWS = "select n, md5(n::text) from generate_series(1, 300000) n"
password, (pg_port, my_port, redis_port) = os.environ["DB_PASSWORD"], map(int, os.environ["PORTS"].split())
figures = {}
for name, mode in (("PostgreSQL", "disable"), ("PostgreSQL over TLS", "require")):
    login = dict(host="127.0.0.1", port=pg_port, user="app", password=password, dbname="shop", sslmode=mode)
    db = psycopg.connect(**login, autocommit=True)
    figures[f"{name}: a query"] = timed(lambda n: db.execute(BY_ID, [n]).fetchall(), 2000)
    figures[f"{name}: a delete by id"] = timed(lambda n: db.execute(f"delete from users where id = {-n}"), 2000)
    figures[f"{name}: 300,000 rows"] = timed(lambda _: db.execute(ROWS).fetchall(), 1)
    figures[f"{name}: the same by COPY"] = timed(lambda _: copy_out(db), 1)
    figures[f"{name}: a login"] = timed(lambda _: psycopg.connect(**login).close(), 15)
login = dict(host="127.0.0.1", port=my_port, user="app", password=password, database="shop", ssl_disabled=True)
db = pymysql.connect(**login).cursor()
figures["MariaDB: a query"] = timed(lambda n: db.execute(BY_ID, [n]), 2000)
figures["MariaDB: 100,000 rows"] = timed(lambda _: db.execute("select seq, md5(seq) from seq_1_to_100000"), 1)
db = redis.Redis("127.0.0.1", redis_port, password=password)
def pipeline(_):
    pipe = db.pipeline(transaction=False)
    for number in range(50000): pipe.set(number, number)
    pipe.execute()
figures["Redis: a command"] = timed(lambda _: db.get("kept"), 2000)
figures["Redis: 50,000 in a pipeline"] = timed(pipeline, 1)
print(json.dumps(figures))
"""
SETTINGS = """
permission: {network: {"127.0.0.1": allow}}
secrets: {DB_PASSWORD: {hosts: ["127.0.0.1"]}}
"""


def measure(box, rounds, **variables):
    """The two take turns, so that other load on the machine falls on both."""
    runs = {"bare": [], "guarded": []}
    (box.project / "program.py").write_text(PROGRAM)
    for _ in range(rounds):
        for name, run in (("bare", box.host), ("guarded", box.run)):
            result = run("python3 program.py", **variables)
            assert result.status == 0 and not result.cards, result.output
            runs[name].append(json.loads(result.stdout))
    return runs


def main(rounds=5):
    with (
        tempfile.TemporaryDirectory() as home,
        database_servers.postgres() as postgres,
        database_servers.mysql("mariadbd") as mysql,
        database_servers.redis() as redis,
    ):
        box = Box(home)
        box.configure(SETTINGS)
        runs = measure(box, int(rounds), DB_PASSWORD=PASSWORD, PORTS=f"{postgres.port} {mysql.port} {redis.port}")
    print(f"| Median of {rounds} rounds, ms | bare | guarded | added | ratio |\n|---|---|---|---|---|")
    for name in runs["bare"][0]:
        bare, guarded = (statistics.median(run[name] for run in each) for each in runs.values())
        print(f"| {name} | {bare:.3f} | {guarded:.3f} | {guarded - bare:.3f} | {guarded / bare:.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
