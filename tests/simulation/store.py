"""An archive in memory, which can be down."""

import asyncio
from collections.abc import Callable

from ray_operator.archive.archiver import ArchiveError
from ray_operator.model.status.fields import Archived
from ray_operator.model.tasks import Archive


class Store:
    def __init__(self, clock: Callable[[], float]) -> None:
        self.down_until = 0.0
        self.tried: list[Archive] = []
        self.stored: list[Archive] = []
        self._clock = clock

    async def archive(self, request: Archive) -> Archived:
        self.tried.append(request)
        await asyncio.sleep(0.5)
        if self._clock() < self.down_until:
            raise ArchiveError("it is down")
        self.stored.append(request)
        return Archived(run_number=request.run_number, log=f"s3://logs/{request.run_number}")
