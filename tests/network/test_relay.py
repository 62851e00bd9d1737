"""The session holds placeholders, and the far host gets the values: only after a yes, and only the right host."""

import base64
import json
import re

import pytest
from harness import wait_for
from lab import FAR, PROXY, python

TOKEN = "tok-REAL-a81Kf0zQ7pLm2Xw9"
API = "https://api.example.test/api"
CURL = 'curl -sS -H "Authorization: Bearer $API_TOKEN"'


@pytest.fixture
def near(near, lab):
    near.allow("network", "allow")
    near.env |= {"API_TOKEN": TOKEN, "API": API, **lab.trust}
    return near


def logins(lab):
    return [(seen["host"], seen["login"]) for seen in lab.seen("api")]


def test_one_yes_serves_every_runtime_and_each_place_for_credentials(near, lab):
    script = f"""env; {CURL} $API/a -d note=$API_TOKEN -A $API_TOKEN
        curl -su me:$API_TOKEN "$API/$API_TOKEN?k=$API_TOKEN"
        node -e 'fetch(process.env.API + "/a", {{headers: {{"x-api-key": process.env.API_TOKEN}}}})'
        {python("import urllib.request as u; u.urlopen(os.environ['API'] + '/a?k=' + os.environ['API_TOKEN'])")}
        curl -s $API/token -d grant_type=client_credentials -d client_secret=$API_TOKEN -d scope=$API_TOKEN > token
        curl -s -H "X-Api-Key: $(cut -d'"' -f4 token)" $API/a; cat token"""
    result = near.run(script, ["task"])
    (card,), (shown,) = result.cards, re.findall(r"API_TOKEN=(.*)", result.stdout)
    assert (card["kind"], card["action"], card["program"]) == ("key", "use", "curl")
    assert re.fullmatch(r"API_TOKEN .* at https://api.example.test", card["target"]) and "POST /api/a" in card["reason"]
    assert "placeholders stand for API_TOKEN" in result.stderr and len(shown) == len(TOKEN)
    header, basic, node, query, exchange, issued = lab.seen("api")
    assert [each["login"] for each in (header, basic, node)] == [f"Bearer {TOKEN}", f"me:{TOKEN}", TOKEN]
    assert (header["body"], header["headers"]["User-Agent"]) == (f"note={shown}", shown)
    assert (basic["path"], query["path"]) == (f"/api/{shown}?k={TOKEN}", f"/api/a?k={TOKEN}")
    assert exchange["body"].endswith(f"client_secret={TOKEN}&scope={shown}") and "issued-REAL" in issued["login"]
    log = near.host("stopline log --json; stopline log").stdout
    use = next(record for record in map(json.loads, log.splitlines()) if record["event"] == "use")
    assert [use[field] for field in ("secret", "host", "method", "path", "status")] == [
        *("API_TOKEN", "api.example.test", "POST", "/api/a", 200)
    ]
    assert "REAL" not in result.output + log + str(result.cards)


def test_a_value_goes_to_no_other_host_port_or_scheme(near, lab):
    script = f"""{CURL} $API/a
        {CURL} -H 'Host: other.example.test' $API/a
        {CURL} --request-target https://other.example.test/api/a $API/a
        {CURL} -H 'Host: api.example.test' --connect-to api.example.test:443:other.example.test: $API/a
        {CURL} --location-trusted "$API/redirect?to=https://other.example.test/api/a"
        {CURL} http://api.example.test/api/a; {CURL} https://api.example.test:8443/api/a
        {CURL} -H 'Host: api.example.test' http://other.example.test/api/a
        {CURL} -k https://api.corp.test/api/a; {CURL} https://api.corp.test/api/a"""
    result = near.run(script, ["task"])
    places = [card["target"].partition(" at ")[2] for card in result.cards]
    assert places == [API[:-4], "https://other.example.test", "http://api.example.test", f"{API[:-4]}:8443"]
    assert "unencrypted" in result.cards[2]["reason"] and result.stdout.count("was not sent") == 3
    # The third reaches a server that proves the name, whatever its address.
    assert [host for host, login in logins(lab) if "REAL" in login] == ["api.example.test"] * 3
    assert [host for host, login in logins(lab) if "REAL" not in login] == ["api.corp.test"]
    assert "no secret goes to api.corp.test" in result.stderr and "curl: (60)" in result.stderr


def test_a_new_host_and_the_secret_that_a_command_names_take_one_card(near, lab):
    near.configure("{}")
    script = f"""{CURL} $API/a; {CURL} $API/b; {CURL} https://docs.example.test/api/a
        curl -s https://other.example.test/api/a -d $API_TOKEN"""
    result = near.run(script, ["task", "deny", "once"])
    assert (result.kinds, set(lab.seen("dns"))) == (
        ["key", "key", "network"],
        {"api.example.test", "other.example.test"},
    )
    assert "would carry API_TOKEN" in result.cards[0]["reason"] and "new host" in result.cards[0]["reason"]
    assert [login for _, login in logins(lab)] == [f"Bearer {TOKEN}", f"Bearer {TOKEN}", ""]


