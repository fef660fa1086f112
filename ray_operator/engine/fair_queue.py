"""Shares a few slots for concurrent work between namespaces, and within each between requesters (G8)."""

import asyncio
from collections import Counter, OrderedDict, deque
from collections.abc import Awaitable, Callable, Hashable, Iterable
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

# At most this many times `slots` run at once.
_MOST_OVERCOMMIT = 4


class Turn(NamedTuple, Generic[T]):
    namespace: str
    requester: Hashable
    item: T


class FairQueue(Generic[T]):
    """Taking turns is not enough: work that hangs would soon fill every slot.

    So a namespace that holds less than its equal share starts even when no slot is free.
    """

    def __init__(self, slots: int, most_for_one_requester: int = 0) -> None:
        self.running = 0
        self._slots = slots
        self._most_for_one = most_for_one_requester or slots
        self._waiting: OrderedDict[str, OrderedDict[Hashable, deque[T]]] = OrderedDict()
        self._queued: Counter[str] = Counter()
        self._by_namespace: Counter[Hashable] = Counter()
        self._by_requester: Counter[Hashable] = Counter()

    def __len__(self) -> int:
        return self._queued.total()

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def __contains__(self, namespace: str) -> bool:
        return namespace in self._waiting

    def put(self, namespace: str, requester: Hashable, items: Iterable[T]) -> None:
        if added := list(items):
            self._waiting.setdefault(namespace, OrderedDict()).setdefault(requester, deque()).extend(added)
            self._queued[namespace] += len(added)

    def next_up(
        self, slots: int = 0, must_wait: Callable[[str], bool] = lambda _: False
    ) -> tuple[str, Hashable] | None:
        """Whose turn it is, if anyone may start. The arguments lower the limit or pause namespaces."""
        if not self._waiting or self.running >= _MOST_OVERCOMMIT * self._slots:
            return None
        slots = slots or self._slots
        # Only namespaces that hold a slot, or just did, are skipped, so this is short however many wait.
        for namespace, requesters in self._waiting.items():
            if must_wait(namespace):
                continue
            held = self._by_namespace[namespace]
            if self.running < slots or held < max(1, slots // (len(self._by_namespace) or 1)):
                for requester in requesters:
                    if self._by_requester[namespace, requester] < self._most_for_one:
                        return namespace, requester
        return None

    def start(self, namespace: str, requester: Hashable) -> Turn[T]:
        self._waiting.move_to_end(namespace)
        self._waiting[namespace].move_to_end(requester)
        self.running += 1
        self._by_namespace[namespace] += 1
        self._by_requester[namespace, requester] += 1
        return Turn(namespace, requester, self._pop(namespace, requester))

    def finish(self, namespace: str, requester: Hashable) -> None:
        self.running -= 1
        for counts, name in ((self._by_namespace, namespace), (self._by_requester, (namespace, requester))):
            counts[name] -= 1
            if not counts[name]:
                del counts[name]

    def unfinished(self, namespace: str, requester: Hashable) -> int:
        waiting = self._waiting[namespace].get(requester, ()) if namespace in self._waiting else ()
        return len(waiting) + self._by_requester[namespace, requester]

    def forget(self, namespace: str, requester: Hashable) -> None:
        while requester in self._waiting.get(namespace, ()):
            self._pop(namespace, requester)

    def shed(self) -> None:
        """Drops the next item of the namespace that has the most waiting."""
        ((namespace, _),) = self._queued.most_common(1)
        self._pop(namespace, next(iter(self._waiting[namespace])))

    def _pop(self, namespace: str, requester: Hashable) -> T:
        requesters = self._waiting[namespace]
        item = requesters[requester].popleft()
        self._queued[namespace] -= 1
        if not requesters[requester]:
            del requesters[requester]
        if not requesters:
            del self._waiting[namespace], self._queued[namespace]
        return item


class FairWorkers(Generic[T]):
    """Runs the items of a fair queue in background tasks."""

    def __init__(self, slots: int, work: Callable[[Turn[T]], Awaitable[None]]) -> None:
        self.queue: FairQueue[T] = FairQueue(slots)
        self.tasks: set[asyncio.Task[None]] = set()
        self._work = work

    def put(self, namespace: str, requester: Hashable, items: Iterable[T]) -> None:
        self.queue.put(namespace, requester, items)
        self._start_workers()

    def _start_workers(self) -> None:
        while turn := self._take():
            task = asyncio.create_task(self._run(turn))
            self.tasks.add(task)
            task.add_done_callback(self.tasks.discard)

    def _take(self) -> Turn[T] | None:
        return self.queue.start(*whose) if (whose := self.queue.next_up()) else None

    async def _run(self, turn: Turn[T] | None) -> None:
        while turn:
            try:
                await self._work(turn)
            finally:
                self.queue.finish(turn.namespace, turn.requester)
            turn = self._take()
            self._start_workers()
