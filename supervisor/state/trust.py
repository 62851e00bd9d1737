"""The files of trusted authorities on this machine, and the variables that lead runtimes to them."""

import os
import re
from collections.abc import Mapping

from ..base import data_cache, folders

_IN_A_URL = r"[?&]ssl(?:rootcert|[-_]?ca(?:_certs)?)=([^&]+)"


def system_bundle() -> str | None:
    return next(filter(os.path.isfile, data_cache.load("relay.yaml")["system_bundles"]), None)


def trust_variables() -> dict[str, str]:
    """Defaults, for runtimes that have authorities built in, or that read only a folder of them."""
    addition, bundle = folders.shipped("shims", "authority.crt"), system_bundle()
    return {"NODE_EXTRA_CA_CERTS": addition, "DENO_CERT": addition} | ({"SSL_CERT_FILE": bundle} if bundle else {})


def trust_bundles(environment: Mapping[str, str]) -> tuple[str, ...]:
    """The real paths of the system's, and of those that variables or the databases' URLs in them name."""
    named = [environment.get(name, "") for name in data_cache.load("places.yaml")["certificate_variables"]]
    named += [path for value in environment.values() if "://" in value for path in re.findall(_IN_A_URL, value)]
    paths = filter(os.path.isabs, [*trust_variables().values(), *named])
    return tuple(dict.fromkeys(map(os.path.realpath, dict.fromkeys(paths))))
