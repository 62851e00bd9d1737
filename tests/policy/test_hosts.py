import ipaddress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stopline.base import data_cache
from stopline.policy import hosts
from stopline.policy.decide import decide
from stopline.policy.grants import Grants
from stopline.policy.model import Autonomy, Kind, Level, Rule, Ruleset
from stopline.policy.rules import Rules

pytestmark = pytest.mark.usefixtures("box")


def rules(patterns, action="network"):
    return tuple(Rule(action, pattern, verdict) for pattern, verdict in patterns.items())


def policy(patterns=None, tightening=None):
    ruleset = Ruleset(rules(patterns or {}), (rules(tightening),) if tightening else ())
    return hosts.HostPolicy(Rules(ruleset), data_cache.load("network.yaml"), ["*.pay.test"])


def verdict(request, level=Level.AUTO):
    return decide(request, Autonomy(level), Grants()).verdict


@pytest.mark.parametrize(
    ("pattern", "host", "port", "is_match"),
    [
        ("a.test", "a.test", 443, True),
        ("A.Test.", "a.test", None, True),
        ("a.test", "b.a.test", 443, False),
        ("a.test", "a.test.evil.test", 443, False),
        ("*.a.test", "c.b.a.test", 443, True),
        ("*.a.test", "a.test", 443, False),
        ("*.a.test", "evila.test", 443, False),
        ("a.test:443", "a.test", 443, True),
        ("a.test:443", "a.test", 80, False),
        ("a.test:*", "a.test", 80, True),
        ("*:443", "192.0.2.1", 443, True),
        ("bücher.test", "xn--bcher-kva.test", 443, True),
        ("192.0.2.0/24", "192.0.2.9", 22, True),
        ("192.0.2.0/24", "::ffff:192.0.2.9", 22, True),
        ("192.0.2.0/24", "192.0.3.9", 22, False),
        ("192.0.2.0/24", "192.0.2.9.evil.test", 22, False),
        ("192.0.2.0/24:22", "192.0.2.9", 23, False),
        ("2001:db8::/32", "2001:db8::5", 22, True),
        ("[2001:db8:0::5]:22", "2001:db8::5", 22, True),
        ("::/0", "192.0.2.9", 22, False),
    ],
)
def test_patterns(pattern, host, port, is_match):
    assert hosts.matches(pattern, host, port) is is_match


@pytest.mark.parametrize(
    "host",
    [
        *("169.254.169.254", "::ffff:169.254.169.254", "64:ff9b::a9fe:a9fe", "2852039166", "0xa9.0xfe.0xa9fe"),
        *("fd00:ec2::254", "metadata.google.internal", "Metadata.Google.Internal."),
    ],
)
def test_a_metadata_service_is_a_key_that_no_rule_or_level_opens(host):
    request = policy({"*": "allow", "169.254.0.0/16": "allow"}).request(host, 80)
    assert (request.kind, verdict(request, Level.NO_LIMITS)) == (Kind.KEY, "ask")


def test_which_addresses_count_whatever_name_leads_there():
    special = ["10.1.2.3", "172.31.0.1", "192.168.1.1", "100.64.0.1", "fe80::1", "64:ff9b::a00:1", "168.63.129.16"]
    public = ["172.32.0.1", "198.51.100.2", "2001:db8::1", "64:ff9b::c633:6402"]
    assert [each for each in special + public if policy().is_special(hosts.parse_address(each))] == special


def test_an_unopened_connection_to_a_payment_service_is_the_stop_line():
    request = policy({"*": "allow"}).payment_request("api.pay.test", 443)
    assert (request.kind, verdict(request, Level.FULL)) == (Kind.STOP_LINE, "ask")


@pytest.mark.parametrize("host", ["localhost", "app.localhost", "127.0.0.1", "127.8.0.1", "::1", "0.0.0.0", "127.1"])
def test_loopback_has_one_place_for_each_port(host):
    ruled = policy({"localhost:5432": "allow"})
    assert ruled.request(host, 5432).place == "localhost:5432"
    assert [verdict(ruled.request(host, port)) for port in (5432, 5433)] == ["allow", "ask"]