def test_so_do_a_new_host_and_a_secret_that_a_script_or_a_tools_settings_plainly_send_there(near, lab):
    near.configure("{}")
    (near.home / ".netrc").write_text(f"machine docs.example.test login me password {TOKEN}2\n")
    get = "import os, urllib.request as u; u.urlopen({})"
    (near.project / "app.py").write_text(get.format("os.environ['API'] + '/a?k=' + os.environ['API_TOKEN']"))
    (near.project / "plain.py").write_text(get.format("'https://other.example.test/api/a'"))
    script = "python3 app.py; curl -sn https://docs.example.test/api/a; python3 plain.py"
    result = near.run(f'curl -s -H "X-Api-Key: $API_TOKEN" http://{FAR}/api/a; {script}', ["once"] * 4)
    assert result.kinds == ["key", "key", "key", "network"], result.output
    assert [TOKEN in seen["path"] + seen["login"] for seen in lab.seen("api")] == [True, True, True, False]
    assert "unencrypted" in result.cards[0]["reason"] and "new host" in result.cards[0]["reason"]


def test_no_echo_brings_a_value_back_and_streams_keep_flowing(near, lab):
    ways = "plain gzip pieces deflated-pieces header until-close br nonsense"
    socket = """from websockets.sync.client import connect
with connect('wss' + os.environ['API'][5:] + '/socket', additional_headers={'X-Api-Key': os.environ['API_TOKEN']}) as s:
    s.send('hello'); print(f'<{s.recv()}>', s.recv())"""
    script = f"""echo $API_TOKEN; curl -s -H "Authorization: Basic $WHOLE_AUTH" $API/echo?how=plain
        curl -su me:$API_TOKEN $API/echo?how=binary-pieces
        for how in {ways}; do curl -sSi --compressed -u me:$API_TOKEN $API/echo?how=$how; done
        {python(socket)}
        curl -sN $API/events | while read -r line; do echo $line; curl -so /dev/null $API/got-it; done"""
    result = near.run(script, ["task", "task"], WHOLE_AUTH=base64.b64encode(b"ann:REAL-7pLm2Xw9").decode())
    shown = result.stdout.split()[0]
    assert " ann:stopline" in result.stdout
    assert len(re.findall(rf"<Basic \S+ me:{shown}>", result.stdout)) == 7, result.output
    assert result.stdout.count("502 Bad Gateway") == 2 and f"<{shown}> hello" in result.stdout
    assert "data: second" in result.stdout
    assert lab.seen("api")[1]["headers"]["Authorization"][6:] not in result.output and "REAL" not in result.output


def test_other_traffic_passes_as_if_nothing_were_opened(near, lab):
    source = """import select, ssl
def dial(port, host='docs.example.test'): return socket.create_connection((host, port), 5)
with dial(7) as echo: echo.sendall(b'PING'); print(echo.recv(9))
with dial(2222) as ssh: print(ssh.recv(4))
with dial(9) as sink: sink.sendall(bytes(5 << 20)); sink.shutdown(socket.SHUT_WR); print(sink.recv(9))
for protocols in ([], ['mqtt']):
    context = ssl.create_default_context(); context.set_alpn_protocols(protocols)
    with context.wrap_socket(dial(7443), server_hostname='docs.example.test') as echo:
        echo.sendall(b'\\0binary'); print(echo.recv(9), 'Stopline' in str(echo.getpeercert()['issuer']))
for host in ('docs.example.test', '2001:db8:1::1'):
    try: dial(81, host)
    except OSError as error: print(errno.errorcode[error.errno])
own = socket.create_server(('127.0.0.1', 0))
print(socket.create_connection(own.getsockname()).getpeername() == own.getsockname())
quic = socket.socket(type=socket.SOCK_DGRAM); quic.connect(('docs.example.test', 443))
try: quic.send(b'hello')
except OSError: print('no QUIC')
dial(80).sendall(b'GET /last-words HTTP/1.0\\r\\nHost: docs.example.test\\r\\n\\r\\n')"""
    (near.project / "own.crt").write_bytes((lab.www / "tls.crt").read_bytes())
    node = "NODE_EXTRA_CA_CERTS=own.crt node -e 'fetch(process.env.API + `/a`).then(reply => console.log(reply.ok))'"
    result = near.run(f"{node}; {python(source)}")
    assert result.stdout.splitlines() == [
        *("true", "b'PING'", "b'SSH-'", "b'5242880'", "b'\\x00binary' True", "b'\\x00binary' False"),
        *("ECONNREFUSED", "ENETUNREACH", "True", "no QUIC"),
    ], result.output
    assert result.cards == [] and wait_for(lambda: lab.seen("web")) == ["docs.example.test/last-words"]


