"""A recorded server pod: lets it start, says what it waits for, and notices its end."""

import msgspec

from ray_operator.controllers.connect import access, creation
from ray_operator.controllers.connect.executor_check import check_executors
from ray_operator.controllers.connect.idleness import is_idle
from ray_operator.controllers.connect.observed import ObservedServer
from ray_operator.controllers.connect.step import ServerStep
from ray_operator.core.diagnosis import describe_ending, describe_obstacle
from ray_operator.core.effects import Effect
from ray_operator.core.last_words import Written, read_last_words
from ray_operator.core.teardown import remove, strays
from ray_operator.model import conditions, labels
from ray_operator.model.causes import cause_of
from ray_operator.model.connect import TOKEN, Connect, ServerFailure
from ray_operator.model.durations import format_duration
from ray_operator.model.policy import layers_of
from ray_operator.model.reasons import STABLE_AFTER, Reason, wait_reason
from ray_operator.model.records import Record
from ray_operator.spark.connect import in_server_words


def follow(step: ServerStep) -> None:
    pod, observed = step.server, step.observed
    if pod is None or pod.ending or pod.deletion:
        _ended(step, pod)
    elif observed.cannot_start == pod.uid:
        _fail(step, f"pod {pod.name} was left without its ConfigMap")
    elif access.lacks_token(step, pod):
        _fail(step, f"pod {pod.name} demands no token, although {labels.OURS}{TOKEN} asks for one")
    elif (ticket := step.status.queue) and ticket.stop and not step.objects.executors:
        _fail(step, ticket.stop)
    elif not pod.watched:
        step.do(creation.label_inherited(observed, step.resource, pod))
    else:
        if others := strays(step.objects, pod.submission_id):
            remove(step, observed, others, step.rules)
        config_map = creation.config_map_of(step.resource, pod)
        is_held = pod.phase == "Pending" and pod.submission_id and not step.objects.get(config_map)
        if access.is_guarded(step, pod) and is_held:
            step.attempt("start", creation.release(observed, pod, config_map))
        check_executors(step, pod)
        if not pod.details.ready:
            _wait_until_ready(step, pod)
        elif is_idle(step, pod):
            words = f"stopped after {format_duration(step.policy.idle_timeout)} without work"
            step.set_condition(conditions.IDLE, "True", "IdleTimeout", words)
            step.announce("SparkConnectIdle", f"The server is {words}")
            step.update(run=None, consecutive_failures=0)


def _wait_until_ready(step: ServerStep, pod: Record) -> None:
    start = pod.details.start
    if pod.obstacle:
        reason, words = wait_reason(pod.obstacle.reason), f"cannot start: {describe_obstacle(pod.obstacle)}"
    elif pod.phase == "Pending":
        mounts = f"; it mounts {start.unmounted}" if start and start.unmounted else ""
        reason, words = "DriverPending", f"has not started{mounts}"
    else:
        reason, words = "ServerStarting", f"does not accept connections on port {step.status.grpc_port} yet"
    stored, began = step.status.condition(conditions.WAITING), step.status.last_submission_attempt_time
    # Another pod would wait for the same node.
    if (
        stored
        and began
        and stored.status == "True"
        and stored.reason == reason
        and not (start and start.queued)
    ):
        patience = step.policy.driver_start_timeout
        if step.due(max(stored.last_transition_time, began).timestamp() + 1 + patience, "replace the pod"):
            _fail(step, f"after {format_duration(patience)}, pod {pod.name} {words}", steady=False)
            return
    step.wait_for(reason, f"pod {pod.name} {words}")


def _ended(step: ServerStep, pod: Record | None) -> None:
    observed, run, lines = step.observed, step.status.run, step.policy.log_tail_lines
    if pod and pod.ending and not pod.deletion and lines and observed.log_tail[0] != pod.uid:
        step.do(_read_log_tail(observed, step.resource, pod, lines))
        return
    departed = step.objects.departed_driver
    last = pod or (departed if departed and run and departed.uid == run.driver_uid else None)
    if last and cause_of(last) is not Reason.STOPPED:
        words = describe_ending(last) or "driver exited with code 0"
        message = in_server_words(words).replace("driver", "server", 1)
    else:
        message = f"pod {step.pod_name[1]} was deleted"
    _fail(step, message, observed.log_tail[1] if pod and observed.log_tail[0] == pod.uid else "")


def _fail(step: ServerStep, message: str, log_tail: str = "", steady: bool = True) -> None:
    began = step.status.last_submission_attempt_time
    steady = steady and began is not None and step.now >= began.timestamp() + STABLE_AFTER
    step.update(
        run=None,
        consecutive_failures=1 if steady else step.status.consecutive_failures + 1,
        last_failure=ServerFailure(time=step.timestamp, message=message, log_tail=log_tail),
    )
    step.announce("SparkConnectServerLost", f"The server will be replaced: {message}", warning=True)


def _read_log_tail(observed: ObservedServer, resource: Connect, pod: Record, lines: int) -> Effect[None]:
    policies = observed.spark_policies
    unchanged = pod.details.spec_hash == resource.spec_hash and not resource.status.policies
    written = Written([msgspec.json.decode(resource.spec), *layers_of(policies)], unchanged)
    observed.log_tail = pod.uid, (yield from read_last_words(observed, pod, lines, written)).log_tail
