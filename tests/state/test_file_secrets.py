"""Copies with placeholders. In each sample, all that is secret has HIDE in it, and nothing else may change."""

import base64
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stopline.policy.paths import WITH_VALUES
from stopline.state.file_secrets import FileSecrets, WouldExpose
from stopline.state.known_secrets import KnownSecrets
from stopline.syntax.plain_secrets import plainly_holds_secret
from stopline.syntax.secret_fields import secret_fields

RANDOM = "q7Wd2LmZ0xRb9TfK4hNc8VyA1sGe6JpU3oXi"
SAMPLES = [
    (
        "env",
        "\ufeff# Copy this for staging, see https://wiki.example/setup\r\nDEBUG=True\r\nPORT=3000 # the dev server\r\n"
        "ALLOWED_HOSTS=localhost,127.0.0.1,.example.com\nDJANGO_SETTINGS_MODULE=mysite.settings.dev\n"
        'APP_NAME="My App"\nAWS_REGION=us-east-1\nCACHE_DRIVER=file\nREDIS_URL=redis://localhost:6379/0\nEMPTY=\n'
        f"VITE_SITE_ID={RANDOM}\nAPI=https://api.example.com/v1\nTZ=Europe/Berlin\nLOCAL=${{HOME}}/x\n"
        "export SECRET_KEY='HIDE#$%(x'\nDB_PASSWORD=HIDE\nMAGIC=HIDE-horse-battery\nK=HIDE-x\n"
        "DATABASE_URL=postgres://app:HIDE@db:5432/app\nOTHER=postgres://app:${DB_PASSWORD}@db/app\n"
        f"RPC_URL=https://node.example/HIDE{RANDOM}\n# OLD_TOKEN=HIDE\n# it was HIDE2024x before\n",
    ),
    ("lines", "registry=https://me:HIDE@r.example/\n//r.example/npm/:_authToken=HIDE\n//s.example/:_authToken=${NPM}\n"
              "always-auth=true\n_auth = HIDE\n; //old.example/:_authToken=HIDE\nkeyfile=/etc/npm/a.key\n"),
    ("lines", '"//registry.example/:_authToken" "HIDE"\nlastUpdateCheck 1700000000000\n'),
    ("lines", 'npmScopes:\n  a:\n    npmAuthToken: HIDE\n    npmAuthIdent: "me:HIDE"\n    npmAlwaysAuth: true\n'),
    ("lines", '---\nBUNDLE_GEMS__EXAMPLE__COM: "me:HIDE"\nBUNDLE_GITHUB__COM: "HIDE"\nBUNDLE_BUILD__PG: "--with-x"\n'),
    ("lines", "<server><username>me</username><password>\n  HIDE\n</password><passphrase>${env.P}</passphrase>\n"
              "<property><name>Private-Token</name>\n<value>HIDE</value></property></server>"),
    ("lines", "channels:\n  - https://conda.example/t/HIDE-0f3a9c27-d41b/main\n  - https://me:HIDE@c.example/x\n"),
    ("lines", 'user = "me:HIDE"\n-H "x"\nheader = "X-Api-Key: HIDE"\nheader = "Accept: text/html"\n'),
    ("lines", '[install]\nregistry = { port = 1, password = "HIDE", url = "https://r.example" }\na.password=HIDE\n'),
    ("git", '[user]\n\tsigningKey = 0F3A9C27D41BE85F\n[http]\n\textraHeader = AUTHORIZATION: basic HIDE\n'
            '[url "https://HIDE-b@h.example/"]\n\tinsteadOf = https://h.example/\n[github]\n\ttoken = HIDE\n'
            '[remote "a"]\n\turl = https://me@h.example/a.git\n\tpushurl = https://me:HIDE@h.example/a.git\n'
            '[credential]\n\thelper = "!f() { echo password=HIDE; }; f"\n\thelper = store\n'),
    ("logins", "https://me:HIDE%40x@git.example\n"),
    ("logins", '[registry]\ntoken = "HIDE"\n[registries.work]\ntoken = "Bearer HIDE"\n'),
    ("logins", "[distutils]\nindex-servers =\n  pypi\n[pypi]\nusername = __token__\npassword = HIDE\n"),
    ("forge", "github.com:\n    users:\n        me:\n            oauth_token: HIDE\n    git_protocol: https\n"),
    ("netrc", "machine a.example login me password HIDE\ndefault\n  login anonymous\n  password HIDE\n"),
    ("pgpass", "db:5432:*:app:HIDE\n"),
    ("ssh", "Host a\n  SetEnv LANG=C API_TOKEN=HIDE\n  PasswordAuthentication no\n  IdentityFile ~/.ssh/a\n"),
    ("values", "[default]\naws_access_key_id = HIDE\naws_secret_access_key=HIDE\nregion = eu-west-1\n"),
    ("values", 'instance_type = "t3.micro"\ndb = {\n  master = "HIDE-x"\n}\nlist = ["a", "HIDE-1"]\n'),
    ("values", '{"db":{"port":5432,"password":"HIDE","on":true},\n "expires": 1700000000000, "tls": false}'),
    ("values", "use nix\nlayout python3\nexport PATH=$PWD/bin:$PATH\nexport API_TOKEN=HIDE\n"),
    ("values", "production:\n  host: db\n  cert: |\n    HIDE\n  tokens:\n    - HIDE-1\n"),
]  # fmt: skip