@pytest.mark.parametrize(
    ("patterns", "tightening", "outcome"),
    [
        ({"a.test:443": "allow"}, None, "allow"),
        ({"*": "deny", "a.test:443": "allow"}, None, "allow"),
        ({"*": "deny", "a.test:443": "ask"}, None, "ask"),
        ({"a.test:443": "allow", "*": "deny"}, None, "deny"),
        ({"a.test:22": "deny"}, None, "ask"),
        ({"b.test:443": "allow"}, None, "ask"),
        ({"a.test:443": "allow"}, {"a.test": "deny"}, "deny"),
        ({}, {"a.test:443": "allow"}, "ask"),
    ],
)
def test_a_name_may_be_looked_up_if_any_of_its_ports_may_be_reached(patterns, tightening, outcome):
    assert verdict(policy(patterns, tightening).request("a.test", None)) == outcome


def test_listen_rules_name_a_port_or_an_address_and_port():
    ruled = hosts.HostPolicy(
        Rules(Ruleset(rules({"3000": "allow", "0.0.0.0:4000": "allow"}, "listen"))), data_cache.load("network.yaml"), []
    )
    anywhere = hosts.parse_address("0.0.0.0")
    assert [bool(ruled.listen_request(anywhere, port).rule) for port in (3000, 4000, 300)] == [True, True, False]


@given(st.text() | st.text("0123456789abcdefx.:[]%-_/\n", max_size=24) | st.ip_addresses().map(str))
def test_any_text_has_one_spelling_or_none(text):
    host = hosts.canonical(text)
    if host is not None:
        assert hosts.canonical(host) == host
        assert set(host) <= set("abcdefghijklmnopqrstuvwxyz0123456789.:-_")
        assert hosts.split_endpoint(hosts.endpoint(host, 80)) == (host, 80)
    assert hosts.matches("*", text, 80)
    assert not hosts.matches(text, "", 80) or set(text) <= set("*.:[]80")


@given(st.integers(1, 2**32 - 1))
def test_every_spelling_of_an_address_is_that_address(number):
    dotted = str(ipaddress.IPv4Address(number))
    spellings = (str(number), hex(number), f"0{number:o}", f"{number >> 24}.{number & 0xFFFFFF}", f"::ffff:{dotted}")
    assert set(map(hosts.canonical, spellings)) == {dotted}


def test_spellings():
    wanted = {"0.0.0.0": "127.0.0.1", "::": "::1", "A.Test.": "a.test", "\u212a.test": None, "fe80::1%eth0": None}
    assert {text: hosts.canonical(text) for text in wanted} == wanted
    assert [hosts.split_endpoint(text)[1] for text in ("a:80", "a:\u0668\u0660", "a:000080")] == [80, None, None]
    assert [hosts.is_network(each) for each in ("192.0.2.0/24:22", "a.test", None)] == [True, False, False]


def test_what_a_yes_for_a_host_covers():
    def covered(request):
        return request.target, request.place, [effect.target for effect in request.effects]

    ask = policy({"localhost": "allow"}).request
    assert covered(ask("a.test", 443)) == ("a.test:443", "a.test", ["a.test"])
    assert covered(ask("a.test", None)) == ("a.test", "a.test", [])
    assert covered(ask("127.0.0.1", 80)) == ("127.0.0.1:80", "localhost:80", ["localhost:80"])
    assert covered(own := ask("192.0.2.1", 80, True)) == ("192.0.2.1:80", "192.0.2.1:80", [])
    assert verdict(own) == "ask"
    assert ["local network" in ask(host, 80).reason for host in ("192.168.1.1", "198.51.100.2")] == [True, False]


def test_only_a_payment_service_is_one_however_it_is_spelled():
    found = [bool(policy().payment_request(host, 443)) for host in ("API.Pay.Test.", "pay.test.example.test")]
    assert found == [True, False]


def test_only_listed_addresses_and_port_zero_are_route_probes():
    ruled = hosts.HostPolicy(Rules(Ruleset()), {"route_probes": ["192.0.2.1:80"]}, [])
    assert [ruled.is_route_probe(hosts.parse_address("192.0.2.1"), port) for port in (0, 80, 53)] == [True, True, False]
