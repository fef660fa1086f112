"""A server's recorded pod: lets it start once it is closed, and says when it is ready or idle."""

from functools import partial

from msgspec.structs import replace

from ray_operator.controllers.connect import access
from ray_operator.controllers.connect.adoption import label_pod
from ray_operator.controllers.connect.idleness import is_idle
from ray_operator.controllers.connect.step import ServerStep
from ray_operator.model import conditions, labels
from ray_operator.model.connect import TOKEN
from ray_operator.model.durations import format_duration
from ray_operator.model.kinds import Kind
from ray_operator.model.reasons import Reason
from ray_operator.model.records import Record
from ray_operator.run.deadlines import Missed, overdue
from ray_operator.run.follow import follow, tend
from ray_operator.run.logs import has_read_log
from ray_operator.run.start import provision
from ray_operator.run.verdicts import fail
from ray_operator.spark.names import GeneratedNames

_STARTING = "ServerStarting"


def follow_pod(step: ServerStep) -> None:
    pod = step.driver()
    # Status keeps the end of the log, however the pod ended.
    if pod and pod.ending and not pod.deletion and not has_read_log(step):
        return
    if (pod := follow(step, partial(_never_ready, step))) is None or pod.deletion:
        return
    if access.lacks_token(step, pod):
        message = f"pod {pod.name} demands no token, although {labels.OURS}{TOKEN} asks for one"
        fail(step, Reason.SUBMISSION_FAILED, message)
    elif not pod.watched:
        step.do(label_pod(step, pod))
    elif pod.details.ready and is_idle(step, pod):
        words = f"stopped after {format_duration(step.policy.idle_timeout)} without work"
        step.set_condition(conditions.IDLE, True, "IdleTimeout", words)
        step.announce("SparkConnectIdle", f"The server is {words}")
        step.forget_run()
        step.update(consecutive_failures=0)
    else:
        _keep_up(step, pod)


def _keep_up(step: ServerStep, pod: Record) -> None:
    if (run := step.status.run) and pod.phase == "Pending" and pod.submission_id and not run.objects:
        # Earlier releases did not record the ConfigMap that the pod waits for.
        name = GeneratedNames.of(step.resource.recorded_identity).config_map
        step.update(run=replace(run, objects=(f"{Kind.CONFIG_MAP}/{name}",)))
    elif access.is_guarded(step, pod):
        provision(step, pod)
    if step.status.run:
        tend(step, pod)
    if step.is_running and not pod.details.ready:
        step.wait_for(_STARTING, _not_ready(step, pod))


def _never_ready(step: ServerStep, pod: Record) -> Missed | None:
    wait = step.stored_wait
    if pod.details.ready or not (wait and wait.reason == _STARTING):
        return None
    missed = overdue(step, "driver_start_timeout", wait.last_transition_time.timestamp())
    return Missed(Reason.START_TIMEOUT, f"not ready {missed}: {_not_ready(step, pod)}") if missed else None


def _not_ready(step: ServerStep, pod: Record) -> str:
    return f"pod {pod.name} does not accept connections on port {step.status.grpc_port} yet"
