"""How Spark Connect servers stand and how often they start anew, from their stored status."""

from collections.abc import Callable, Iterable

from ray_operator.engine.router import Entry
from ray_operator.metrics import measures
from ray_operator.metrics.measures import LabelSets, Samples
from ray_operator.model.connect import STATES, Connect

_FAILURE, _REQUEST = "Failure", "Request"


class ServerMetrics:
    def __init__(self, serves: Callable[[str], bool]) -> None:
        self.totals = Samples()
        self._serves = serves
        self._namespaces = LabelSets()

    def server_changed(self, entry: Entry, server: Connect) -> None:
        """Call it while the entry still holds the previous version."""
        if not self._serves(server.key.namespace):
            return
        before, after = entry.resource.status.run_number if entry.resource else 0, server.status
        restarted = after.run is not None and 0 < before < after.run_number
        cause = _FAILURE if after.consecutive_failures else _REQUEST
        namespace = self._namespaces.admit((server.key.namespace,))
        for reason in (_FAILURE, _REQUEST):
            self.totals.add(measures.SERVER_RESTARTS, (*namespace, reason), restarted and reason == cause)

    def add_gauges(self, entries: Iterable[Entry], gauges: Samples, now: float) -> None:
        for entry in entries:
            server: Connect | None = entry.resource
            if server and not entry.deleted and self._serves(server.key.namespace):
                namespace, current = self._namespaces.admit((server.key.namespace,)), server.state
                for state in STATES:
                    gauges.add(measures.SERVERS, (*namespace, state), state == current)
                if ticket := server.status.queue:
                    gauges.raise_to(measures.QUEUE_STALLED, namespace, ticket.first_in_line_for(now))
