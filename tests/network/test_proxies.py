"""Behind the user's proxy, it is the host that is judged."""

import pytest
from lab import FAR, LAN, PROXY, python, targets

LOGIN = "ann:s3cret%2Fpw"
OPEN, LOCKED = f"{PROXY}:3128", f"{LOGIN}@proxy.example.test:3129"


@pytest.fixture
def near(near, lab):
    near.env["CURL_CA_BUNDLE"] = str(near.project / "ca.crt")
    near.env["SSL_CERT_FILE"] = str(lab.www / "tls.crt")
    (near.project / "ca.crt").write_bytes((lab.www / "tls.crt").read_bytes())
    return near


@pytest.mark.parametrize(
    "variables",
    [
        {"http_proxy": OPEN, "HTTPS_PROXY": f"http://{OPEN}/"},
        {"http_proxy": f"http://{LOCKED}", "https_proxy": f"http://{LOCKED}"},
        {"all_proxy": "https://proxy.example.test:3130"},
        {"ALL_PROXY": f"socks5h://{LOCKED}"},
        {"all_proxy": f"socks4a://{LOCKED}"},
    ],
    ids=["http", "http with a login", "https", "socks5h with a login", "socks4a"],
)
def test_the_card_names_the_host_behind_the_proxy(near, lab, variables):
    urls = "http://docs.example.test https://docs.example.test http://secret.example.test https://secret.example.test"
    result = near.run(f"for url in {urls}; do curl -fsS $url; done; env >&2", ["task"], **variables)
    assert result.stdout == "far-page\n" * 2, result.output
    assert targets(result) == ["docs.example.test:80", "secret.example.test:80", "secret.example.test:443"]
    assert (result.cards[0]["program"], "through the proxy" in result.cards[0]["reason"]) == ("curl", True)
    assert lab.seen("proxy") == ["docs.example.test:80", "docs.example.test:443"]
    assert not any("secret" in what for what in lab.seen())
    assert "s3cret" not in result.output + str(result.cards) + near.host("stopline log --json").stdout


@pytest.mark.parametrize("scheme", ["socks5", "socks4"])
def test_a_client_that_looks_the_name_up_itself_takes_one_card(near, lab, scheme):
    result = near.run("curl -fsS docs.example.test", ["once"], all_proxy=f"{scheme}://{OPEN}")
    assert (result.stdout, targets(result), lab.seen("proxy")) == ("far-page\n", ["docs.example.test"], [f"{FAR}:80"])


def test_allowing_the_proxy_never_allows_every_host(near, lab):
    near.allow("network", {"proxy.example.test": "allow", PROXY: "allow"})
    ways = [
        f"curl -x {OPEN} a.example.test",
        f"curl -x [::ffff:{PROXY}]:3128 b.example.test",
        "curl --socks5-hostname proxy.example.test:3128 c.example.test",
        "git -c http.proxy=proxy.example.test:3128 ls-remote https://d.example.test/repo",
        f"curl -x {OPEN} --proxytunnel {OPEN}",
    ]
    result = near.run("unset http_proxy; " + "; ".join(ways), http_proxy="proxy.example.test:3128")
    assert [target[0] for target in targets(result)] == list("abcd"), result.output
    assert lab.seen("proxy") == []


def test_a_proxy_that_only_a_tools_settings_name_is_known_too(near, lab):
    (near.home / ".curlrc").write_text(f'proxy = "http://{LOCKED}"\n')
    result = near.run("curl -fsS docs.example.test secret.example.test", ["once"])
    assert (result.stdout, targets(result)) == ("far-page\n", ["docs.example.test:80", "secret.example.test:80"])


def test_a_proxy_on_this_machine_is_guarded_at_each_address(near, lab):
    outsider = f"""
import threading
def copy(a, b):
    while chunk := a.recv(9999): b.sendall(chunk)
server = socket.create_server(('::', 7890), family=socket.AF_INET6, dualstack_ipv6=True); print()
while True:
    ends = server.accept()[0], socket.create_connection(('{PROXY}', 3128))
    for pair in (ends, ends[::-1]): threading.Thread(target=copy, args=pair).start()"""
    near.allow("network", {"*:7890": "allow", "docs.example.test": "allow", "secret.example.test": "deny"})
    fetch = "curl -fs -x $at:7890 docs.example.test secret.example.test"
    script = f"for at in localhost 127.0.0.7 [::1] 198.51.100.1; do {fetch}; done"
    result = near.beside(outsider, script, http_proxy="http://127.0.0.1:7890")
    assert (result.stdout, result.cards) == ("far-page\n" * 4, []), result.output
    assert set(lab.seen("proxy")) == {"docs.example.test:80"}


