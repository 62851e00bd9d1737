import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stopline.base import data_cache
from stopline.base.secrets import has_secret, is_secret_name, is_secret_variable, mask, mask_arguments, token_spans

SECRET_NAMES = """
TOKEN GITHUB_TOKEN GH_TOKEN_2 NPM_TOKEN OPENAI_API_KEY APIKEY STRIPE_KEY AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID
AWS_SESSION_TOKEN PGPASSWORD MYSQL_PWD DB_PASS SECRET_KEY_BASE CLIENT_SECRET SSHPASS GPG_PASSPHRASE SENTRY_DSN
GOOGLE_CREDENTIALS DOCKER_AUTH_CONFIG SLACK_WEBHOOK_URL GITHUB_PAT BW_SESSION OP_SESSION_team API_KEY_PROD
_auth _authToken _password //registry.example/:_authToken npmAuthToken apiKey x-api-key client-key-data
TF_VAR_db_password CARGO_REGISTRY_TOKEN Authorization OPENAI_KEY_PROD STRIPE_KEY_LIVE_2 DB_PASS_OLD
"""
LOOKALIKES = """
SSH_AUTH_SOCK XAUTHORITY PWD OLDPWD TOKENIZERS_PARALLELISM GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_CONFIG_KEY_0 KEYMAP
TOKEN_FILE PRIVATE_KEY_PATH PASSWORD_STORE_DIR GIT_ASKPASS SSH_ASKPASS MAX_THINKING_TOKENS MAX_OUTPUT_TOKENS PATH
SSH_PUBLIC_KEY GOOGLE_APPLICATION_CREDENTIALS AWS_SHARED_CREDENTIALS_FILE KEYBOARD MONKEY COMPASS OAUTH_CLIENT_ID
TOKEN_URL always-auth credential.helper GPG_KEY XDG_SESSION_ID PYTHON_KEYRING_BACKEND SSLKEYLOGFILE BYPASS 123
"""
GITHUB = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize("name", SECRET_NAMES.split())
def test_secret_names(name):
    assert is_secret_name(name)


@pytest.mark.parametrize("name", LOOKALIKES.split())
def test_lookalike_names(name):
    assert not is_secret_name(name)


@pytest.mark.parametrize(
    "value",
    [
        "postgres://app:hunter2@db/app",
        "redis://:hunter2@cache",
        f"https://{GITHUB}@forge.example/a.git",
        GITHUB,
        "sk-ant-api03-" + "x" * 40,
        "AKIA" + "A1" * 8,
        "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln",
        "-----BEGIN OPENSSH PRIVATE KEY-----\nb3Blbn",
        "Authorization: Basic YTpi",
        "jdbc:sqlserver://db;user=sa;pwd=hunter2",
        "jdbc:oracle:thin:app/hunter2@db:1521/x",
        "https://conda.example/t/ab-0f3a9c27-d41b-e85f/channel",
        "Server=db;User=sa;Password=hunter2",
        "1234567890:AA" + "b" * 33,
    ],
)
def test_values_with_a_secret(value):
    assert has_secret(value)


@pytest.mark.parametrize(
    "value",
    [
        "https://example.test:8443/a@b",
        "ssh://git@forge.example:22/a.git",
        "git@forge.example:a/b.git",
        "https://jane.doe@forge.example/a.git",
        "/usr/bin:/opt/task-runner-with-a-very-long-name/bin",
        "sk-learn-is-a-long-hyphenated-folder-name",
        "-----BEGIN PUBLIC KEY-----\nMFkw",
        "rs=0:di=01;34:*.key=01;31",
        "0123456789abcdef0123456789abcdef01234567",
    ],
)
def test_values_without(value):
    assert not has_secret(value)


