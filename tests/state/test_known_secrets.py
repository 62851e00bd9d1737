import base64
import re
import uuid

import pytest

from stopline.base import placeholders
from stopline.base.errors import StoplineError
from stopline.state.known_secrets import KnownSecrets

CLAIMS = "eyJhbGciOiJIUzI1NiJ9.eyJleHAiOjE5MDAwMDAwMDB9."


@pytest.fixture
def secrets():
    return KnownSecrets(lambda: b"k" * 32)


@pytest.mark.parametrize(
    ("name", "value", "shape"),
    [
        ("GH_TOKEN", "ghp_" + "aB3" * 12, r"ghp_stopline\w{28}"),
        ("AWS_ACCESS_KEY_ID", "AKIA" + "Q7" * 8, r"AKIASTOPLINE[A-Z0-9]{8}"),
        ("API_KEY", "0f" * 16, r"[0-9a-f]{32}"),
        ("DB_PASSWORD", "p@ss w0rd!", r"\w{10}"),
        ("DB_PASSWORD", "app", r"stopline\w{8}"),
        ("DB_PASSWORD", "sésame-ouvre-toi", r"stopline\w{9}"),
        ("SERVICE_JWT", CLAIMS + "s1G" * 14, CLAIMS + r"stopline\w{34}"),
        ("AUTH_HEADER", "Bearer " + "aB3" * 8, r"Bearer stopline\w{16}"),
        ("DATABASE_URL", "postgres://app:s3cr%40t-pw@db.test:5432/shop", r"postgres://app:\w{11}@db.test:5432/shop"),
        ("FEED", "https://u:pw@a.test/?api_key=abc123xyz&v=2", r"https://u:\w{16}@a.test/\?api_key=\w{9}&v=2"),
        ("WEBHOOK_URL", "https://chat.test/hooks/aB3aB3aB3aB3", r"https://chat.test/stopline\w{10}"),
        ("OPTIONS", "-v --with ghp_" + "aB3" * 12, r"-v --with ghp_stopline\w{28}"),
        ("UNSURE", "just-some-words", r"\w{15}"),
    ],
)
def test_a_placeholder_has_the_shape_and_leads_back(secrets, name, value, shape):
    shown = secrets.hide(name, value, "a test")
    assert re.fullmatch(shape, shown)
    assert not any(secret.value in shown for secret in secrets)
    assert secrets.revealed(shown) == value
    assert secrets.hide(name, shown, "a test") == shown


def test_programs_can_decode_a_placeholder(secrets):
    assert uuid.UUID(secrets.hide("TOKEN", "1b4e28ba-2fa1-41d2-883f-0016d3cca427", "")).version == 4
    shown = secrets.hide("FERNET_KEY", base64.urlsafe_b64encode(bytes(range(200, 232))).decode(), "")
    assert base64.b64encode(base64.b64decode(shown)).decode() == shown and len(base64.b64decode(shown)) == 32


def test_a_password_in_a_url_belongs_to_its_host(secrets):
    shown = secrets.hide("DATABASE_URL", "postgres://app:s3cr%40t-pw@DB.test:5432/shop", ".env")
    (secret,) = secrets.placeholders_in(shown.encode())
    assert (secret.plain, secret.hosts, secret.url) == ("s3cr@t-pw", ("db.test:5432",), shown)
    assert secrets.concealer.replace(b"s3cr@t-pw") == secret.placeholder.encode()
    assert "s3cr" not in repr(secret)


def test_a_common_word_is_not_replaced_in_text(secrets):
    secrets.add("PGPASSWORD", "postgres", "")
    assert secrets.concealer.replace(b"postgres is up") == b"postgres is up"


def test_watchers_hear_of_old_new_and_changed_secrets(secrets):
    heard = []
    secrets.add("seen", "first-value-1", "a log", is_held=False)
    secrets.watch(lambda secret: heard.append((secret.name, secret.hosts)))
    for name, host in (("A", "a.test"), ("B", "a.test"), ("B", "b.test")):
        secrets.add(name, "first-value-1", "", [host])
    assert heard == [("seen", ()), ("A", ("a.test",)), ("A", ("a.test", "b.test"))]


def test_placeholders_last_for_one_user_and_differ_between_users(tmp_path, monkeypatch):
    def made_by(user):
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / user))
        return KnownSecrets().add("TOKEN", "one-and-the-same-value", "").placeholder

    assert made_by("a") == made_by("a") != made_by("b")
    (stored,) = (tmp_path / "b/stopline").iterdir()
    assert stored.stat().st_mode & 0o777 == 0o600
    stored.write_bytes(b"")
    with pytest.raises(StoplineError, match="damaged"):
        placeholders.users_key()
