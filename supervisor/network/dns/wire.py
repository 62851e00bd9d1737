"""The DNS messages that the stub reads and writes. A session's are hostile input, so dnspython parses them."""

from typing import NamedTuple

import dns.flags
import dns.message
import dns.rcode
import dns.rdtypes.IN.A  # Now, and not at first use, when the install may be gone.
import dns.rdtypes.IN.AAAA
import dns.rrset
from dns.rdataclass import IN
from dns.rdatatype import AAAA, A

NOERROR, SERVFAIL, NXDOMAIN = dns.rcode.NOERROR, dns.rcode.SERVFAIL, dns.rcode.NXDOMAIN
TRUNCATED = dns.flags.TC
_LOOPBACK = {A: "127.0.0.1", AAAA: "::1"}
_LOOPBACK_SECONDS = 60
_LARGEST_UDP_REPLY = 1232
_HEADER_BYTES = 12


class Query(NamedTuple):
    name: str  # in lower case. A byte that is a dot, or can't be shown, is a backslash and its number
    message: dns.message.Message  # only the question: any other record or option could carry what nobody judged

    def rebuilt(self) -> bytes:
        return self.message.to_wire()

    def reply(self, code_and_flags: int, *answers: dns.rrset.RRset) -> bytes:
        reply = dns.message.make_response(self.message, recursion_available=True, our_payload=_LARGEST_UDP_REPLY)
        reply.flags |= code_and_flags
        reply.answer.extend(answers)
        return reply.to_wire()

    def loopback_reply(self) -> bytes:
        asked = self.message.question[0]
        if not (address := _LOOPBACK.get(asked.rdtype)):
            return self.reply(NOERROR)
        return self.reply(NOERROR, dns.rrset.from_text(asked.name, _LOOPBACK_SECONDS, IN, asked.rdtype, address))


def parse_query(wire: bytes) -> Query:
    try:
        sent = dns.message.from_wire(wire, ignore_trailing=True)
    except Exception as error:  # dnspython has many kinds, and not all are its own.
        raise ValueError("not a DNS message") from error
    if len(sent.question) != 1 or sent.opcode() or sent.flags & dns.flags.QR:
        raise ValueError("not a query")
    asked = sent.question[0]
    message = dns.message.make_query(asked.name, asked.rdtype, id=sent.id)
    if sent.edns >= 0:
        message.use_edns(0, sent.ednsflags & dns.flags.DO, min(sent.payload, _LARGEST_UDP_REPLY))
    return Query(".".join("".join(map(_shown, label.lower())) for label in asked.name.labels[:-1]), message)


def _shown(byte: int) -> str:
    return chr(byte) if 0x20 < byte < 0x7F and byte not in b".\\" else f"\\{byte:03d}"


def addresses_in(reply: bytes) -> list[str]:
    """Those in its answers, as far as it makes sense."""
    if len(reply) < _HEADER_BYTES:
        return []
    answers = dns.message.from_wire(reply, one_rr_per_rrset=True, ignore_trailing=True, continue_on_error=True).answer
    return [record.address for each in answers if each.rdtype in _LOOPBACK and each.rdclass == IN for record in each]


def flags_of(reply: bytes) -> int:
    """One that is too short to have any counts as a failure."""
    return int.from_bytes(reply[2:4]) if len(reply) >= _HEADER_BYTES else SERVFAIL


def is_an_answer(reply: bytes) -> bool:
    """If it is not, another server may do better."""
    return dns.rcode.from_flags(flags_of(reply), 0) not in (SERVFAIL, dns.rcode.REFUSED)
