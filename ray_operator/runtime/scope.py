"""Which namespaces are served: the listed ones, and those that match the selector just now."""

from ray_operator.kube.transport import Transport
from ray_operator.kube.watch import MetadataWatch, Query
from ray_operator.model.kinds import Kind
from ray_operator.settings import Settings


class Scope:
    def __init__(self, transport: Transport, settings: Settings) -> None:
        self._settings = settings
        query = Query(Kind.NAMESPACE.path(), settings.namespace_selector, metadata_only=True)
        self.watches = [MetadataWatch(transport, query, settings.watch_timeout)] if query.selector else []

    @property
    def known(self) -> bool:
        return all(watch.synced.is_set() for watch in self.watches)

    @property
    def namespaces(self) -> frozenset[str] | None:
        """None is all."""
        if not self._settings.has_limited_scope:
            return None
        matching = (each.name for watch in self.watches for each in watch.known.values())
        return frozenset((*self._settings.namespaces, *matching))
