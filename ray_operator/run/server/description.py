"""Why a server does or does not take clients, whatever its kind."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import ClassVar, Generic, TypeVar

from ray_operator.model.description import (
    CRASH_LOOP,
    FAILED_FOR_GOOD,
    LOOP_FAILURES,
    Cell,
    Command,
    Description,
    Problem,
    Reading,
    Section,
    Summary,
    Tone,
    section,
    stamp,
    together,
    unanswered_creation,
)
from ray_operator.model.reasons import STABLE_AFTER, as_failure
from ray_operator.model.server import FAILED, IDLE, NEW, NOT_READY, READY, SUSPENDED, Server, ServerFailure
from ray_operator.model.spec.field_names import FieldNames
from ray_operator.model.status import conditions
from ray_operator.model.status.fields import Failure
from ray_operator.model.wire import WireObject
from ray_operator.run.describe.advice import advice_on, is_the_cause, refused_field
from ray_operator.run.describe.evidence import read_place, read_pod
from ray_operator.run.describe.problems import (
    edit_problem,
    executor_problem,
    fate_of_edit,
    message_of,
    queue_problem,
    rollback_problem,
    stall_problem,
    wait_problem,
)
from ray_operator.run.describe.sections import (
    applied_policies,
    is_behind,
    obstacles,
    rollback_state,
    stuck_thread,
    termination,
)

S = TypeVar("S", bound=Server)

TONES = {
    NEW: Tone.WAITING,
    NOT_READY: Tone.WAITING,
    READY: Tone.RUNNING,
    IDLE: Tone.SUSPENDED,
    SUSPENDED: Tone.SUSPENDED,
    FAILED: Tone.FAILED,
}
_LOST = "ServerLost"
CAUSES = {_LOST: "the server keeps failing"}
_USUAL_WHY = {READY: "it accepts connections", FAILED: "it cannot start"}
_NOT_READY = "its pod is not ready"
_NEXT = {
    READY: "it serves until it is edited, suspended, deleted or past an idle timeout",
    SUSPENDED: "`ray-operator resume` starts it again",
    FAILED: "nothing, until the spec or the policy is corrected",
    NEW: "an operator that serves this namespace and this kind starts it",
    NOT_READY: "the operator keeps trying until it is ready",
}


class ServerDescription(Description, frozen=True, kw_only=True):
    address: str
    last_failure: ServerFailure | None


class Describer(ABC, Generic[S]):
    """Gives a kind's `View` its two functions."""

    # The command line's word for the kind.
    name: ClassVar[str]
    fields: ClassVar[FieldNames]
    when_idle: ClassVar[str]

    @abstractmethod
    def parse(self, wire: WireObject) -> S: ...

    @abstractmethod
    def address(self, host: str) -> str:
        """`host` is its service's."""

    @abstractmethod
    def cells(self, server: S) -> tuple[Cell, ...]: ...

    @abstractmethod
    def facts(self, server: S) -> tuple[Section, ...]: ...

    def commands(self, server: S) -> tuple[Command, ...]:
        """Those that come before the one for its log."""
        return (Command("Resume", ("resume", f"{self.name}/{server.key.name}")),) * server.is_stopped

    def summarize(self, wire: WireObject, now: float) -> Summary:
        server = self.parse(wire)
        status = server.status
        return Summary(
            wire.metadata,
            server.state,
            message_of(status, conditions.WAITING),
            self.cells(server),
            problem_of(server, now),
            max((each.last_transition_time for each in status.conditions), default=None),
            self._address(server),
        )

    def describe(self, wire: WireObject, now: float) -> Reading[ServerDescription]:
        server = self.parse(wire)
        key, status, problem = server.key, server.status, problem_of(server, now)
        pod = yield from read_pod(key.namespace, status.server.pod_name, status.run)
        queue = yield from read_place(server.kind, key, status.queue)
        held = message_of(status, conditions.EDIT_NOT_IN_FORCE)
        # Waiting repeats the refusal of a held edit, which blocks nothing.
        repeated = message_of(status, conditions.WAITING) if held and server.state == READY else ""
        troubles = together(queue_problem(status.queue, now), executor_problem(status))
        blockers = [
            *(() if server.is_stopped else obstacles(server, pod.record)),
            *(troubles.messages if troubles else ()),
            message_of(status, conditions.INVALID_OPTIONS),
            *(() if status.holds(conditions.SERVER_POD_READY) else pod.warnings),
            problem.message if problem and server.state == NEW else "",
        ]
        failure, idle = status.last_failure, status.condition(conditions.IDLE)
        recent = _recent_failure(server, now)
        logged = recent if recent and is_the_cause(recent, recent.cause) else Failure(run_number=0)
        advice = advice_on(self.fields, problem.reason if problem else "")
        if recent and not advice.text:
            advice = advice_on(self.fields, recent.cause, logged.fault, recent.shortage)
        cause = logged.exception or (recent.message if recent else "")
        why = why_in_state(server)
        if why == repeated or (cause and cause in why):
            why = _USUAL_WHY.get(server.state, _NOT_READY)
        return ServerDescription(
            title="Server",
            namespace=key.namespace,
            name=key.name,
            state=server.state,
            why=why,
            problem=problem,
            cause=cause,
            reason=recent.cause if recent else "",
            advice=advice.text,
            field=advice.field or refused_field(problem),
            held_edit=fate_of_edit(status),
            facts=(
                section("Address", self._address(server)),
                section("Pod", pod.words),
                *self.facts(server),
                section("Policies", *applied_policies(status)),
                rollback_state(server),
                section("Idleness", idle.message if idle and idle.status == "Unknown" else ""),
            ),
            blocked_by=tuple(dict.fromkeys(each for each in blockers if each and each != repeated)),
            queue=queue,
            next=(_NEXT.get(server.state, self.when_idle),),
            evidence=(
                section("Last loss", _loss(failure, cause) if failure else ""),
                stuck_thread(status),
                termination(failure),
                section("Its log", block=failure.log_tail if failure else ""),
            ),
            commands=(*self.commands(server), Command("Its log", ("logs", f"{self.name}/{key.name}"))),
            address=self._address(server),
            last_failure=failure,
        )

    def _address(self, server: S) -> str:
        service = server.status.server.service_name
        return service and self.address(f"{service}.{server.key.namespace}.svc")


