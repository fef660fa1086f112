"""A SparkApplication as a caller sees it."""

import time
from functools import cached_property

from ray_operator.client.resource import SparkResource, wire_of
from ray_operator.kinds.application.api import Application, application_from
from ray_operator.kinds.application.description import VIEW
from ray_operator.kinds.application.summary import failure_line, message_in, problem_of
from ray_operator.model.description import Problem
from ray_operator.model.status.fields import State, Status


class SparkApplication(SparkResource):
    """The object at one moment. It does not change; ask the client again for news."""

    def __init__(self, json: bytes) -> None:
        super().__init__(VIEW, json)

    @property
    def status(self) -> Status:
        return self._stored.status

    @property
    def state(self) -> State:
        return self.status.state

    @property
    def message(self) -> str:
        """Its error, or else what it waits for."""
        return message_in(self.status)

    @property
    def headline(self) -> str:
        """The root exception that failed it, with the field to change, or else its message."""
        return failure_line(self.status) or self.message

    @property
    def problem(self) -> Problem | None:
        """From the status that is decoded already, since the console asks this of a whole fleet."""
        return None if self._stored.manager else problem_of(self.status, self._stored.created_at, time.time())

    @cached_property
    def _stored(self) -> Application:
        # On first use: it decodes the spec, which a table of thousands does not need.
        return application_from(wire_of(self))

    def __reduce__(self) -> tuple[object, ...]:
        return SparkApplication, (self._json,)


def stored(application: SparkApplication) -> Application:
    """The operator's own view of it, which is not public."""
    return application._stored
