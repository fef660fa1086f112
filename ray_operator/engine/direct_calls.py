"""Passes the questions of callers on the Ray cluster to actors, and their answers back."""

import asyncio
import itertools
from collections.abc import Callable

from ray_operator.engine.effects import Call, Verb
from ray_operator.engine.interfaces import Api
from ray_operator.engine.messages import Question, Reply
from ray_operator.engine.router import Router
from ray_operator.model.errors import ApiError

# A question is lost if its actor dies, and asking twice does no harm.
_REPEAT_AFTER = 1.0
_WATCH_POLL = 0.1


class Callers:
    def __init__(self, api: Api, serves: Callable[[str], bool]) -> None:
        self._api = api
        self._serves = serves
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[object]] = {}

    async def ask(self, router: Router, namespace: str, name: str, afresh: bool, timeout: float) -> object:
        """None if we do not act for the namespace, as on a standby, or time runs out. A 404 is returned."""
        asker = next(self._numbers)
        answer = self._waiting[asker] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(timeout):
                while self._serves(namespace) and not answer.done():
                    present = (each for each in router.named(namespace, name) if not each.deleted)
                    if entry := next((each for each in present if each.resource), None):
                        entry.mailbox.post(Question(asker, afresh))
                    elif missing := await self._absence(router, namespace, name):
                        return missing
                    await asyncio.wait([answer], timeout=_REPEAT_AFTER if entry else _WATCH_POLL)
        except TimeoutError:
            pass
        finally:
            del self._waiting[asker]
        return answer.result() if answer.done() else None

    def answer(self, reply: Reply) -> None:
        for asker in reply.askers:
            if (answer := self._waiting.get(asker)) and not answer.done():
                answer.set_result(reply.answer)

    async def _absence(self, router: Router, namespace: str, name: str) -> ApiError | None:
        """The caller may have created it a moment ago, and be faster than the watch."""
        try:
            await self._api.call(Call(Verb.GET, router.controller.kind, namespace, name, metadata_only=True))
        except ApiError as error:
            if error.code == 404:
                return error
        return None
