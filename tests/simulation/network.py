"""The way from the operator to the API server. Faults wait here for the request that they will hit."""

import asyncio
from collections import deque
from collections.abc import Callable
from enum import StrEnum, auto
from typing import NamedTuple

from ray_operator.engine.effects import Call
from ray_operator.model.errors import ApiError
from tests.simulation.api_server import ApiServer
from tests.support.virtual_time import VirtualLoop

_LATENCY = 0.005
_LATE_BY = 4.0


class Fault(StrEnum):
    REFUSED = auto()
    ANSWER_LOST = auto()
    # The request times out, and takes effect some seconds later.
    LANDS_LATE = auto()


class Request(NamedTuple):
    at: float
    call: Call


class Network:
    def __init__(self, loop: VirtualLoop, server: ApiServer) -> None:
        self.requests: list[Request] = []
        # One entry for each coming request: nothing, a fault, or what happens while it is on its way.
        self.script: deque[Fault | Callable[[], None] | None] = deque()
        self._loop = loop
        self._server = server

    def plan(self, skip: int, mishap: Fault | Callable[[], None]) -> None:
        self.script.extend([*[None] * skip, mishap])

    async def send(self, call: Call) -> bytes:
        self.requests.append(Request(self._loop.wall_time(), call))
        mishap = self.script.popleft() if self.script else None
        if callable(mishap):
            self._loop.call_soon(mishap)
        answer: list[bytes | ApiError] = []
        if mishap is not Fault.REFUSED:
            # Not awaited: a request arrives even if its sender has died.
            delay = _LATE_BY if mishap is Fault.LANDS_LATE else _LATENCY
            self._loop.call_later(delay, self._arrive, call, answer)
        await asyncio.sleep(2 * _LATENCY)
        if isinstance(mishap, Fault):
            raise ApiError(500 if mishap is Fault.REFUSED else 0, f"injected fault: {mishap}")
        if isinstance(answer[0], ApiError):
            raise answer[0]
        return answer[0]

    def _arrive(self, call: Call, answer: list[bytes | ApiError]) -> None:
        try:
            answer.append(self._server.serve(call))
        except ApiError as error:
            answer.append(error)
