"""A SparkConnect in a table, and why its server does or does not take clients."""

import time

from ray_operator.cli.kinds.item import Explained, Item
from ray_operator.client.evidence import place_in_queue, pod_warnings
from ray_operator.client.explanation import in_sections, stamp
from ray_operator.client.objects import Objects
from ray_operator.client.problems import Problem
from ray_operator.client.servers import server_message, server_problem, what_comes_next, why_in_state
from ray_operator.model import conditions
from ray_operator.model.connect import PORT, STATES, connect_from
from ray_operator.model.kinds import Kind


class ServerItem(Item):
    KIND = Kind.CONNECT
    STATES = STATES
    COLUMNS = ("STARTS", "EXECUTORS")

    def __init__(self, json: bytes) -> None:
        super().__init__(json)
        self._server = connect_from(self.wire)
        self._status = self._server.status

    @property
    def address(self) -> str:
        service = self._status.server.service_name
        return service and f"sc://{service}.{self.metadata.namespace}.svc:{PORT}"

    @property
    def state(self) -> str:
        return self._server.state

    @property
    def message(self) -> str:
        return server_message(self._server)

    @property
    def changed_at(self) -> float:
        times = (each.last_transition_time.timestamp() for each in self._status.conditions)
        return max(times, default=self.created_at)

    def problem(self, now: float) -> Problem | None:
        return server_problem(self._server, now)

    def cells(self, now: float) -> tuple[str, ...]:
        return str(self._status.run_number), str(self._status.executors.get("running", 0))

    async def explain(self, objects: Objects) -> Explained:
        server, status = self._server, self._status
        problem, failure = self.problem(time.time()), status.last_failure
        why, upcoming = why_in_state(server), what_comes_next(server)
        blocked = [problem.message] if problem else []
        if options := status.condition(conditions.INVALID_OPTIONS):
            blocked += [options.message] * (options.status == "True")
        if status.server.pod_name and not status.holds(conditions.SERVER_POD_READY):
            blocked += await pod_warnings(objects.session, server.key.namespace, status.server.pod_name)
        queue = await place_in_queue(objects.session, server.key, status.queue, Kind.CONNECT)
        idle = status.condition(conditions.IDLE)
        sections = {
            "Server": [str(self)],
            "State": [f"{self.state}: {why}"],
            "Address": [self.address] if self.address else [],
            "Token": [f"from Secret {status.token_secret}"] if status.token_secret else [],
            "Pod": [status.server.pod_name or "none"],
            "Executors": [", ".join(f"{n} {phase}" for phase, n in status.executors.items()) or "none"],
            "Policies": status.policy_names,
            "Queue": queue,
            "Idleness": [idle.message] if idle and idle.status == "Unknown" else [],
            "Blocked by": blocked or ["nothing"],
            "Next": [upcoming],
            "Last loss": [f"{stamp(failure.time)}: {failure.message}"] if failure else [],
            "Its log": failure.log_tail.splitlines() if failure else [],
        }
        data = {
            "namespace": self.metadata.namespace,
            "name": self.metadata.name,
            "state": self.state,
            "why": why,
            "address": self.address,
            "queue": queue,
            "blockedBy": blocked,
            "next": [upcoming],
            "lastFailure": failure,
        }
        return Explained(in_sections(sections), data)
