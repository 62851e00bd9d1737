"""The names of container images and of their registries, each in the one spelling that is shown and compared."""

import re

HUB = "docker.io"
HUBS_HOSTS = (HUB, "index.docker.io", "registry-1.docker.io", "auth.docker.io")


def registry_at(address: str) -> str:
    """For a host, or for a URL as in Docker's settings."""
    host = re.sub(r"^\w+://", "", address).partition("/")[0].rpartition("@")[2].lower()
    return HUB if host in HUBS_HOSTS or not host else host


def hosts_of(registry: str) -> tuple[str, ...]:
    return HUBS_HOSTS if registry == HUB else (registry,)


def registry_of(image: str) -> str:
    first, slash, _ = image.partition("/")
    is_host = slash and (first == "localhost" or first != first.lower() or "." in first or ":" in first)
    return registry_at(first) if is_host else HUB


def short_name(image: str, tag: str = "") -> str:
    """`tag` may be a digest, and takes the place of the name's own."""
    if tag:
        image = re.sub(r"(:[^/@]*)?(@.*)?$", "", image, count=1) + ("@" if ":" in tag else ":") + tag
    return re.sub(r"^((index\.)?docker\.io/)?(library/(?!.*/))?", "", image).removesuffix(":latest")
