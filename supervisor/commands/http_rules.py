"""The one function that judges a web request by the rules for hosts, and says in plain words what it would do."""

import functools
import ipaddress
import re
from collections.abc import Iterator

from .http_requests import MAX_BODY_BYTES, HttpRequest, RefUpdate
from .index import ANY_HOST, HOSTS, Index, index
from .invocation import VAGUE
from .matching import addresses, fits
from .model import Finding, WorkspaceView
from .rules import CommandRule, entries_for

_GIT_PUSH = "/git-receive-pack"
_MAX_CHECKED_REFS = 50
_MAX_SHOWN = 5
_VERBS = {"refund": "refund", "payout": "pay out", "transfer": "transfer", "withdraw": "withdraw"}
_UNUSUAL_DECIMALS = {0: "BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF", 3: "BHD JOD KWD OMR TND"}


def judge_request(request: HttpRequest, world: WorkspaceView, cwd: str) -> Iterator[Finding]:
    """The first rule that fits decides. The repository in `cwd` tells whether a push loses commits."""
    path = request.path.lower()
    for rule in _rules_for(request.host, request.method, index()):
        if not fits(path, rule.path) or (rule.except_path and fits(path, rule.except_path)):
            continue
        if not (details := _details(rule, request, world, cwd)) and (rule.operation or rule.path.endswith(_GIT_PUSH)):
            continue
        spelled = request.spelled if rule.body or rule.unless else ""
        if re.search(rule.body, spelled) and not (rule.unless and re.search(rule.unless, spelled)):
            yield _finding(rule, request, details)
            return


@functools.lru_cache(1024)
def _rules_for(host: str, method: str, _: Index) -> list[CommandRule]:
    """The user's come first, then those for named hosts, then those for any host but this machine."""
    entries = entries_for(HOSTS)[::-1] if host else []
    named = [entry for entry in entries if any(fits(host, each) for each in entry.hosts.split() if each != ANY_HOST)]
    general = [] if _is_local(host) else [entry for entry in entries if ANY_HOST in entry.hosts.split()]
    return [rule for entry in (*named, *general) for rule in entry.rules if method in rule.methods.split()]


def _is_local(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _details(rule: CommandRule, request: HttpRequest, world: WorkspaceView, cwd: str) -> list[str]:
    """The operations or ref updates that the rule is about."""
    if rule.path.endswith(_GIT_PUSH):
        changed = [update for update in request.ref_updates if update.old.strip("0")]
        return [
            *filter(None, (_loss_of(update, world, cwd) for update in changed[:_MAX_CHECKED_REFS])),
            *(f"change {update.ref}" for update in changed[_MAX_CHECKED_REFS:]),
        ]
    if not rule.operation:
        return []
    if "graphql" in request.path.lower() and request.is_cut:
        return [f"a body of over {MAX_BODY_BYTES >> 20} MiB, which is not read"]
    return list(dict.fromkeys(name for name in request.operations if fits(name.lower(), rule.operation)))


def _loss_of(update: RefUpdate, world: WorkspaceView, cwd: str) -> str:
    name = update.ref.removeprefix("refs/heads/").removeprefix("refs/")
    if not update.new.strip("0"):
        return f"delete {name}"
    only_adds = world.git(["merge-base", "--is-ancestor", update.old, update.new], cwd) is not None
    return "" if only_adds and not name.startswith("tags/") else f"overwrite {name}"


def _finding(rule: CommandRule, request: HttpRequest, details: list[str]) -> Finding:
    def named(globs: str) -> list[str]:
        pattern = "|".join(globs.split())
        return [value for name, value in request.fields if fits(name.lower(), pattern)] if globs else []

    host, path = request.host, request.path.removesuffix(_GIT_PUSH)
    recipients = addresses(named(rule.recipients))
    segments = {str(number): segment for number, segment in enumerate(path.split("/"))} | {"0": host}
    place = re.sub(r"\{(\d+)\}", lambda found: segments.get(found[1], VAGUE), rule.place) or ", ".join(recipients)
    # A webhook's path is its password, so only a delete shows the path.
    target = f"{host}{path}".removeprefix(host * (VAGUE in host)) if rule.action == "delete" else place or host
    listed = ", ".join(details[:_MAX_SHOWN]) + f" and {len(details) - _MAX_SHOWN} more" * (len(details) > _MAX_SHOWN)
    reason = f"{rule.reason} ({listed})" if listed else rule.reason
    if rule.action == "pay":
        amounts, currency = named(rule.amount), "".join(named("currency *.currency *.currency_code")[:1]).upper()
        if amounts:
            reason += f": {_payment(request, amounts[0], currency, rule)}"
        elif not listed:
            reason += f" ({request.method} {path})"
    return rule.finding(
        f"{target} ({listed})" if listed and rule.action == "delete" else target,
        reason=reason,
        place=place or (host if rule.action in ("pay", "delete") else ""),
        highlight=(request.method, host),
        recipients=recipients,
        text="\n\n".join(named(rule.text)),
        is_reply=bool(named(rule.reply)),
        conversation="".join(named(rule.reply)[:1]),
    )


def _payment(request: HttpRequest, amount: str, currency: str, rule: CommandRule) -> str:
    """As in "charge 12.50 EUR"."""
    verb = next((verb for sign, verb in _VERBS.items() if sign in request.path.lower()), "charge")
    if rule.counts_cents and fits(request.host, rule.counts_cents) and re.fullmatch(r"[0-9]{1,15}", amount):
        if not currency:
            return f"{verb} {amount} in the currency's smallest unit"
        decimals = next((count for count, codes in _UNUSUAL_DECIMALS.items() if currency in codes.split()), 2)
        amount = f"{int(amount) / 10**decimals:,.{decimals}f}"
    return f"{verb} {amount[:30]} {currency[:10]}".strip()
