"""Which secrets a program is about to send to a new host, so that one card can cover both.

The host is asked about before any request is seen. A guess only chooses what the card offers, and each request is
judged all the same. A wrong one would ask for more than is needed, so only plain signs count.
"""

import itertools
import os
import re
from collections.abc import Collection, Iterator

from ..base.folders import home
from ..base.text import text_of
from ..kernel import procfs
from ..policy.model import Asker
from ..state.file_secrets import GH_KEYRING
from ..state.known_secrets import Secret
from ..state.shared_memory import Mark, Marks
from ..syntax.endpoint import USUAL_PORTS
from .database_servers import in_url
from .key_cards import code_of
from .secret_uses import Site, vendors_hosts

_LOGIN_OPTION = r"-[A-Za-z]*[Hu]|--header|--user|--oauth2-bearer"


def likely_uses(asker: Asker, host: str, secrets: Collection[Secret], marks: Marks) -> Iterator[tuple[Secret, Site]]:
    pid, program = asker.lineage[0][0], os.path.basename(asker.executable)
    words, variables = procfs.arguments(pid), procfs.variables(pid)
    code, values = code_of(words, asker.cwd) if asker.script else "", "\0".join(variables.values())
    url = re.compile(rf"(https?)://(?:([^/?#\s]*)@)?{re.escape(host)}(?::(\d{{1,5}}))?(?![\w.-])")
    given = next(filter(None, map(url.match, words)), None)
    logins = [word for before, word in itertools.pairwise(words) if re.fullmatch(_LOGIN_OPTION, before)]
    logins += [word for word in words if word.startswith(("--header=", "--user=", "--password="))]
    shown = " ".join([*logins, given[2] or "", given.string.partition("?")[2]]) if given else ""
    if program in ("node", "pnpm", "bun"):  # //registry.example/:_authToken=${NPM_TOKEN}
        settings = text_of(f"{asker.cwd}/.npmrc", 1 << 16) + "\n" + text_of(f"{home()}/.npmrc", 1 << 16)
        names = re.findall(rf"(?m)^//{re.escape(host)}[:/]\S*?=\W*\{{(\w+)", settings)
        shown += " ".join(variables.get(name, "") for name in names)
    named = set(re.findall(r"\w+", code))
    in_code = url.search(" ".join([code, *(value for name, value in variables.items() if name in named)]))
    has_read = {each.source: marks.has(Mark.GIVEN_COPY, (each.source, pid)) for each in secrets}
    has_read[GH_KEYRING] = program == "gh"
    held = [each for each in secrets if each.is_held and (has_read[each.source] or each.placeholder in values)]
    by_name = [each for each in held if each.name in named and not each.hosts]
    for secret in secrets:
        site = _site(given or url.match(secret.url) or in_code, secret, host)
        is_its_own = secret in held and (
            # git sends a stored login only once the server has asked for one.
            (site.is_among(secret.hosts) and (not given or (has_read[secret.source] and "git" not in program)))
            or (host.startswith("api.") and not given and site.is_among(vendors_hosts(secret)))
            or (in_code and by_name == [secret])
        )
        if is_its_own or secret.placeholder in shown:
            yield secret, site


def _site(url: re.Match[str] | None, secret: Secret, host: str) -> Site:
    is_far = host != "localhost" and not host.startswith("127.")
    if url:
        return Site(url[1], host, int(url[3] or USUAL_PORTS[url[1]]), url[1] == "http" and is_far)
    databases = (Site(name + "+tls" * is_far, *server) for server, name in in_url(secret.url) if server[0] == host)
    return next(databases, Site("https", host, 443))
