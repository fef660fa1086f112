"""A SparkApplication as a caller sees it."""

import time
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import msgspec

from ray_operator.client.headline import failure_line
from ray_operator.client.problems import Problem, problem_of
from ray_operator.model import conditions
from ray_operator.model.application import Application, application_from
from ray_operator.model.kinds import Manifest
from ray_operator.model.status import State, Status
from ray_operator.model.wire import WireObject, decode, decode_object


class SparkApplication:
    """The object at one moment. It does not change; ask the client again for news."""

    def __init__(self, json: bytes) -> None:
        self._json = json
        self._stored = application_from(decode_object(json))

    @property
    def name(self) -> str:
        return self._stored.key.name

    @property
    def namespace(self) -> str:
        return self._stored.key.namespace

    @property
    def uid(self) -> str:
        return self._stored.key.uid

    @property
    def status(self) -> Status:
        return self._stored.status

    @property
    def state(self) -> State:
        return self.status.state

    @property
    def message(self) -> str:
        """Its error, or else what it waits for."""
        return self.status.application_state.error_message or waiting_for(self.status)

    @property
    def headline(self) -> str:
        """The root exception that failed it, with the field to change, or else its message."""
        return failure_line(self.status) or self.message

    @property
    def problem(self) -> Problem | None:
        """Why it needs attention now, if it does."""
        if self._stored.manager:
            return None
        return problem_of(self.status, self._stored.created_at, time.time())

    @cached_property
    def manifest(self) -> Manifest:
        """All of it, as the API server sent it."""
        manifest: Manifest = decode(msgspec.json.decode, self._json)
        return manifest

    def __str__(self) -> str:
        return str(self._stored.key)

    def __repr__(self) -> str:
        return f"<SparkApplication {self} {self.state or 'NEW'}>"


@dataclass(frozen=True, slots=True)
class Change:
    type: Literal["ADDED", "MODIFIED", "DELETED"]
    application: SparkApplication


def stored(application: SparkApplication) -> Application:
    """The operator's own view of it, which is not public."""
    return application._stored


def wire_of(application: SparkApplication) -> WireObject:
    return decode_object(application._json)


def waiting_for(status: Status) -> str:
    waiting = status.condition(conditions.WAITING)
    return waiting.message if waiting and waiting.status == "True" else ""


def is_unseen(application: Application) -> bool:
    """Whether an operator has yet to answer the user's last word."""
    status = application.status
    behind = status.observed_generation not in (0, application.generation)
    unanswered = status.state is State.NEW or behind or bool(application.rerun_pending)
    return unanswered and not why_held(application)


def why_held(application: Application) -> str:
    """Why the user's last edit or rerun is not in force, if the operator has said so of that very one."""
    held, condition = application.status.held_edit, application.status.condition(conditions.EDIT_NOT_IN_FORCE)
    current = held and (held.generation, held.rerun_token) == (
        application.generation,
        application.rerun_pending,
    )
    return condition.message if condition and current and application.superseded else ""