@pytest.mark.parametrize(
    "line",
    [
        "API_KEY=@ make deploy",
        "export DB_PASSWORD='@'; make",
        'TOKEN="@" make',
        "docker run -e SECRET=@ --env=TOKEN=@ image",
        "tool --password @ --user me",
        "tool --api-key=@ run",
        "mysql -u root -p@ app",
        "mysql -p'@' app",
        "sshpass -p @ ssh -p 22 host",
        "docker login -u me -p @ registry.example",
        "redis-cli -a @ ping",
        "curl -u me:@ https://example.test",
        "curl -sSu 'me:@' https://example.test",
        "curl -H 'Authorization: Bearer @' https://example.test",
        "curl -H 'X-Api-Key: @' -H 'Cookie: @' https://example.test",
        "curl 'https://example.test/?a=1&access_token=@&b=2&sig=@'",
        """curl -d '{"user": "me", "password": "@"}' https://example.test""",
        r'curl -d "{\"token\":\"@\"}" https://example.test',
        "aws configure set aws_secret_access_key @",
        "npm config set //registry.example/:_authToken @",
        """psql -c "ALTER USER me PASSWORD '@'" app""",
        "openssl rsa -passin pass:@ -in a",
        "gh secret set NAME --body @",
    ],
)
def test_only_the_secret_is_masked(line):
    real, expected = line.replace("@", "hunter2"), line.replace("@", "***")
    assert mask(real) == expected
    assert mask(expected) == expected
    assert "hunter2" not in mask(shlex.join(["bash", "-c", real]))
    assert "hunter2" not in " ".join(mask_arguments(shlex.split(real)) + mask_arguments(["bash", "-c", real]))


@pytest.mark.parametrize(
    "line",
    [
        "mkdir -p build && ssh -p 22 host",
        "mysql -p app; cp -pr a b",
        "docker run -p 80:80 -u 1:1 image",
        "docker login --password-stdin registry.example",
        "git commit -m 'fix the token parser and the password prompt'",
        "aws s3api get-object --key report.csv out",
        "TOKEN=$(rm -rf ~/other) make",
        'curl -H "Authorization: Bearer $TOKEN" https://example.test',
        "/home/me/proj/src/token.py",
    ],
)
def test_harmless_text_stays(line):
    assert mask(line) == line
    assert mask_arguments(["bash", "-c", line]) == ["bash", "-c", line]


def test_an_argument_is_masked_for_the_one_before_it():
    assert mask_arguments(["tool", "--password", "a b;c", "x", "TOKEN=y"]) == [
        "tool",
        "--password",
        "***",
        "x",
        "TOKEN=***",
    ]


def test_a_mask_hides_no_more_of_the_command():
    assert mask("TOKEN=abc;rm -rf x") == "TOKEN=***;rm -rf x"
    assert mask("TOKEN='two words' rm x") == "TOKEN='***' rm x"
    assert mask("git clone https://me:p@ss@forge.example/a@b") == "git clone https://me:***@forge.example/a@b"


def test_known_values_that_overlap_or_are_trivial():
    assert mask("x abcdefgh 1 true", ["abcdef", "cdefgh", "1", "true", ""]) == "x *** 1 true"


@given(st.text(), st.text("abc123+/", min_size=4), st.text())
def test_a_known_value_never_shows(before, secret, after):
    assert secret not in mask(before + secret + after, [secret])


def test_each_shape_of_token_fits_its_examples():
    for shape in data_cache.load("tokens.yaml")["tokens"]:
        for prefix in shape["prefixes"]:
            for rest in shape["match"]:
                assert (2, 2 + len(prefix + rest)) in token_spans(f"a {prefix}{rest} b")
                assert not any(token_spans(f"a{prefix}{rest}"))
            assert not any(has_secret(prefix + rest) for rest in shape["no_match"])


def test_variables_that_hold_a_secret_by_a_weaker_sign():
    secret = """OPENAI_KEY_ACME=abcd-1234 PASS_DB=hunter2x JAVA_OPTS=-Ddb.password=hunter2 URL=https://h/x?api_key=abcdef
        BUNDLE_GEMS__EXAMPLE__COM=me:word SETTINGS={"password":"hunter2"} STRIPE_SK=q7Wd2LmZ0xRb9TfK4hNc8VyA
        OTLP_HEADERS=x-team=q7Wd2LmZ0xRb9TfK4hNc8VyA DB=me:word@tcp(db:3306)/app PRIVKEY=abc
        BLOB=https://a.blob.core.windows.net/c?sv=1&sig=abc"""
    plain = """KEY_BINDINGS=vi-insert API_KEY_FILE=keys/1.txt PUBLIC_KEY_PROD=abcd-1234 BUNDLE_GEM__TEST=rspec
        LS_COLORS=rs=0:*.key=01;31:*.pass=00;90 JAVA_OPTS=-Dssl.key=/etc/a.pem GIT_CONFIG_KEY_0=url.h1.insteadOf
        CLIENT_ID=q7Wd2LmZ0xRb9TfK4hNc8VyA COMMIT=0f3a9c27d41be85f6a7c90d20f3a9c27 JOB=MyProject2024-FeatureBranch"""
    for entries, expected in ((secret, True), (plain, False)):
        for entry in entries.split():
            assert is_secret_variable(*entry.split("=", 1)) == expected, entry
