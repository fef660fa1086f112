"""Holds a shard's requests to drivers to a rate, and shares that fairly between namespaces (G8).

Only the first request of a reading waits. The rest follow at once and on the same connection, and the next
reading waits that much longer.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from ray_operator.engine.fair_queue import FairWorkers, Turn
from ray_operator.model.tasks import Page

# Requests a second. The last is for namespaces whose drivers wait in line to be created.
_DIRECT_RATE, _API_RATE, _RATE_IN_A_BURST = 200, 30, 10
# Readings a second that may start before their slack has run out.
_EARLY_RATE = 20
# The readings of a line that have booked their start. A namespace that joins waits behind no more.
_BOOKED = 4


class Pace:
    """Holds something to a rate. Unused time carries over for up to a second, so a little is never slowed."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._free_at = 0.0

    def spend(self, amount: int) -> None:
        self._free_at = max(self._free_at, time.monotonic() - 1) + amount / self._rate

    async def take(self, amount: int) -> None:
        self.spend(amount)
        if (pause := self._free_at - time.monotonic()) > 0:
            await asyncio.sleep(pause)


class _Line:
    """A pace at which namespaces take turns."""

    def __init__(self, rate: int) -> None:
        self.pace = Pace(rate)
        self.workers: FairWorkers[asyncio.Future[None]] = FairWorkers(_BOOKED, self._let_through)

    async def wait(self, page: Page) -> None:
        through: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.workers.put(page.namespace, "", [through])
        await through

    async def _let_through(self, turn: Turn[asyncio.Future[None]]) -> None:
        if not turn.item.cancelled():
            await self.pace.take(1)
        if not turn.item.cancelled():
            turn.item.set_result(None)


class PageTurns:
    def __init__(self, is_in_burst: Callable[[str], bool]) -> None:
        self._is_in_burst = is_in_burst
        self._early, self._burst = _Line(_EARLY_RATE), _Line(_RATE_IN_A_BURST)
        self._direct, self._api = _Line(_DIRECT_RATE), _Line(_API_RATE)

    @property
    def tasks(self) -> list[asyncio.Task[None]]:
        lines = (self._early, self._burst, self._direct, self._api)
        return [task for line in lines for task in line.workers.tasks]

    async def wait(self, page: Page, is_direct: bool) -> None:
        line = self._direct if is_direct else self._api
        if page.follows:
            line.pace.spend(1)
            if self._is_in_burst(page.namespace):
                self._burst.pace.spend(1)
            return
        if page.slack:
            with suppress(TimeoutError):
                async with asyncio.timeout(page.slack):
                    await self._early.wait(page)
        if self._is_in_burst(page.namespace):
            await self._burst.wait(page)
        await line.wait(page)