def is_unanswered(server: Server) -> bool:
    return not server.status.state or is_behind(server)


def why_in_state(server: Server) -> str:
    if server.state == SUSPENDED:
        return "spec.suspend is true"
    if server.state == NEW:
        return "no operator has written a status"
    if is_unanswered(server):
        return "no operator has answered the last change yet"
    return message_of(server.status, conditions.WAITING) or _USUAL_WHY.get(server.state, _NOT_READY)


def problem_of(server: Server, now: float) -> Problem | None:
    status = server.status
    if server.is_stopped:
        return None
    if server.state == NEW:
        return unanswered_creation(server.created_at, now)
    verdict = lost = None
    if (failure := _recent_failure(server, now)) and status.consecutive_failures > 1:
        # Each wait of a crash loop is short, and it may be ready in between.
        since = status.failing_since or failure.time
        lost = Problem(_LOST, failure.message, since.timestamp(), phrase=CAUSES[_LOST])
        course = CRASH_LOOP if status.consecutive_failures >= LOOP_FAILURES else ""
        if failure.cause:
            verdict = Problem(as_failure(failure.cause).value, lost.message, lost.since, course=course)
    if (wait := wait_problem(status, now)) and server.state == FAILED:
        wait = replace(wait, course=FAILED_FOR_GOOD)
    waits = queue_problem(status.queue, now), wait
    standing = edit_problem(status), stall_problem(status), rollback_problem(status)
    return together(*standing, verdict, lost, *waits, executor_problem(status))


def _recent_failure(server: Server, now: float) -> ServerFailure | None:
    """The last, unless the server has been stopped on purpose or has run for long since."""
    status, began = server.status, server.status.last_submission_attempt_time
    stable = server.state == READY and not (began and now < began.timestamp() + STABLE_AFTER)
    over = stable or server.is_stopped or not status.consecutive_failures
    return None if over else status.last_failure


def _loss(failure: ServerFailure, shown: str) -> str:
    return stamp(failure.time) + ("" if failure.message == shown else f": {failure.message}")
