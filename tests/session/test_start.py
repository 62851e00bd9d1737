import sys

# Each takes milliseconds to load, and only some sessions need it.
HEAVY = {
    *("click", "cryptography", "dataclasses", "dotenv", "h11", "h2", "hashlib", "inspect", "psutil", "sqlglot"),
    *("sqlite3", "ssl", "subprocess", "tree_sitter", "yaml", "stopline.classify.classifier"),
    *("stopline.broker.subjects", "stopline.syntax.getopt"),
}


def test_a_plain_session_loads_nothing_heavy(box):
    box.setup("rm .env; stopline run -- true")  # It fills the cache of shipped data.
    report = box.host(f"{sys.executable} -X importtime -m stopline run -- true").stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "stopline.broker.worker" in loaded
    assert not loaded & HEAVY