def test_nothing_is_opened_without_a_reason_and_settings_spare_the_card(near, lab):
    settings = {"secrets": {"API_TOKEN": {"hosts": ["api.example.test"]}, "FERNET_KEY": "real"}, "env": ["LICENSE_KEY"]}
    near.configure(json.dumps({"permission": {"network": "allow"}, **settings}))
    (near.project / ".stopline.yaml").write_text("secrets: {API_TOKEN: real}\nenv: [API_TOKEN]\n")
    script = f"""echo $FERNET_KEY $LICENSE_KEY $API_TOKEN; {CURL} $API/a; {CURL} http://api.example.test/api/a
        {CURL} https://other.example.test/api/a -w '%{{remote_ip}}'"""
    result = near.run(script, FERNET_KEY="fernet-1", LICENSE_KEY="licence-2")
    assert result.stdout.startswith("fernet-1 licence-2 stopline") and result.stdout.endswith("198.51.100.3")
    assert ["REAL" in login for _, login in logins(lab)] == [True, False] and "held back: env, secrets" in result.stderr
    assert [card["target"].partition(" at ")[2] for card in result.cards] == ["http://api.example.test"]


@pytest.mark.parametrize("proxy", [f"http://ann:s3cret%2Fpw@{PROXY}:3129", f"socks5h://{PROXY}:3128"])
def test_it_works_behind_the_users_proxy(near, lab, proxy):
    script = f"""{CURL} $API/echo; {CURL} "http://api.example.test/api/a?k=$API_TOKEN"; {CURL} -k https://a.corp.test/api/a"""
    result = near.run(script, ["once", "once"], all_proxy=proxy)
    secure, plain, unchecked = lab.seen("api")
    assert (secure["login"], TOKEN in plain["path"], "REAL" in str(unchecked)) == (f"Bearer {TOKEN}", True, False)
    assert len(lab.seen("proxy")) == 4 and "REAL" not in result.output


def test_the_session_reaches_neither_the_values_nor_the_authoritys_key(near, lab):
    """It searches all that it can read of the supervisor's processes, and its own folders."""
    script = f"""{CURL} $API/a; cd /proc
        places="$TMPDIR $SSL_CERT_FILE $HOME/.local/state/stopline [0-9]*/environ [0-9]*/cmdline [0-9]*/fd/[3-9]*"
        echo found: $(grep -D skip -rlsaE 'RE[A]L-|PRIVATE[ ]KEY' $places)
        for pid in [0-9]*; do head -c0 $pid/mem 2>/dev/null && cat $pid/comm; done
        grep -c BEGIN $SSL_CERT_FILE; cat $SSL_CERT_FILE | grep -c BEGIN"""
    result = near.run(script, ["once"])
    assert "found:\n" in result.stdout and "stopline" not in result.stdout and result.stdout.endswith("1\n2\n"), result
    assert near.host("grep -rla REAL- ~/.local/state ~/.cache").stdout == ""


def test_an_authority_that_the_session_plants_vouches_for_no_server(near, lab):
    (near.project / "empty.crt").write_text("")
    (near.project / "theirs.crt").write_bytes((lab.www / "tls.crt").read_bytes())
    script = f"cat theirs.crt >> empty.crt; {CURL} -k $API/a; {CURL} $API/a"
    result = near.run(script, **dict.fromkeys(lab.trust, f"{near.project}/empty.crt"))
    assert (result.cards, ["REAL" in login for _, login in logins(lab)]) == ([], [False, False]), result.output


def test_malformed_http2_is_named_and_the_relay_lives_on(near, lab):
    source = """from h2.connection import H2Connection
def send(more):
    (client := H2Connection()).initiate_connection()
    head = [(':method', 'GET'), (':path', '/api/a'), (':scheme', 'http'), (':authority', 'api.example.test')]
    with socket.create_connection(('api.example.test', 80), 9) as link:
        frames = more(client, head); link.sendall(client.data_to_send() + (frames or b''))
        print(client.receive_data(link.makefile('rb').read())[-1].error_code.name)
send(lambda client, head: client.send_headers(1, [*head, ('x', '|' * 70_000)]))
send(lambda client, head: bytes.fromhex('000001 01 05 00000001 ff'))"""
    result = near.run(f"{python(source)}; {CURL} $API/b", ["once"])
    assert result.stdout.splitlines() == ["ENHANCE_YOUR_CALM", "PROTOCOL_ERROR", "{}"], result.output
    assert [seen["path"] for seen in lab.seen("api")] == ["/api/b"]


def test_a_client_that_pins_is_told_and_can_be_let_through(near, lab):
    lab.write_etc("hosts", f"{FAR} api.github.com\n")
    (near.project / "own.crt").write_bytes((lab.www / "tls.crt").read_bytes())
    result = near.run(f"for try in 1 2; do {CURL} --cacert own.crt https://api.github.com/a; sleep 0.2; done", ["once"])
    assert "Run the same command again" in result.stderr and result.stdout == "{}\n"
    assert [(card["kind"], card["action"]) for card in result.cards] == [("stop_line", "pass")]
    assert ["REAL" in login for _, login in logins(lab)] == [False]


def test_a_session_that_opens_no_connection_loads_no_relay(near):
    imports = near.host("PYTHONPROFILEIMPORTTIME=1 $RUN -- true").stderr
    assert "relay.service" in imports
    assert [name for name in ("relay.server", "cryptography", " ssl", "h11") if name in imports] == []
