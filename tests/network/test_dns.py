"""The stub's reading and writing of DNS messages."""

import ipaddress

import dns.edns
import dns.flags
import dns.message
import dns.name
import dns.rrset
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mangling import mangled

from stopline.network.dns import wire as ours

LABELS = st.lists(st.binary(min_size=1, max_size=63) | st.sampled_from([b"Www", b"a-1", b"a.b", b"_x"]), max_size=3)
TYPES = st.sampled_from([1, 16, 28, 33, 65])
EDNS = st.sampled_from([-1, 0])


def query_for(labels, kind=1, edns=0):
    query = dns.message.make_query(dns.name.Name([*labels, b""]), kind, id=7)
    cookie = dns.edns.GenericOption(10, b"smuggled")
    query.use_edns(edns, dns.flags.DO, 4096, options=[cookie])
    return query


@given(LABELS, TYPES, EDNS)
def test_only_the_question_leaves(labels, kind, edns):
    query = query_for(labels, kind, edns)
    wire = ours.parse_query(query.to_wire()).rebuilt()
    left = dns.message.from_wire(wire)
    assert (left.id, left.flags, left.question, left.edns) == (7, dns.flags.RD, query.question, edns)
    assert b"smuggled" not in wire
    assert edns < 0 or (left.payload, left.ednsflags) == (1232, dns.flags.DO)


@given(LABELS)
def test_the_name_that_is_judged_is_the_one_that_leaves(labels):
    parsed = ours.parse_query(query_for(labels).to_wire())
    assert parsed.name.count(".") == max(len(labels) - 1, 0)
    judged = dns.name.from_text(parsed.name.replace("@", r"\@").encode() or ".")
    assert judged == dns.message.from_wire(parsed.rebuilt()).question[0].name


@given(TYPES, EDNS)
def test_our_own_replies_fit_their_query(kind, edns):
    query = query_for([b"LocalHost"], kind, edns)
    parsed = ours.parse_query(query.to_wire())
    wires = parsed.reply(ours.NXDOMAIN), parsed.reply(ours.TRUNCATED), parsed.loopback_reply()
    absent, cut, loopback = replies = [dns.message.from_wire(wire) for wire in wires]
    assert all(query.is_response(reply) and reply.flags & dns.flags.RA for reply in replies)
    assert (absent.rcode(), bool(cut.flags & dns.flags.TC)) == (3, True)
    addresses = [record.to_text() for records in loopback.answer for record in records]
    assert addresses == {1: ["127.0.0.1"], 28: ["::1"]}.get(kind, [])


def reply_with(addresses):
    reply = dns.message.make_response(query_for([b"a", b"test"]))
    reply.answer.append(dns.rrset.from_text("a.test.", 1, "IN", "CNAME", "b.a.test."))
    reply.answer.append(dns.rrset.from_text("b.a.test.", 1, "IN", "TXT", "abc"))  # as long as an address
    for address in addresses:
        reply.answer.append(dns.rrset.from_text("b.a.test.", 1, "IN", {4: 1, 6: 28}[address.version], str(address)))
    reply.additional.append(dns.rrset.from_text("other.test.", 1, "IN", "A", "192.0.2.99"))
    return reply.to_wire(want_shuffle=False)


@given(st.lists(st.ip_addresses(), max_size=8))
def test_the_addresses_are_those_of_the_answers(addresses):
    assert [ipaddress.ip_address(text) for text in ours.addresses_in(reply_with(addresses))] == addresses


HEADER = bytes.fromhex("0007 0100 0001 0000 0000 0000")


@pytest.mark.parametrize(
    "wire",
    [
        b"",
        HEADER + b"\1a",
        HEADER + b"\1a\xc0\x0c\0\1\0\1",
        HEADER + b"\x41a\0\0\1\0\1",
        HEADER + (b"\x3f" + b"a" * 63) * 4 + b"\0\0\1\0\1",
        HEADER[:5] + b"\2" + HEADER[6:] + b"\1a\0\0\1\0\1" * 2,
        HEADER[:2] + b"\x28" + HEADER[3:] + b"\1a\0\0\1\0\1",
        reply_with([]),
    ],
    ids=["empty", "cut short", "pointer", "odd label", "too long", "two questions", "update", "reply"],
)
def test_what_is_no_plain_query_is_dropped(wire):
    with pytest.raises(ValueError, match="not a"):
        ours.parse_query(wire)


@settings(max_examples=300)
@given(mangled(query_for([b"a", b"test"]).to_wire(), reply_with([ipaddress.ip_address("192.0.2.1")])))
def test_any_message_parses_or_is_dropped(wire):
    assert all(ipaddress.ip_address(text) for text in ours.addresses_in(wire))
    try:
        parsed = ours.parse_query(wire)
    except ValueError:
        return
    assert len(dns.message.from_wire(parsed.rebuilt()).question) == 1
