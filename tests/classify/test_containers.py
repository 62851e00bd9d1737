"""Reading a container engine's requests, with no engine."""

import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stopline.classify.containers import builds, calls, fields, host_config, inspections
from stopline.classify.containers.fields import Malformed
from stopline.network.containers import gate
from stopline.syntax import protobuf
from stopline.syntax.image_names import ImageNames, hosts_at

pytestmark = pytest.mark.usefixtures("box")


def created(body, query=""):
    return calls.with_fields(calls.call_of("POST", f"/v1.41/containers/create?{query}"), body.encode())


def test_each_route_has_its_act():
    assert all(gate.act_named(route["act"]).__name__ == route["act"] for route in fields.known()["routes"])


def test_the_engine_gets_what_was_judged():
    twice = '{"HostConfig": {"Privileged": true, "Init": true}, "hostconfig": {"PRIVILEGED": false}, "New": null}'
    call = created(twice, "name=a;b&name=c")
    assert (call.body, call.rights) == ({"HostConfig": {"Init": True}}, [])
    assert call.target == "/v1.41/containers/create?name=a%3Bb"


@pytest.mark.parametrize(
    ("host", "right"),
    [
        ('{"Privileged": false, "privileged": true}', "privileged mode"),
        ('{"Ma\\u017f\\u212aedPaths": []}', "security options ([])"),
        ('{"SecurityOpt": ["no-new-privileges", "label=disable"]}', "security options"),
        ('{"Mounts": [{"Type": "bind", "bindoptions": {"Propagation": "rshared"}}]}', "mount propagation"),
        ('{"LogConfig": {"Type": "syslog"}}', "a log driver"),
        ('{"Annotations": {"a": "b"}}', "the unknown field HostConfig.Annotations"),
    ],
)
def test_a_special_right_is_named(host, right):
    assert created(f'{{"HostConfig": {host}}}').rights[0].startswith(right)


@pytest.mark.parametrize(
    "body", ["[1]", "{} {}", '{"Image": "\\udc80"}', '{"StopTimeout": NaN}', "[" * 100_000], ids=len
)
def test_a_body_that_go_would_read_otherwise_is_malformed(body):
    with pytest.raises(Malformed):
        created(body)


@pytest.mark.parametrize("target", ["/containers/a/../b/json", "/containers/%2e%2e/json", "//info", "http://a/info"])
def test_a_path_that_the_engine_would_tidy_is_malformed(target):
    with pytest.raises(Malformed):
        calls.call_of("GET", target)


KEYS = st.sampled_from(["Binds", "Mounts", "Type", "Source", "Target", "VolumeOptions", "Labels", "Links", "PidMode"])
LEAVES = st.sampled_from([None, True, 0, 1, "", "bind", "volume", "/a", "/a:/b:ro", "a:b:c:d", "container:a", "\0"])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3))


@given(st.dictionaries(KEYS, VALUES, max_size=3))
def test_any_body_is_judged_or_malformed(host):
    with contextlib.suppress(Malformed):
        call = created(json.dumps({"HostConfig": host}))
        host_config.replace_peers(call.body["HostConfig"], lambda name, _: name)
        assert all(bind.path[0] == "/" for bind in host_config.mounts_of(call.body["HostConfig"], print).binds)


def test_a_build_names_what_it_would_push_and_be_entitled_to():
    def field(number, *parts):
        return protobuf.text_field(number, b"".join(parts).decode())

    def attribute(name, value):
        return field(2, field(1, name), field(2, value))

    exporter = field(13, field(1, b"image"), attribute(b"name", b"acme/shop"), attribute(b"push", b""))
    cache = field(8, field(4, field(1, b"registry"), attribute(b"ref", b"acme/cache")))
    build = builds.of_solve(exporter + cache + field(9, b"network.host") + field(15, b"new"))
    assert build.pushed == ["acme/shop", "acme/cache"]
    assert build.rights == ["the entitlement (network.host)", "the unknown field 15"]
    with pytest.raises(ValueError, match="cut short"):
        builds.of_solve(exporter[:-1])


def test_images_have_one_name_and_one_registry():
    names = ImageNames(hosts_at("https://index.hub.test/v1/")[0])
    assert {*map(names.short, ("redis", "hub.test/library/redis:latest", "library/redis"))} == {"redis"}
    assert names.short("localhost:5000/a:1", "2") == "localhost:5000/a:2"
    registries = [*map(names.registry_of, ("a.b", "a/b", "index.hub.test/b", "a.b/c", "localhost/c"))]
    assert registries == ["hub.test", "hub.test", "hub.test", "a.b", "localhost"]


def test_only_names_and_harmless_labels_are_told_of_someone_elses_container():
    told = {
        "Command": "TOKEN=SECRET run",
        "Config": {"Env": ["A=SECRET"], "Labels": {"com.docker.compose.project": "shop", "auth": "SECRET"}},
        "HostConfig": {"LogConfig": {"Config": {"splunk-token": "SECRET"}}},
        "State": {"Health": {"Log": [{"Output": "SECRET"}]}},
    }
    shown = json.dumps(inspections.without_secrets(told, lambda _: False))
    assert "SECRET" not in shown and "shop" in shown and "A=" in shown
