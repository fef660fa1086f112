"""Starts a dedicated process for each actor that asks for one, up to the number that the shard is allowed.

No actor waits for this. It goes on in the shard until its process is ready, and moves when it next sleeps.
"""

import asyncio
import heapq
from collections.abc import Callable

from loguru import logger

from ray_operator.core.backoff import Backoff
from ray_operator.core.placement import DEDICATED, PACKED, Claim, Demand, Standing
from ray_operator.engine.mailbox import Mailbox
from ray_operator.engine.ports import Host, HostLostError, Pool

_PACE = 0.5
# Starting a process takes CPU from submissions and deletes, so it waits for a pause, though not for long.
_QUIET_PERIOD, _LONGEST_WAIT_FOR_QUIET = 0.5, 20.0
_START_BACKOFF = Backoff(2.0, 60.0)
_NEW = Standing()


class Seat:
    """Where one resource's actor is, and where it should be. It outlives an actor that dies."""

    __slots__ = ("destination", "has_crashed", "host", "mailbox", "standing", "task")

    # Runs the actor, and restarts it after a crash.
    task: asyncio.Task[None]

    def __init__(self, mailbox: Mailbox) -> None:
        self.mailbox = mailbox
        self.standing = _NEW
        # None is the shard.
        self.host: Host | None = None
        self.destination: Host | None = None
        # Its process has died before. Run in the shard, it might crash all the other actors too.
        self.has_crashed = False

    @property
    def placement(self) -> str:
        return DEDICATED if self.host else PACKED


class Placer:
    def __init__(self, pool: Pool | None, limit: int | None, clock: Callable[[], float]) -> None:
        """`limit` is for all shards together, and None is no limit. `allow` sets this shard's share."""
        self._pool = pool
        self._limit = limit
        self._clock = clock
        self._places = None if limit is None else 0
        self._claims: dict[Seat, Claim] = {}
        # The actors that count against the limit, also while their process starts, ends or is replaced.
        self._holders: set[Seat] = set()
        self._top_claims: list[Claim] = []
        self._changed = asyncio.Event()
        self._busy_at = 0.0
        self._task: asyncio.Task[None] | None = None

    @property
    def demand(self) -> Demand:
        return Demand(max(len(self._holders), self._places or 0), self._top_claims if self._claims else ())

    def start(self) -> None:
        if self._pool and not self._task:
            self._task = asyncio.create_task(self._run())

    def halt(self) -> None:
        if self._task:
            self._task.cancel()
            self._task = None

    def allow(self, places: int) -> None:
        if self._limit is not None and places != self._places:
            self._places = places
            self._changed.set()

    def note_busy(self) -> None:
        self._busy_at = self._clock()

    def note(self, seat: Seat, standing: Standing) -> None:
        before, seat.standing = seat.standing.claim, standing
        if standing.claim == before or self._pool is None or self._limit == 0:
            return
        if standing.claim:
            self._claims[seat] = standing.claim
        else:
            del self._claims[seat]
            self._move_to_shard(seat)
        self._changed.set()

    def vacate(self, seat: Seat) -> None:
        """The actor has left its process, or has ended."""
        if seat in self._holders:
            self._close(seat)
            self._holders.remove(seat)
            self._changed.set()

    def note_crash(self, seat: Seat) -> None:
        """Closes its process. It still counts against the limit, so that its successor gets one too."""
        seat.has_crashed |= seat.host is not None
        self._close(seat)

    async def reseat(self, seat: Seat) -> None:
        """After a crash. A successor begins in a process of its own if its predecessor had one."""
        if seat in self._holders:
            await self._start(seat)

    async def _run(self) -> None:
        failures = 0
        while True:
            await self._changed.wait()
            self._changed.clear()
            if self._rank() is None:
                await asyncio.sleep(_PACE)
                continue
            await self._wait_for_quiet()
            if seat := self._rank():
                self._holders.add(seat)
                # Ranked again as a holder, or another shard could take its share while its process starts.
                self._rank()
                failures = 0 if await self._start(seat) else failures + 1
                self._changed.set()
                await asyncio.sleep(_START_BACKOFF.doubled(failures) if failures else 0)

    def _rank(self) -> Seat | None:
        """Moves outranked actors back to the shard. Returns the next to get a process, if there is room."""
        best = heapq.nlargest(self._limit or len(self._claims), self._claims, key=self._weight)
        self._top_claims = [self._weight(seat) for seat in best] if self._limit else []
        chosen = best[: self._places]
        for seat in self._holders.difference(chosen):
            self._move_to_shard(seat)
        if self._places is not None and len(self._holders) >= self._places:
            return None
        return next((seat for seat in chosen if seat not in self._holders), None)

    def _weight(self, seat: Seat) -> Claim:
        claim = self._claims[seat]
        if seat not in self._holders:
            return claim
        return (claim._replace(pinned=True) if seat.has_crashed else claim).as_holder()

    async def _wait_for_quiet(self) -> None:
        give_up_at = self._clock() + _LONGEST_WAIT_FOR_QUIET
        while 0 < (pause := min(self._busy_at + _QUIET_PERIOD, give_up_at) - self._clock()) <= _QUIET_PERIOD:
            await asyncio.sleep(max(pause, _QUIET_PERIOD / 10))

    async def _start(self, seat: Seat) -> bool:
        assert self._pool
        try:
            host = await self._pool.start()
        except HostLostError as error:
            logger.warning("A dedicated actor did not start, so the actor stays packed: {}", error)
            if seat.destination is None and seat.host is None:
                self.vacate(seat)
            return False
        if seat in self._holders and seat.destination is None and seat.host is None:
            seat.destination = host
            seat.mailbox.wake()
        else:
            # The run has ended meanwhile.
            host.close()
        return True

    def _move_to_shard(self, seat: Seat) -> None:
        if seat.host:
            seat.destination = None
            seat.mailbox.wake()
        elif seat in self._holders:
            self.vacate(seat)

    def _close(self, seat: Seat) -> None:
        if host := seat.host or seat.destination:
            host.close()
        seat.host = seat.destination = None
