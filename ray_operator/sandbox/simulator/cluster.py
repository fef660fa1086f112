"""All simulated pods: takes the watches' events, and advances each pod that they concern."""

import asyncio
import ssl
from collections.abc import Callable
from typing import Any

from loguru import logger

from ray_operator.kube.transport import Transport
from ray_operator.kube.watch import Query, Watch
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.simulator.api import Api
from ray_operator.sandbox.simulator.kubelet import Kubelet
from ray_operator.sandbox.simulator.messages import Options
from ray_operator.sandbox.simulator.observed import ObservedPod, observe_pod
from ray_operator.sandbox.simulator.pod import PodContext, SimulatedPod
from ray_operator.sandbox.simulator.presence import Presence, key_of

_RETRY_DELAY = 1.0
# Requests at once, for each kind of work.
_CONCURRENCY = 32


class Cluster:
    def __init__(self, transport: Transport, options: Options) -> None:
        self._transport = transport
        self._pods: dict[str, SimulatedPod] = {}
        # Drivers queue apart, so that one application's executors do not hold up another's start.
        self._drivers: asyncio.Queue[SimulatedPod] = asyncio.Queue()
        self._others: asyncio.Queue[SimulatedPod] = asyncio.Queue()
        api = Api(transport)
        self._kubelet = Kubelet(api, self._find)
        self._context = PodContext(
            api=api,
            presence={Kind.CONFIG_MAP: Presence(), Kind.SECRET: Presence()},
            driver_slots=asyncio.Semaphore(_CONCURRENCY),
            enqueue=self._enqueue,
            register_node=self._kubelet.register,
            options=options,
        )

    async def run(self, tls: ssl.SSLContext, on_ready: Callable[[], None]) -> None:
        watches: list[Watch[Any]] = [
            Watch(self._transport, Query(kind.path(), metadata_only=True), key_of, presence)
            for kind, presence in self._context.presence.items()
        ]
        watches.append(Watch(self._transport, Query(Kind.POD.path()), observe_pod, self))
        async with self._kubelet.serving(tls), asyncio.TaskGroup() as tasks:
            for watch in watches:
                tasks.create_task(watch.run())
            await asyncio.gather(*(watch.synced.wait() for watch in watches))
            for queue in (self._drivers, self._others) * _CONCURRENCY:
                tasks.create_task(self._work(queue))
            on_ready()

    def replace(self, pods: list[ObservedPod], /) -> None:
        for uid in self._pods.keys() - {pod.uid for pod in pods}:
            self.apply(self._pods[uid].observed, True)
        for pod in pods:
            self.apply(pod, False)

    def apply(self, observed: ObservedPod, deleted: bool, /) -> None:
        leaving = deleted or observed.deleting
        owner = self._pods.get(observed.controller_uid)
        if owner and owner.driver and (leaving or observed.finished):
            owner.driver.lost(observed, still_there=not leaving)
        if deleted:
            if pod := self._pods.pop(observed.uid, None):
                pod.remove()
            return
        if observed.uid not in self._pods:
            self._pods[observed.uid] = SimulatedPod(observed, self._context)
        self._pods[observed.uid].update(observed)

    def _find(self, namespace: str, name: str) -> SimulatedPod | None:
        pods = reversed(self._pods.values())
        return next((p for p in pods if (p.observed.name, p.observed.namespace) == (name, namespace)), None)

    def _enqueue(self, pod: SimulatedPod) -> None:
        pod.stale = True
        if not pod.queued:
            pod.queued = True
            (self._drivers if pod.observed.is_driver else self._others).put_nowait(pod)

    async def _work(self, queue: asyncio.Queue[SimulatedPod]) -> None:
        while True:
            pod = await queue.get()
            while pod.stale:
                pod.stale = False
                try:
                    await pod.advance()
                except ApiError as error:
                    logger.warning("Pod {}/{}: {}", pod.observed.namespace, pod.observed.name, error)
                    asyncio.get_running_loop().call_later(_RETRY_DELAY, pod.wake)
            pod.queued = False
