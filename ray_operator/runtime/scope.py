"""Which namespaces are served: the listed ones, and those that match the selector just now."""

from ray_operator.kube.transport import Transport
from ray_operator.kube.watch import Query, Watch
from ray_operator.model.kinds import Kind
from ray_operator.settings import Settings


class Scope:
    def __init__(self, transport: Transport, settings: Settings) -> None:
        self._listed = frozenset(settings.namespaces)
        # None is all.
        self.namespaces = self._listed if settings.has_limited_scope else None
        self._watch: Watch[str] | None = None
        if settings.namespace_selector:
            query = Query(Kind.NAMESPACE.path(), settings.namespace_selector, metadata_only=True)
            self._watch = Watch(
                transport, query, lambda wire: wire.metadata.name, self, timeout=settings.watch_timeout
            )

    @property
    def known(self) -> bool:
        return self._watch is None or self._watch.synced.is_set()

    @property
    def watches(self) -> list[Watch[str]]:
        return [self._watch] if self._watch else []

    async def run(self) -> None:
        if self._watch:
            await self._watch.run()

    def replace(self, items: list[str], /) -> None:
        self.namespaces = self._listed.union(items)

    def apply(self, item: str, deleted: bool, /) -> None:
        others = (self.namespaces or frozenset()) - {item}
        self.replace([*others] if deleted else [*others, item])
