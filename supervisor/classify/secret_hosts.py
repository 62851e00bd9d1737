"""Keeping the workers told of the hosts that secrets give a reason to open."""

from collections.abc import Mapping, Sequence

from ..state.known_secrets import KnownSecrets, Secret
from ..state.live_policy import LivePolicy
from ..state.shared_memory import Fact


def tie_hosts(secrets: KnownSecrets, allowed: Mapping[str, Sequence[str]], view: LivePolicy) -> None:
    """`allowed` is the settings', by name."""

    def tell(secret: Secret) -> None:
        if secret.url:
            from .database_servers import in_url

            for server in in_url(secret.url):
                view.shared.facts.note(Fact.SPEAKS, server)
        given = [host.rpartition("://")[2] for host in allowed.get(secret.name, ())]
        hosts, is_untied = {*secret.hosts, *given} - view.secrets_hosts, secret.is_untied and not given
        if secret.is_held and (hosts or (is_untied and not view.has_untied_secret)):
            view.post(LivePolicy.add_secret, hosts, is_untied)

    secrets.watch(tell)
