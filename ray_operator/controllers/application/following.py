"""Following a recorded driver to its verdict."""

from msgspec.structs import replace

from ray_operator.controllers.application.cleanup import rules_of
from ray_operator.controllers.application.deadlines import missed_deadline
from ray_operator.controllers.application.executor_check import check_executors
from ray_operator.controllers.application.finalizer import add_finalizer
from ray_operator.controllers.application.mounts import look_at_mounts, obstacle_of
from ray_operator.controllers.application.resizing import raise_memory_limits
from ray_operator.controllers.application.step import ApplicationStep
from ray_operator.controllers.application.submission import provision, wait_for_start
from ray_operator.controllers.application.tickets import count_as_admitted
from ray_operator.core.diagnosis import describe_ending, describe_obstacle
from ray_operator.core.freshness import Freshness
from ray_operator.core.teardown import remove, strays
from ray_operator.model.causes import cause_of
from ray_operator.model.kinds import Kind
from ray_operator.model.records import Record
from ray_operator.model.status import State

# A run that lasted this long was healthy, so its failure starts the back-off afresh.
_HEALTHY_RUN = 600.0
# How old a direct read of the driver may be when a deadline is held against it.
_FRESH = 1.0
_LAST_WORD_PATIENCE = 30.0


def follow(step: ApplicationStep) -> None:
    observed, objects = step.observed, step.objects
    driver = step.driver()
    last_known = driver or step.recorded(objects.departed_driver)
    if last_known and last_known.ending:
        _conclude(step, last_known)
    elif driver is None:
        _miss(step, last_known)
    elif stale := objects.with_freshness(Freshness.STALE):
        step.do(observed.read_objects(stale))
    elif (missed := missed_deadline(step, driver)) and step.now > objects.driver_read_at + _FRESH:
        # The cache may be behind, and a good run must not be failed for a late event.
        step.do(observed.read_object(step.driver_name))
    elif missed:
        fail(step, missed, driver)
        step.announce("SparkApplicationDeadlineMissed", missed, warning=True)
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
    driver = step.driver() or step.recorded(step.objects.departed_driver)
    return driver is not None and driver.ending is not None and not driver.interrupted


def fail(step: ApplicationStep, message: str, driver: Record | None) -> None:
    # One that runs on has missed a deadline, which says nothing about it.
    step.cause = cause_of(driver) if driver and (driver.ending or driver.deletion) else ""
    submitted = step.status.last_submission_attempt_time
    healthy = submitted is not None and step.now - submitted.timestamp() >= _HEALTHY_RUN
    failures = 1 if healthy else step.status.consecutive_failures + 1
    step.enter(State.FAILING, message, termination_time=step.timestamp, consecutive_failures=failures)


def _miss(step: ApplicationStep, last_known: Record | None) -> None:
    name, gap = step.driver_name, step.objects.watch_gap
    if name[1] and not step.objects.was_read(name):
        step.do(step.observed.read_object(name))
    elif step.application.restored or step.observed.restored_objects():
        # A restored pod is a new process with no executors and no owner. The run starts again, cleanly.
        step.announce("SparkApplicationRestored", "Restored from a backup; starting the run again")
        step.enter(State.INVALIDATING)
    elif (
        last_known
        and last_known.watched
        and gap
        and gap.driver_uid == last_known.uid
        and not step.due(gap.since + _LAST_WORD_PATIENCE, "give up on the driver's last event")
    ):
        # It may have succeeded before it was removed, and only the watch can still tell.
        step.wait_for("DriverGone", f"pod {name[1]} is gone; waiting for word of how it ended")
    else:
        step.announce("SparkDriverNotFound", f"Driver {name[1]} is gone", warning=True)
        stopped = describe_ending(last_known) if last_known and last_known.disruption else None
        fail(step, "; ".join(filter(None, ("driver pod not found", stopped))), last_known)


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
        step.update(
            driver_info=replace(info, web_ui_address=f"{service.details.cluster_ip}:{info.web_ui_port}")
        )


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


def _conclude(step: ApplicationStep, driver: Record) -> None:
    if (failure := describe_ending(driver)) is None:
        step.enter(
            State.SUCCEEDING, termination_time=step.timestamp, consecutive_failures=0, last_failure=None
        )
        step.announce("SparkDriverCompleted", f"Driver {driver.name} completed")
    else:
        fail(step, failure, driver)
        step.announce("SparkDriverFailed", f"Driver {driver.name} failed: {failure}", warning=True)