def made(*real_names):
    return FileSecrets(KnownSecrets(lambda: b"key", real_names))


@pytest.mark.parametrize(("style", "text"), SAMPLES)
def test_a_copy_has_all_but_the_secrets_and_saving_it_changes_nothing(style, text):
    files = made()
    copy = files.copy("/f", style, text.encode())
    assert b"HIDE" not in copy
    expected = re.sub(r"HIDE(?:\\#\\\$%\\\(x|[\w%]|\\-)*", r"\\S+", re.escape(text))
    assert re.fullmatch(expected, copy.decode()), copy.decode()
    assert made().restored("/f", style, text.encode(), copy + b"\n") == text.encode() + b"\n"


@pytest.mark.parametrize(
    "text",
    [
        "A=\nHIDE_x689RpI-jtRR7oE8h_eQsKIm=\nB=abcd\\\nHIDE=\nC=1\n",
        'A="x\nHIDE=1\n"\nB=`x\nHIDE=1`\nC=1\n',
        "A=-----BEGIN PRIVATE KEY-----\nHIDE=1\n-----END PRIVATE KEY-----\nC=1\n",
        "C=1\nHIDE\nA='never closed\nHIDE=1\n",
        'A="x"HIDE\nB: HIDE\nC=1\n',
    ],
)
def test_wrapped_and_broken_values_stay_hidden(text):
    copy = made().copy("/f", "env", text.encode())
    assert (b"HIDE" in copy, b"C=1\n" in copy) == (False, True)


@given(
    st.sampled_from(sorted(WITH_VALUES)),
    st.lists(st.sampled_from(re.findall(r"\w+|\W", str(SAMPLES)) + ["\n"] * 99)),
)
def test_no_text_is_damaged_by_saving_its_copy(style, pieces):
    content, files = "".join(pieces).encode(), made()
    assert files.restored("/f", style, content, files.copy("/f", style, content)) == content


def test_a_secret_is_tied_to_the_host_that_its_file_names():
    files, password = made(), base64.b64encode(b"HIDE-password")
    copy = files.copy("/f", "lines", b"//r.example:8443/:_password=" + password)
    (secret,) = files.secrets
    assert (secret.value, secret.hosts) == ("HIDE-password", ("r.example:8443",))
    assert base64.b64decode(copy.partition(b"=")[2]).decode() == secret.placeholder
    assert files.restored("/f", "lines", b"", copy).endswith(password)


