"""A SparkApplication in a table. It leaves the spec undecoded, since a fleet has thousands."""

import msgspec

from ray_operator.cli.kinds.item import Explained, Item
from ray_operator.client.application import SparkApplication, waiting_for
from ray_operator.client.evidence import explanation_of
from ray_operator.client.explanation import ui_address
from ray_operator.client.headline import failure_line
from ray_operator.client.objects import Objects
from ray_operator.client.problems import Problem, problem_of
from ray_operator.model import conditions
from ray_operator.model.application import status_from
from ray_operator.model.kinds import Kind
from ray_operator.model.managers import is_ours
from ray_operator.model.status import State

_RENAMED = {
    "blocked_by": "blockedBy",
    "last_reconcile": "lastReconcile",
    "history_url": "historyURL",
    "failed_attempt": "failedAttempt",
    "log_attempt": "logAttempt",
    "stack_trace": "stackTrace",
    "held_edit": "heldEdit",
}


class ApplicationItem(Item):
    KIND = Kind.APPLICATION
    STATES = tuple(state.name for state in State)
    COLUMNS = ("ATTEMPTS", "EXECUTORS")

    def __init__(self, json: bytes) -> None:
        super().__init__(json)
        self._status, _ = status_from(self.wire.status)

    @property
    def address(self) -> str:
        return ui_address(self._status) or self._status.history_url

    @property
    def state(self) -> str:
        return self._status.state or "NEW"

    @property
    def message(self) -> str:
        status = self._status
        return failure_line(status) or status.application_state.error_message or waiting_for(status)

    @property
    def changed_at(self) -> float:
        status = self._status
        if status.state.final and status.termination_time:
            return status.termination_time.timestamp()
        times = [status.last_submission_attempt_time, status.termination_time]
        times += (
            each.last_transition_time for each in status.conditions if each.type != conditions.CLEANED_UP
        )
        return max((each.timestamp() for each in times if each), default=self.created_at)

    def problem(self, now: float) -> Problem | None:
        if not is_ours(self.wire):
            return None
        return problem_of(self._status, self.created_at, now)

    def cells(self, now: float) -> tuple[str, ...]:
        counts = self._status.executor_counts
        return str(self._status.execution_attempts), str(counts.running if counts else 0)

    async def explain(self, objects: Objects) -> Explained:
        explanation = await explanation_of(objects.session, SparkApplication(self.json))
        fields = msgspec.to_builtins(explanation)
        return Explained(str(explanation), {_RENAMED.get(name, name): each for name, each in fields.items()})