TALK = r"""
import http.client
host, port = os.environ['http_proxy'].removeprefix('http://').split(':')
def talk(*requests):
    with socket.create_connection((host, port)) as relay:
        for request in requests:
            relay.sendall(request.replace('\n', '\r\n').encode())
            reply = http.client.HTTPResponse(relay); reply.begin()
            print(reply.status, reply.read().decode()[:17].strip())
def get(url, more=''):
    return f'GET {url} HTTP/1.1\nHost: elsewhere.test\n{more}\n'
"""


def test_each_request_of_a_kept_connection_is_judged(near, lab):
    near.allow("network", {"*": "deny", "docs.example.test": "allow", "missing.example.test": "allow"})
    source = rf"""{TALK}
docs, secret = get('http://docs.example.test/'), get('http://secret.example.test/')
post = 'POST http://docs.example.test/ HTTP/1.1\nHost: docs.example.test\n'
chunked = post + 'Transfer-Encoding: chunked\nContent-Length: 1\n\n2\nch\n3\nunk\n0\n\n'
talk(docs, post + 'Content-Length: 4\n\nbody', chunked, secret)
talk('CONNECT missing.example.test:443 HTTP/1.0\n\n', secret)
talk(get('http://docs.example.test@secret.example.test/'))
talk(get('/'))
talk(get('http://docs.example.test/', 'Filler: ' + 'x' * 999_999 + '\n'))
"""
    result = near.run(python(source), http_proxy=OPEN)
    statuses = [line.split(" stopline:")[0].strip() for line in result.stdout.splitlines()]
    assert statuses == ["200 far-page", "200 body", "200 chunk", "403", "502", "403", "400", "400", "431"], (
        result.output
    )
    assert (lab.seen("proxy"), lab.seen("web")) == (["docs.example.test:80"] * 3, ["docs.example.test/"])


def test_an_address_behind_the_proxy_is_judged_however_it_is_spelt(near, lab):
    near.allow("network", {"*": "allow", LAN: "deny"})
    spellings = [LAN, f"{LAN}.", "3232255234", "0xc0.0250.19714", f"[::ffff:{LAN}]"]
    result = near.run(python(f"{TALK}for each in {spellings}: talk(get(f'http://{{each}}/'))"), http_proxy=OPEN)
    assert (result.stdout, lab.seen()) == ("403 stopline: refused\n" * len(spellings), []), result.output


@pytest.mark.parametrize("proxy", [f"http://{OPEN}", f"socks5h://{OPEN}", "https://proxy.example.test:3130"])
def test_a_large_body_passes_both_ways(near, proxy):
    near.allow("network", "allow")
    post = "curl -fsS -H Expect: --data-binary @big $scheme://docs.example.test | cmp - big && echo same"
    result = near.run(f"head -c 9M /dev/urandom > big; for scheme in http https; do {post}; done", all_proxy=proxy)
    assert result.stdout == "same\n" * 2, result.output


def test_an_outsider_cannot_use_the_relays_login(near, lab):
    near.allow("network", "allow")
    script = """read -r relay < <($RUN -- sh -c 'curl -fso /dev/null docs.example.test; echo $http_proxy; sleep 60')
        curl -fsS -x $relay other.example.test"""
    result = near.host(script, http_proxy=LOCKED)
    assert (result.stdout, lab.seen("proxy")) == ("", ["docs.example.test:80"]), result.output


def test_a_proxy_that_is_down_or_misspelt_is_named(near):
    near.allow("network", "allow")
    result = near.run("curl -s docs.example.test", http_proxy=f"{PROXY}:1", ftp_proxy="gopher://x")
    assert f"can't reach the proxy {PROXY}:1" in result.stdout
    assert "ftp_proxy is not an HTTP or SOCKS proxy's URL" in result.stderr


def test_without_a_proxy_none_of_this_is_loaded(near):
    imports = near.host("PYTHONPROFILEIMPORTTIME=1 $RUN -- true").stderr
    assert "stopline.network.proxy.setup" in imports
    assert [name for name in ("stopline.network.proxy.server", "h11", "pyroute2") if name in imports] == []


def test_a_session_starts_where_there_is_no_network_at_all(near):
    result = near.host("unshare --map-current-user --net $RUN -- echo started", http_proxy=OPEN)
    assert (result.status, result.stdout) == (0, "started\n"), result.output
