"""Following a recorded driver to its verdict."""

from msgspec.structs import replace

from ray_operator.controllers.application.cleanup import rules_of
from ray_operator.controllers.application.deadlines import Missed, missed_deadline
from ray_operator.controllers.application.executor_check import check_executors
from ray_operator.controllers.application.finalizer import add_finalizer
from ray_operator.controllers.application.mounts import look_at_mounts, obstacle_of
from ray_operator.controllers.application.replay import replay_end
from ray_operator.controllers.application.resizing import raise_memory_limits
from ray_operator.controllers.application.shortages import shortage_of_executors
from ray_operator.controllers.application.step import ApplicationStep
from ray_operator.controllers.application.submission import provision, wait_for_start
from ray_operator.controllers.application.tickets import count_as_admitted
from ray_operator.controllers.application.verdicts import conclude, fail
from ray_operator.core.diagnosis import describe_obstacle
from ray_operator.core.freshness import Freshness
from ray_operator.core.teardown import remove, strays
from ray_operator.model.addresses import host_and_port
from ray_operator.model.kinds import Kind
from ray_operator.model.reasons import Reason
from ray_operator.model.records import Record
from ray_operator.model.status import State

# How old a direct read of the driver may be when a deadline is held against it.
_FRESH = 1.0
_LAST_WORD_PATIENCE = 30.0


def follow(step: ApplicationStep) -> None:
    observed, objects = step.observed, step.objects
    driver = step.driver()
    if driver is None:
        _miss(step, step.recorded(objects.departed_driver))
    elif driver.ending:
        _await_last_word(step, driver)
    elif stale := objects.with_freshness(Freshness.STALE):
        step.do(observed.read_objects(stale))
    elif (missed := missed_deadline(step, driver)) and step.now > objects.driver_read_at + _FRESH:
        # The cache may be behind, and a good run must not be failed for a late event.
        step.do(observed.read_object(step.driver_name))
    elif missed:
        _give_up(step, missed)
    else:
        _mirror(step, driver)
        raise_memory_limits(step)
        if not driver.deletion:
            check_executors(step)
        # The run was inherited, or began before the setting was turned on.
        add_finalizer(step)
        count_as_admitted(step)
        if others := strays(objects, step.status.submission_id):
            remove(step, observed, others, rules_of(step))


def has_verdict(step: ApplicationStep) -> bool:
    """Whether the driver has ended by itself, or is gone and may have."""
    driver = step.driver() or step.recorded(step.objects.departed_driver)
    replayed_run, replayed = step.observed.evidence.replayed
    if not step.driver() and not (driver and (driver.ending or driver.deletion)):
        driver = replayed if replayed_run == step.observed.recorded_run else None
    if driver is None:
        return bool(step.status.submission_id)
    return driver.ending is not None and not driver.interrupted


def _await_last_word(step: ApplicationStep, driver: Record) -> None:
    """The kubelet may publish the container's end before it says that it stopped the pod."""
    assert driver.ending
    late_at = step.objects.driver_ended_at + _LAST_WORD_PATIENCE
    if driver.ending.final or driver.interrupted:
        conclude(step, driver)
    elif step.due(late_at, "give up on the kubelet's last word"):
        # The cache may be behind.
        if step.objects.driver_read_at < late_at:
            step.do(step.observed.read_object(step.driver_name))
        else:
            conclude(step, driver)


def _give_up(step: ApplicationStep, missed: Missed) -> None:
    shortage = shortage_of_executors(step) if missed.reason is Reason.EXECUTOR_TIMEOUT else None
    reason = Reason.OUT_OF_MEMORY if shortage else missed.reason
    fail(step, reason, missed.message, shortage)
    step.announce("SparkApplicationDeadlineMissed", f"{reason}: {missed.message}", warning=True)


def _miss(step: ApplicationStep, last_known: Record | None) -> None:
    name, observed = step.driver_name, step.observed
    # The API server marks a pod so just before it removes it.
    deletion = last_known.deletion if last_known else None
    is_last = deletion is not None and deletion.grace_ends_at == deletion.requested_at
    replayed_run, replayed = observed.evidence.replayed
    if last_known and last_known.ending and (last_known.ending.final or is_last):
        conclude(step, last_known)
    elif name[1] and not step.objects.was_read(name):
        step.do(observed.read_object(name))
    elif step.application.restored or observed.restored_objects():
        # A restored pod is a new process with no executors and no owner. The run starts again, cleanly.
        step.announce("SparkApplicationRestored", "Restored from a backup; starting the run again")
        step.enter(State.INVALIDATING)
    elif last_known and is_last:
        _conclude_without_pod(step, last_known)
    elif replayed_run != observed.recorded_run:
        stored = step.status.run.driver_version if step.status.run else ""
        since = last_known.version if last_known else int(stored) if stored.isdecimal() else 0
        step.do(replay_end(observed, name[1], since, step.recorded))
    elif replayed:
        _conclude_without_pod(step, replayed)
    elif _watch_may_tell(step, last_known):
        step.wait_for("DriverGone", f"pod {name[1]} is gone; waiting for word of how it ended")
    else:
        _conclude_without_pod(step, last_known if last_known and (deletion or last_known.ending) else None)


def _watch_may_tell(step: ApplicationStep, last_known: Record | None) -> bool:
    gap = step.objects.watch_gap
    if not (last_known and last_known.watched and gap and gap.driver_uid == last_known.uid):
        return False
    return not step.due(gap.since + _LAST_WORD_PATIENCE, "give up on the driver's last event")


def _conclude_without_pod(step: ApplicationStep, last: Record | None) -> None:
    """`last` is its last state, if that is known."""
    if not (last and last.ending):
        step.announce("SparkDriverNotFound", f"Driver {step.driver_name[1]} is gone", warning=True)
    if last:
        conclude(step, last)
    else:
        message = "driver pod not found, and nothing tells how it ended; it may have succeeded"
        fail(step, Reason.OUTCOME_UNKNOWN, message)


def _mirror(step: ApplicationStep, driver: Record) -> None:
    state = step.status.state
    if driver.phase == "Running" and state is not State.RUNNING:
        step.enter(State.RUNNING)
        step.announce("SparkDriverRunning", f"Driver {driver.name} is running")
    elif driver.phase not in ("Running", "Pending") and state is not State.UNKNOWN:
        step.enter(State.UNKNOWN)
        step.announce("SparkDriverUnknown", f"The state of driver {driver.name} is unknown", warning=True)
    else:
        provision(step, driver)

    if step.status.state is State.SUBMITTED and not driver.deletion:
        _explain_pending(step, driver)
    elif service := step.objects.get((Kind.SERVICE, step.status.driver_info.web_ui_service_name)):
        info = step.status.driver_info
        # Kubeflow's form has no scheme, which readers take for http.
        scheme = "https://" if service.details.serves_tls else ""
        address = scheme + host_and_port(service.details.cluster_ip, info.web_ui_port)
        step.update(driver_info=replace(info, web_ui_address=address))


def _explain_pending(step: ApplicationStep, driver: Record) -> None:
    look_at_mounts(step, driver)
    message = ""
    if obstacle := obstacle_of(step, driver):
        message = f"driver pod {driver.name} cannot start: {describe_obstacle(obstacle)}"
        step.wait_for(obstacle.reason, message)
        if not step.status.application_state.error_message:
            step.announce("SparkDriverPending", message)
    step.enter(State.SUBMITTED, message)
    wait_for_start(step)