def test_a_value_goes_back_only_into_its_own_file_and_where_it_stays_hidden():
    files = made("FERNET_KEY")
    copy = files.copy("/a", "env", b"FERNET_KEY=as-it-is\nTOKEN=letmein\n")
    assert copy.startswith(b"FERNET_KEY=as-it-is\nTOKEN=stopline")
    assert files.restored("/b", "env", b"", copy) == copy
    with pytest.raises(WouldExpose):
        files.restored("/a", "env", b"", copy.replace(b"TOKEN", b"NAME"))


@pytest.mark.parametrize(
    "text",
    [
        f"my token: ghp_{RANDOM}",
        f"-----BEGIN OPENSSH PRIVATE KEY-----\n{RANDOM}{RANDOM}\n",
        f'{{"port": 1, "password": "{RANDOM}"}}',
        f"SECRET_KEY = '{RANDOM}'",
        f"url: postgres://app:{RANDOM}@db/app",
        "url: postgres://app:s3cretPw9x@db/app",
        f"api:\n  token: >-\n    {RANDOM}\n",
        "spring.datasource.password=S3cr3t!pass",
        '{"private_key": "-----BEGIN PRIVATE KEY-----\\nshortbody\\n-----END PRIVATE KEY-----\\n"}',
        f"<server><password>{RANDOM}</password></server>",
        f"machine forge login me password {RANDOM}",
    ],
)
def test_text_that_plainly_holds_a_secret(text):
    assert plainly_holds_secret(text)


@pytest.mark.parametrize(
    "text",
    [
        'token = os.environ["API_TOKEN"]\npassword = form.cleanedData2FaV1.password\nsecret = sha256Hex(a1b2c3d4e5)',
        'if line == "-----BEGIN PRIVATE KEY-----": read_key()',
        f"ghp_{'x' * 36} AKIAIOSFODNN7EXAMPLE postgres://postgres:postgres@localhost/app",
        f'"js-tokens": "sha512-{RANDOM}", "commit": "{RANDOM}", "key": "{RANDOM}"',
        'TOKEN_HEADER = "X-Authentication-Token"\nPASSWORD = "correctHorseBattery"',
        f"TOKEN=ghp_stopline{RANDOM}",
        "const PASS8 = 0x08000000;",
        '"result_key": "SSHPublicKeys"\n[![coverage](https://ci.example/badge.svg?token=ppEuaNXBW4a1)](x)',
        "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----\npassword: <password1>\npassword_length: 12",
    ],
)
def test_text_that_only_mentions_secrets(text):
    assert not plainly_holds_secret(text)


def test_in_code_a_secret_is_quoted_and_random():
    assert not plainly_holds_secret("secret_key = sha256HashOfV2Token\npassword = 'hunter2hunter2'", is_code=True)


@pytest.mark.parametrize(
    "line",
    [
        "<password><![CDATA[HIDDEN-1]]></password>",
        "- https://conda.example/t/HIDDEN-token/channel",
        'BUNDLE_GEM__FURY__IO: "HIDDEN"',
        'BUNDLE_GITHUB__COM: "f00d1HIDDEN:x-oauth-basic"',
        "_authToken HIDDEN",
        '"//registry/:_password" HIDDEN',
        "signing.password HIDDEN",
    ],
)
def test_logins_in_their_vendors_forms(line):
    text = f'BUNDLE_GEM__TEST: "rspec"\n{line}\n'
    assert ["HIDDEN" in text[start:end] for start, end, *_ in secret_fields("lines", text)] == [True]


@pytest.mark.parametrize(
    "text",
    [
        "export PGPASSWORD={}\n",
        "define('DB_PASSWORD', '{}');\n",
        '<add key="ClearTextPassword" value="{}" />\n',
        "kind: Secret\nmetadata:\n  name: database\ndata:\n  url: {}\n",
    ],
)
def test_a_secret_in_a_tools_own_form_is_found_and_hidden(text):
    value = "horse-42x" if "PG" in text else RANDOM
    assert plainly_holds_secret(text.format(value)) and not plainly_holds_secret(text.format("changeme"))
    assert re.fullmatch(
        re.escape(text).replace(r"\{\}", r"\w+"),
        copy := made().copy("/f", "found", text.format(value).encode()).decode(),
    )
    assert value not in copy
