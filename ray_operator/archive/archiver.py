"""Archives runs in the background, and keeps trying for a bounded time while the store is down."""

import asyncio
import math
from collections.abc import Awaitable, Callable

from ray_operator.engine.backoff import Backoff
from ray_operator.kube.retry import retry
from ray_operator.model.status.fields import Archived
from ray_operator.model.tasks import Archive, ArchiveNews

CONCURRENT_UPLOADS = 4
_BACKOFF = Backoff(1.0, 15.0)


class ArchiveError(Exception):
    """Its message reaches status, so it holds no credentials."""


class Archiver:
    def __init__(self, archive: Callable[[Archive], Awaitable[Archived]]) -> None:
        self._archive = archive
        self._uploads = asyncio.Semaphore(CONCURRENT_UPLOADS)
        self._jobs: dict[tuple[str, int], asyncio.Task[None]] = {}

    async def begin(self, request: Archive, post: Callable[[object], None]) -> None:
        """A job outlives the actor that asked for it, and answers its successor through the same mailbox."""
        name = (request.application.key.uid, request.run_number)
        if name not in self._jobs:
            self._jobs[name] = asyncio.create_task(self._run(name, request, post))

    async def _run(self, name: tuple[str, int], request: Archive, post: Callable[[object], None]) -> None:
        problem = "the time ran out"

        async def upload() -> Archived:
            nonlocal problem
            try:
                async with self._uploads:
                    return await self._archive(request)
            except ArchiveError as error:
                if str(error) != problem:
                    problem = str(error)
                    post(ArchiveNews(request.run_number, problem))
                raise

        try:
            async with asyncio.timeout(min(request.timeout, 10**9)):
                result = await retry(upload, ArchiveError, lambda _: math.inf, _BACKOFF)
        except TimeoutError:
            result = Archived(run_number=request.run_number, problem=problem)
        finally:
            del self._jobs[name]
        post(ArchiveNews(request.run_number, result.problem, result))
