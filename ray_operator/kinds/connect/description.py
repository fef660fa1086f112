"""Why a Spark Connect server does or does not take clients."""

from ray_operator.kinds.connect.api import Connect, connect_from
from ray_operator.model.connect import PORT
from ray_operator.model.description import (
    Command,
    Description,
    Problem,
    Reading,
    Summary,
    Tone,
    View,
    section,
    stamp,
    together,
    unanswered_creation,
)
from ray_operator.model.kinds import Kind
from ray_operator.model.reasons import STABLE_AFTER, as_failure
from ray_operator.model.server import FAILED, IDLE, NEW, NOT_READY, READY, SUSPENDED, ServerFailure
from ray_operator.model.spec.connect import SERVER_FIELDS
from ray_operator.model.status import conditions
from ray_operator.model.status.fields import Failure
from ray_operator.model.wire import WireObject
from ray_operator.run.describe.advice import advice_on, is_the_cause
from ray_operator.run.describe.evidence import read_place, read_pod
from ray_operator.run.describe.problems import (
    edit_problem,
    executor_problem,
    message_of,
    queue_problem,
    wait_problem,
)
from ray_operator.run.describe.sections import (
    applied_policies,
    executor_ends,
    is_behind,
    obstacles,
    termination,
)

_USUAL_WHY = {READY: "it accepts connections", FAILED: "it cannot start"}
_NOT_READY = "its pod is not ready"
_NEXT = {
    READY: "it serves until it is edited, suspended, deleted or past an idle timeout",
    IDLE: "`ray-operator connect` or `resume` starts it again",
    SUSPENDED: "`ray-operator resume` starts it again",
    FAILED: "nothing, until the spec or the policy is corrected",
    NEW: "an operator that serves this namespace and this kind starts it",
    NOT_READY: "the operator keeps trying until it is ready",
}


class ServerDescription(Description, frozen=True, kw_only=True):
    address: str
    last_failure: ServerFailure | None


def summarize(wire: WireObject, now: float) -> Summary:
    server = connect_from(wire)
    status = server.status
    return Summary(
        wire.metadata,
        server.state,
        message_of(status, conditions.WAITING),
        (status.run_number, status.executors.get("running", 0)),
        _problem(server, now),
        max((each.last_transition_time for each in status.conditions), default=None),
        _address(server),
    )


def describe(wire: WireObject, now: float) -> Reading[ServerDescription]:
    server = connect_from(wire)
    key, status, problem = server.key, server.status, _problem(server, now)
    pod = yield from read_pod(key.namespace, status.server.pod_name, status.run)
    queue = yield from read_place(Kind.CONNECT, key, status.queue)
    held = message_of(status, conditions.EDIT_NOT_IN_FORCE)
    # Waiting repeats the refusal of a held edit, which blocks nothing.
    repeated = message_of(status, conditions.WAITING) if held and server.state == READY else ""
    troubles = together(queue_problem(status.queue, now), executor_problem(status))
    blockers = [
        *(() if server.state in (IDLE, SUSPENDED) else obstacles(server, pod.record)),
        *(troubles.messages if troubles else ()),
        message_of(status, conditions.INVALID_OPTIONS),
        *(() if status.holds(conditions.SERVER_POD_READY) else pod.warnings),
        problem.message if problem and server.state == NEW else "",
    ]
    failure, idle, target = status.last_failure, status.condition(conditions.IDLE), f"sparkconnect/{key.name}"
    start = ("resume", target) if server.suspended else ("connect", key.name)
    counts = ", ".join(f"{count} {phase}" for phase, count in status.executors.items())
    recent = _recent_failure(server, now)
    logged = recent if recent and is_the_cause(recent, recent.cause) else Failure(run_number=0)
    advice = advice_on(SERVER_FIELDS, problem.reason if problem else "")
    if recent and not advice.text:
        advice = advice_on(SERVER_FIELDS, recent.cause, logged.fault, recent.shortage)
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
        field=advice.field,
        held_edit=held,
        facts=(
            section("Address", _address(server)),
            section("Token", status.token_secret and f"from Secret {status.token_secret}"),
            section("Pod", pod.words),
            section("Executors", counts or "none", *executor_ends(status, SERVER_FIELDS)),
            section("Policies", *applied_policies(status)),
            section("Idleness", idle.message if idle and idle.status == "Unknown" else ""),
        ),
        blocked_by=tuple(dict.fromkeys(each for each in blockers if each and each != repeated)),
        queue=queue,
        next=(_NEXT[server.state],),
        evidence=(
            section("Last loss", _loss(failure, cause) if failure else ""),
            termination(failure),
            section("Its log", block=failure.log_tail if failure else ""),
        ),
        commands=(Command(start[0].capitalize(), start), Command("Its log", ("logs", target))),
        address=_address(server),
        last_failure=failure,
    )


def is_unanswered(server: Connect) -> bool:
    return not server.status.state or is_behind(server)


def why_in_state(server: Connect) -> str:
    if server.state == SUSPENDED:
        return "spec.suspend is true"
    if server.state == NEW:
        return "no operator has written a status"
    if is_unanswered(server):
        return "no operator has answered the last change yet"
    return message_of(server.status, conditions.WAITING) or _USUAL_WHY.get(server.state, _NOT_READY)


def _problem(server: Connect, now: float) -> Problem | None:
    status = server.status
    if server.state in (IDLE, SUSPENDED):
        return None
    if server.state == NEW:
        return unanswered_creation(server.created_at, now)
    verdict = lost = None
    if (failure := _recent_failure(server, now)) and status.consecutive_failures > 1:
        # Each wait of a crash loop is short, and it may be ready in between.
        lost = VIEW.problem("ServerLost", failure.message, failure.time.timestamp())
        verdict = (
            Problem(as_failure(failure.cause).value, lost.message, lost.since) if failure.cause else None
        )
    waits = queue_problem(status.queue, now), wait_problem(status, now)
    return together(edit_problem(status), verdict, lost, *waits, executor_problem(status))


def _recent_failure(server: Connect, now: float) -> ServerFailure | None:
    """The last, unless the server has been stopped on purpose or has run for long since."""
    status, began = server.status, server.status.last_submission_attempt_time
    stable = server.state == READY and not (began and now < began.timestamp() + STABLE_AFTER)
    over = stable or server.state in (IDLE, SUSPENDED) or not status.consecutive_failures
    return None if over else status.last_failure


def _loss(failure: ServerFailure, shown: str) -> str:
    return stamp(failure.time) + ("" if failure.message == shown else f": {failure.message}")


def _address(server: Connect) -> str:
    service = server.status.server.service_name
    return service and f"sc://{service}.{server.key.namespace}.svc:{PORT}"


VIEW = View(
    kind=Kind.CONNECT,
    # Not "server", since `server/x` may well mean a namespace.
    name="sparkconnect",
    aliases=("sparkconn",),
    noun="Connect server",
    verbs=("submit", "wait", "logs", "suspend", "resume", "rerun", "connect"),
    states={
        NEW: Tone.WAITING,
        NOT_READY: Tone.WAITING,
        READY: Tone.RUNNING,
        IDLE: Tone.SUSPENDED,
        SUSPENDED: Tone.SUSPENDED,
        FAILED: Tone.FAILED,
    },
    causes={"ServerLost": "the server keeps failing"},
    columns=("Starts", "Executors"),
    summarize=summarize,
    describe=describe,
)
