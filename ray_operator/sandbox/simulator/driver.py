"""A running Spark driver, as Kubernetes sees it: it asks for executors, replaces them, and may tidy up."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from loguru import logger

from ray_operator.model import labels
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.sandbox.simulator.api import Api
from ray_operator.sandbox.simulator.executor_pods import ExecutorPods
from ray_operator.sandbox.simulator.observed import ObservedPod

Item = TypeVar("Item")

_REQUESTS_AT_ONCE = 16
_REPLACEMENT_DELAY = 0.25
_REFUSAL_DELAY = 1.0


class Driver:
    def __init__(
        self,
        api: Api,
        slots: asyncio.Semaphore,
        pod: ObservedPod,
        conf: Mapping[str, str],
        template: Manifest,
        on_crash: Callable[[str], None],
    ) -> None:
        self._api = api
        self._slots = slots
        self._namespace = pod.namespace
        self._uid = pod.uid
        self._conf = conf
        self._pods = ExecutorPods(pod, conf, template)
        self._on_crash = on_crash
        self._live: set[str] = set()
        self._dead: set[str] = set()
        self._last_id = 0
        self._halted = False
        self._short = asyncio.Event()
        self._allocator: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._allocator = asyncio.create_task(self._allocate())

    def lost(self, executor: ObservedPod, *, still_there: bool) -> None:
        if executor.name in self._live:
            self._live.remove(executor.name)
            if still_there and self._enabled("executor.deleteOnTermination"):
                self._dead.add(executor.name)
            self._short.set()

    def halt(self) -> None:
        """Asks for no more executors."""
        self._halted = True
        self._short.set()

    async def stop(self, *, clean: bool) -> None:
        """Returns once no request of this driver is under way."""
        self.halt()
        if self._allocator:
            await self._allocator
        if not clean:
            return
        if self._enabled("driver.service.deleteOnTermination"):
            selector = f"{labels.SPARK_APP_ID}={self._pods.application_id}"
            await self._api.delete_labelled(Kind.SERVICE, self._namespace, selector)
        if self._enabled("executor.deleteOnTermination"):
            await self._for_each(self._live | self._dead, self._delete)
            await self._api.delete(Kind.CONFIG_MAP, self._namespace, self._pods.config_map_name)

    async def _allocate(self) -> None:
        has_config_map = False
        while not self._halted:
            self._short.clear()
            try:
                if not has_config_map:
                    await self._api.create(Kind.CONFIG_MAP, self._namespace, self._pods.config_map())
                    has_config_map = True
                dead, self._dead = self._dead, set()
                await self._for_each(dead, self._delete)
                await self._for_each(self._next_ids(), self._create)
            except ApiError as error:
                # Spark logs a refusal and asks again, even for a pod that is invalid.
                if error.code not in (403, 404, 422):
                    self._on_crash(f"cannot create an executor: {error}")
                    return
                logger.warning("Cannot create an executor in {}: {}", self._namespace, error)
                await asyncio.sleep(_REFUSAL_DELAY)
                continue
            await self._short.wait()
            if not self._halted:
                await asyncio.sleep(_REPLACEMENT_DELAY)

    def _next_ids(self) -> Iterator[int]:
        for _ in range(self._pods.wanted - len(self._live)):
            if self._halted:
                return
            self._last_id += 1
            yield self._last_id

    async def _create(self, executor_id: int) -> None:
        if self._halted:
            return
        name = self._pods.name(executor_id)
        # Counted first, since the news of its loss can arrive before the response does.
        self._live.add(name)
        try:
            ours = await self._api.create(Kind.POD, self._namespace, self._pods.pod(executor_id))
        except ApiError:
            self._live.discard(name)
            raise
        if not ours and not await self._owns(name):
            self._live.discard(name)
            self._short.set()

    async def _owns(self, name: str) -> bool:
        pod = await self._api.find(Kind.POD, self._namespace, name)
        return pod is not None and any(
            o["uid"] == self._uid for o in pod["metadata"].get("ownerReferences", ())
        )

    async def _delete(self, name: str) -> None:
        await self._api.delete(Kind.POD, self._namespace, name)

    async def _for_each(self, items: Iterable[Item], action: Callable[[Item], Awaitable[None]]) -> None:
        shared = iter(items)

        async def work() -> None:
            for item in shared:
                async with self._slots:
                    await action(item)

        workers = (work() for _ in range(min(_REQUESTS_AT_ONCE, self._pods.wanted)))
        for outcome in await asyncio.gather(*workers, return_exceptions=True):
            if outcome is not None:
                raise outcome

    def _enabled(self, option: str) -> bool:
        return self._conf.get(f"spark.kubernetes.{option}", "true").lower() != "false"
