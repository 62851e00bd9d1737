"""The names of container images and of their registries, each in the one spelling that is shown and compared."""

import re
from typing import NamedTuple


def hosts_at(address: str) -> tuple[str, ...]:
    """For a host, or for a URL as in Docker's settings. The first is the registry's name."""
    if default := re.fullmatch(r"https://index\.([^/]+)/v1/", address):  # the form of the default registry's
        return default[1], f"*.{default[1]}"
    return (re.sub(r"^\w+://", "", address).partition("/")[0].rpartition("@")[2].lower(),)


class ImageNames(NamedTuple):
    default: str  # the engine's registry for a name that has none

    def registry_at(self, address: str) -> str:
        host = hosts_at(address)[0]
        return self.default if host in ("", f"index.{self.default}", f"registry-1.{self.default}") else host

    def registry_of(self, image: str) -> str:
        first, slash, _ = image.partition("/")
        is_host = slash and (first == "localhost" or first != first.lower() or "." in first or ":" in first)
        return self.registry_at(first) if is_host else self.default

    def short(self, image: str, tag: str = "") -> str:
        """`tag` may be a digest, and takes the place of the name's own."""
        if tag:
            image = re.sub(r"(:[^/@]*)?(@.*)?$", "", image, count=1) + ("@" if ":" in tag else ":") + tag
        return re.sub(rf"^((index\.)?{re.escape(self.default)}/)?(library/(?!.*/))?", "", image).removesuffix(":latest")
