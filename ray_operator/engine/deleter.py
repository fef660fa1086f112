"""Deletes by name in the background. Actors take turns, so a huge teardown delays no small one."""

from collections.abc import Callable, Iterable

import msgspec

from ray_operator.engine.effects import Call, Deletable, Lane, Verb
from ray_operator.engine.fair_queue import FairWorkers, Turn
from ray_operator.engine.interfaces import Api
from ray_operator.engine.mailbox import Mailbox
from ray_operator.engine.messages import Deleted
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind, Manifest

CONCURRENT_DELETES = 16


class Deleter:
    def __init__(self, api: Api, on_answer: Callable[[], None] = lambda: None) -> None:
        self._api = api
        self._on_answer = on_answer
        self._workers = FairWorkers(CONCURRENT_DELETES, self._work)

    @property
    def backlog(self) -> int:
        return len(self._workers.queue)

    def enqueue(self, namespace: str, records: Iterable[Deletable], mailbox: Mailbox) -> None:
        self._workers.put(namespace, mailbox, records)

    def forget(self, namespace: str, mailbox: Mailbox) -> None:
        """Drops what a dead actor asked for. Its successor decides afresh."""
        self._workers.queue.forget(namespace, mailbox)

    async def _work(self, turn: Turn[Deletable]) -> None:
        assert isinstance(turn.requester, Mailbox)
        answer = await self._delete(turn.namespace, turn.item)
        is_last = self._workers.queue.unfinished(turn.namespace, turn.requester) == 1
        turn.requester.post(answer, urgent=is_last)
        self._on_answer()

    async def _delete(self, namespace: str, record: Deletable) -> Deleted:
        options: Manifest = {"preconditions": {"uid": record.uid}, "propagationPolicy": "Background"}
        # Otherwise no grace period is sent, so the pod keeps its own.
        body = msgspec.json.encode(options | {"gracePeriodSeconds": 0} if record.forced else options)
        call = Call(
            Verb.DELETE, record.kind, namespace, record.name, body, lane=Lane.CLEANUP, metadata_only=True
        )
        try:
            response = await self._api.call(call)
        except ApiError as error:
            # 409 is the UID precondition: ours is gone, and the name now belongs to something else.
            gone = error.code in (404, 409)
            problem = "" if gone else f"cannot delete {record.kind.lower()} {record.name}: {error}"
            return Deleted((record.kind, record.name), record.uid, gone, problem)
        gone = record.kind is not Kind.POD and b'"deletionTimestamp"' not in response
        return Deleted((record.kind, record.name), record.uid, gone)
