"""From names and addresses to requests. Nothing is looked up, and no connection is made."""

from ipaddress import ip_address

import pytest

from stopline.base.errors import StoplineError
from stopline.classify import hosts, opening
from stopline.classify.opening import OpeningReason
from stopline.policy.model import Asker
from stopline.session.plan import Options, make_plan
from stopline.session.prediction import predictor_for

COMMAND = Asker("curl", "/usr/bin/curl")
ENGINE = Asker("toy", "/usr/bin/toy", is_engine=True, is_known_engine=True)
PUBLIC, PRIVATE = "198.51.100.2", "192.168.7.2"


@pytest.fixture
def view_with(box):
    def view_with(rules="{}"):
        box.configure(f"permission: {{network: {rules}}}")
        view = predictor_for(make_plan(Options((), env=box.env), launching=False)).classifier.view
        engine = view.setup.engine._replace(
            hosts=("model.test", "port.test:8443", "localhost:4000"),
            quiet_hosts=("telemetry.test",),
            tool_hosts=("tools.test", "model.test"),
        )
        view.setup = view.setup._replace(engine=engine)
        return view

    return view_with


def outcome(view, host, port=443, asker=ENGINE):
    request = hosts.host_request(view, host, port, lambda: asker)
    return request and view.decide(request, lambda: asker).verdict


def verdicts(view, address, *names, asker=COMMAND):
    view.names_of[address] = list(names)
    requests = hosts.remote_requests(view, lambda: asker, ip_address(address), 443)
    return [f"{view.decide(each, lambda: asker).verdict} {each.place}" for each in requests]


def test_an_engines_hosts_are_for_the_engine_alone(view_with):
    view = view_with()
    for endpoint in (("model.test", 443), ("port.test", 8443), ("port.test", None), ("127.0.0.1", 4000)):
        assert (outcome(view, *endpoint), outcome(view, *endpoint, COMMAND)) == ("allow", "ask")
    assert {outcome(view, *each) for each in (("a.test", 443), ("port.test", 443), ("a.test", 4000))} == {"ask"}
    assert (outcome(view, "telemetry.test"), outcome(view, "telemetry.test", asker=COMMAND)) == (None, "ask")


def test_only_a_rule_that_names_its_host_cuts_an_engine_off(view_with):
    view = view_with("{'*': deny, port.test: deny, telemetry.test: allow}")
    found = [outcome(view, "model.test"), outcome(view, "port.test", 8443), outcome(view, "telemetry.test")]
    assert found == ["allow", "deny", "allow"]


def test_an_address_goes_by_its_name_unless_it_is_special_or_has_a_rule(view_with):
    view = view_with("{'*': deny, good.test: allow}")
    assert verdicts(view, PUBLIC) == [f"deny {PUBLIC}"]
    assert verdicts(view, PUBLIC, "a.test", "good.test") == ["allow good.test"]
    assert verdicts(view, PUBLIC, "a.test", "b.test") == ["deny a.test"]
    assert verdicts(view, PRIVATE, "good.test") == ["allow good.test", f"ask {PRIVATE}"]
    assert verdicts(view, PRIVATE, "model.test", asker=ENGINE) == ["allow model.test"]
    view = view_with(f"{{good.test: allow, watched.test: ask, bad.test: deny, {PUBLIC}: deny, {PRIVATE}: allow}}")
    assert verdicts(view, PUBLIC, "good.test") == ["allow good.test", f"deny {PUBLIC}"]
    assert verdicts(view, PUBLIC, "a.test") == ["ask a.test", f"deny {PUBLIC}"]
    assert verdicts(view, PRIVATE, "a.test") == [f"allow {PRIVATE}"]
    assert verdicts(view, PRIVATE, "watched.test") == ["ask watched.test", f"allow {PRIVATE}"]
    assert verdicts(view, PRIVATE, "bad.test") == ["deny bad.test", f"allow {PRIVATE}"]


def test_which_connections_are_opened(view_with, monkeypatch):
    view = view_with()
    monkeypatch.setattr(opening, "ruled_hosts", lambda: ("ruled.test",))
    view.secrets_hosts.add("tied.test")
    endpoints = [("ruled.test", 443), ("ruled.test", 8443), ("tied.test", 443), ("a.test", 443)]
    reasons = [OpeningReason.STOP_LINE, OpeningReason.TIED_SECRET, OpeningReason.TIED_SECRET]
    assert [opening.reason_to_open(view, *each) for each in endpoints] == [*reasons, OpeningReason.NONE]
    view.has_untied_secret = True
    assert [opening.reason_to_open(view, *each) for each in endpoints] == [*reasons, OpeningReason.UNTIED_SECRET]
    assert [opening.unopened_request(each, "a.test", 443, COMMAND, "").kind for each in reasons[:2]] == [
        "stop_line",
        "network",
    ]

    assert opening.may_open(view, COMMAND, 443, ["a.test"]) and opening.may_open(view, ENGINE, None)
    assert not opening.may_open(view, COMMAND, 22) and not opening.may_open(view, Asker("ssh", "/usr/bin/ssh"), 443)
    opened = [opening.may_open(view, ENGINE, 443, [name]) for name in ("tools.test", "model.test", "a.test")]
    assert opened == [True, False, False]


@pytest.mark.parametrize("url", ["https://good.test\\.evil.test/", "https://good.test@evil.test/", "https:///path"])
def test_a_page_whose_host_is_in_doubt_is_not_opened(view_with, url):
    with pytest.raises(StoplineError, match="browsers disagree"):
        hosts.page_request(view_with().policy, url, ())
