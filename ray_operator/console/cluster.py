"""What all open pages share: the connection, whether it works, and the watches."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from ray_operator.client.actors import find_operators
from ray_operator.client.application import SparkApplication
from ray_operator.client.errors import ClientError, ForbiddenError, UnavailableError
from ray_operator.client.port_forward import PodPort
from ray_operator.client.session import Session
from ray_operator.console.fleet import Fleet

_PROBE_SECONDS = 3.0
_PROBE_TIMEOUT = 10.0
_MOST_FLEETS = 16
_OPERATORS_FRESH_FOR = 30.0


class Cluster:
    """With `confined`, nothing outside `home` is read unless a page names its namespace.

    `flags` make a copied command reach this same cluster. `operator_port` is that of one on this machine.
    """

    def __init__(
        self,
        session: Session,
        server: str,
        home: str,
        confined: bool,
        flags: Sequence[str],
        operator_port: int | None = None,
    ) -> None:
        self.session = session
        self.server = server
        self.home = home
        self.flags = flags
        self.operator_port = operator_port
        self.outage = ""
        self.listeners: set[Callable[[SparkApplication | None], None]] = set()
        self._everything = None if confined else Fleet(session, "", self._announce)
        self._fleets: dict[str, Fleet] = {}
        self._operators: tuple[float, list[PodPort]] | None = None
        self._prober = asyncio.create_task(self._probe())

    @property
    def refused_everything(self) -> bool:
        return self._everything is not None and isinstance(self._everything.error, ForbiddenError)

    def scope(self, namespace: str) -> str:
        """The namespace to show for the one that was asked for. Empty means all."""
        return namespace or (self.home if self._everything is None or self.refused_everything else "")

    def fleet(self, namespace: str) -> Fleet:
        """A watch that covers the namespace. It may cover others too."""
        if self._everything and not self.refused_everything:
            return self._everything
        namespace = self.scope(namespace)
        # Put back at the end, so that the first is the one that has gone unused for longest.
        fleet = self._fleets.pop(namespace, None) or Fleet(self.session, namespace, self._announce)
        self._fleets[namespace] = fleet
        if len(self._fleets) > _MOST_FLEETS:
            self._fleets.pop(next(iter(self._fleets))).task.cancel()
        return fleet

    async def operators(self) -> list[PodPort]:
        """Remembered for a while, because finding them makes the API server go through every pod."""
        if not self._operators or time.monotonic() > self._operators[0] + _OPERATORS_FRESH_FOR:
            self._operators = time.monotonic(), await find_operators(self.session, self.scope(""))
        return self._operators[1]

    async def close(self) -> None:
        tasks = [self._prober, *(each.task for each in (self._everything, *self._fleets.values()) if each)]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _announce(self, application: SparkApplication | None) -> None:
        for listener in self.listeners:
            listener(application)

    async def _probe(self) -> None:
        """Notices an outage within seconds. A watch would take over a minute."""
        while True:
            await asyncio.sleep(_PROBE_SECONDS)
            if not self.listeners:
                continue
            outage = ""
            # A refusal shows that the server is there.
            with suppress(ClientError):
                try:
                    await asyncio.wait_for(self.session.request("GET", "/version"), _PROBE_TIMEOUT)
                except (UnavailableError, TimeoutError) as error:
                    outage = str(error) or f"no answer from {self.server}"
            if outage != self.outage:
                self.outage = outage
                self._announce(None)
