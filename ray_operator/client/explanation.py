"""Why an application is in its state and what comes next, from what the API server holds. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from ray_operator.client.application import is_unseen, waiting_for
from ray_operator.client.headline import FAILED_STATES, headline_of, sizes_that_failed
from ray_operator.client.other_managers import managed_by
from ray_operator.controllers.application.inputs import control_under
from ray_operator.controllers.application.sidecars import sidecars_stop_at, time_for_sidecars
from ray_operator.core.policy import Policy
from ray_operator.model import conditions, labels
from ray_operator.model.application import Application
from ray_operator.model.durations import moment
from ray_operator.model.memory import as_manifest_lines
from ray_operator.model.printing import printable
from ray_operator.model.reasons import Reason
from ray_operator.model.records import Record
from ray_operator.model.root_cause import without_shutdown
from ray_operator.model.status import Archived, Attempt, Failure, Reconciliation, State, Status

_SHOWN_LINES = 10
_REMOVING = "the last run's objects are deleted"
_MEANING_AND_NEXT = {
    State.NEW: ("no operator has written a status", "an operator creates the driver"),
    State.SUBMITTED: ("the driver has not started yet", "RUNNING when the driver starts"),
    State.RUNNING: ("the driver is running", "a verdict when the driver exits"),
    State.UNKNOWN: ("the driver's node has stopped reporting", "RUNNING or a verdict when its pod changes"),
    State.SUCCEEDING: ("the driver exited with 0", "COMPLETED, or another run under restartPolicy Always"),
    State.FAILING: ("the run failed", "a retry if the restart policy has one left, or else FAILED"),
    State.SUBMISSION_FAILED: (
        "the driver could not be created",
        "another try if the restart policy has one left, or else FAILED",
    ),
    State.PENDING_RERUN: ("another run is due", f"a new driver once {_REMOVING}"),
    State.INVALIDATING: ("the spec was edited, or a rerun was asked for", f"a new driver once {_REMOVING}"),
    State.SUSPENDING: ("spec.suspend is true", f"SUSPENDED, and {_REMOVING}"),
    State.SUSPENDED: ("spec.suspend is true", "a new run once spec.suspend is false"),
    State.RESUMING: ("spec.suspend is false again", "a new driver"),
    State.COMPLETED: ("the driver exited with 0", "no further run, unless it is edited or rerun"),
    State.FAILED: ("the run failed", "no further run, unless it is edited or rerun"),
}


@dataclass(frozen=True, slots=True)
class Explanation:
    """The sentences are for people, and may be reworded."""

    namespace: str
    name: str
    state: State
    why: str
    driver: str
    blocked_by: tuple[str, ...]
    next: tuple[str, ...]
    attempts: tuple[Attempt, ...]
    # The end of the latest failed driver's log, and where whole logs are archived.
    log_tail: str
    archives: tuple[Archived, ...]
    warnings: tuple[str, ...]
    # The last pass that somebody asked for, which names the actor.
    last_reconcile: Reconciliation | None
    # Where the Spark UI is while the driver runs, and where the history server shows the run.
    ui: tuple[str, ...] = ()
    history_url: str = ""
    # Its place in the queue, and what policies gave its run.
    queue: tuple[str, ...] = ()
    policies: tuple[str, ...] = ()
    # How its executors ended, and the lines for the memory that it has learnt to need.
    executors: tuple[str, ...] = ()
    memory: tuple[str, ...] = ()
    # The latest failed attempt, unless one has succeeded since: its root exception or else its message, its
    # reason, and what to change.
    failed_attempt: int | None = None
    cause: str = ""
    reason: str = ""
    advice: str = ""
    # The attempt that `log_tail` is from, and the frames around the exception in that log.
    log_attempt: int | None = None
    stack_trace: str = ""
    # Why an edit or a rerun is not in force.
    held_edit: str = ""
    # The other controller that spec.managedBy names.
    manager: str = ""

    def __str__(self) -> str:
        has_failed = self.failed_attempt is not None and self.state in FAILED_STATES
        earlier = f"attempt {self.failed_attempt}, {self.reason}: {self.cause}"
        shown = self.stack_trace or without_shutdown(self.log_tail).strip("\n") or self.log_tail
        log = shown.expandtabs(4).splitlines()[-_SHOWN_LINES:]
        part = "at its exception" if self.stack_trace else "at its end"
        sections = {
            "Application": [f"{self.namespace}/{self.name}"],
            "Cause": [self.cause] if has_failed and self.cause != self.why else [],
            "State": [f"{self.state or 'NEW'}: {self.why}"],
            "Reason": [f"{self.reason}, in attempt {self.failed_attempt}"] if has_failed else [],
            "Edit": [self.held_edit] if self.held_edit else [],
            "Last failed": [earlier] if self.failed_attempt and not has_failed else [],
            "Advice": [self.advice] if self.advice else [],
            "Driver": [self.driver],
            "Executors": [*self.executors],
            "Memory": [*self.memory],
            "Spark UI": [*self.ui],
            "History": [self.history_url] if self.history_url else [],
            "Blocked by": [*self.blocked_by] or ["nothing"],
            "Queue": [*self.queue],
            "Policies": [*self.policies],
            "Next": [*self.next],
            "Actor": [] if self.manager else [_actor(self.last_reconcile)],
            "Attempts": [_attempt(each) for each in self.attempts] or ["none"],
            "Failed log": [f"of attempt {self.log_attempt}, {part}:", *log] if log else [],
            "Archive": [
                f"run {each.run_number}: {each.log or each.problem or each.resource}"
                for each in self.archives
            ],
            "Warnings": [*self.warnings],
        }
        return in_sections(sections)


def explain(
    application: Application,
    driver: Record | None,
    driver_note: str,
    warnings: list[str],
    now: float,
    running: Sequence[str] = (),
) -> Explanation:
    """`driver_note` says why there is no `driver`, and `running` names its containers that run."""
    status = application.status
    meaning, upcoming = _MEANING_AND_NEXT[status.state]
    if status.state is State.SUSPENDED and not application.control.suspend:
        meaning, upcoming = "it was suspended, and has been resumed", f"a new driver once {_REMOVING}"
    if status.state is State.FAILING and (last := status.last_failed) and last.number == status.run_number:
        if last.recovery:
            upcoming = "another attempt, whatever the restart policy"
        elif last.cause == Reason.OUTCOME_UNKNOWN:
            upcoming = "another run under restartPolicy Always, or else FAILED"
    if status.queue and status.queue.driver and not status.queue.admitted:
        upcoming = "a driver, once the queue admits it"
    if status.holds(conditions.AWAITS_RERUN):
        upcoming = "a run, once a rerun is asked for"
    if application.superseded and not _is_held(application):
        upcoming = "a new run"
    if application.manager:
        meaning, upcoming = (
            f"{managed_by(application.manager)} (spec.managedBy)",
            "nothing from this operator",
        )
    if application.deleting:
        upcoming = "it goes once its finalizers are removed"
    _, option_problems = Policy().overridden(application.options)
    headline, failure = headline_of(status), status.last_failure or Failure(run_number=0)
    held = status.condition(conditions.EDIT_NOT_IN_FORCE)
    return Explanation(
        namespace=application.key.namespace,
        name=application.key.name,
        state=status.state,
        why=status.application_state.error_message or meaning,
        driver=_driver(driver) if driver else driver_note,
        blocked_by=tuple(_blockers(application, driver)),
        next=(upcoming, *_timers(application, driver, running, now)),
        attempts=status.attempt_history,
        log_tail=failure.log_tail,
        archives=status.archives,
        warnings=(*option_problems, *warnings),
        last_reconcile=status.reconcile,
        ui=_ui(application),
        history_url=status.history_url,
        policies=_policies(status),
        executors=_executors(status),
        memory=_memory(status),
        failed_attempt=headline.attempt if headline else None,
        cause=headline.text if headline else "",
        reason=headline.reason if headline else "",
        advice=headline.advice if headline else "",
        log_attempt=failure.run_number or None,
        stack_trace=failure.stack_trace if headline and headline.text == failure.exception else "",
        held_edit=held.message if held and held.status == "True" else "",
        manager=application.manager,
    )


def stamp(time: datetime) -> str:
    return f"{time:%Y-%m-%dT%H:%M:%SZ}"


def in_sections(sections: Mapping[str, Sequence[str]]) -> str:
    """A title with no lines is left out."""
    return "\n".join(
        f"{'' if index else title + ':':<13}{printable(' '.join(line.splitlines()))}"
        for title, lines in sections.items()
        for index, line in enumerate(lines)
    )


def ui_address(status: Status) -> str:
    """The route's address if there is one, or else the service's, which only the cluster can reach."""
    info = status.driver_info
    address = info.web_ui_ingress_address or info.web_ui_address
    if status.state is not State.RUNNING or not address:
        return ""
    return address if "://" in address else f"http://{address}"


def _ui(application: Application) -> tuple[str, ...]:
    info, address = application.status.driver_info, ui_address(application.status)
    if not address or info.web_ui_ingress_address:
        return (address,) if address else ()
    service = f"-n {application.key.namespace} service/{info.web_ui_service_name}"
    return f"{address} inside the cluster", f"kubectl port-forward {service} 4040:{info.web_ui_port}"


def _executors(status: Status) -> tuple[str, ...]:
    ends = status.executor_ends
    if not ends.keys() - {Reason.COMPLETED, Reason.STOPPED}:
        return ()
    lines = ["ended: " + ", ".join(f"{count} {cause}" for cause, count in sorted(ends.items()))]
    for each in status.executor_failures:
        exited = "" if each.exit_code is None else f"exit code {each.exit_code}"
        details = ", ".join(filter(None, (exited, each.reason, each.node and f"on node {each.node}")))
        lines.append(f"{stamp(each.time)}  {each.name}  {each.cause}: {details}")
    advice = {Reason.OUT_OF_HEAP: "memory", Reason.OUT_OF_MEMORY: "memoryOverhead"}
    lines += (f"executors ran out of memory: raise spec.executor.{advice[e]}" for e in advice if e in ends)
    return tuple(lines)


def _memory(status: Status) -> tuple[str, ...]:
    if not (status.recovery and status.recovery.memory):
        return ()
    learnt = as_manifest_lines(status.recovery.memory)
    if sizes_that_failed(status):
        return "it ran out again, even with these sizes:", *learnt
    return "it ran out, and now gets more. To keep that, put this in the manifest:", *learnt


def _options(application: Application) -> dict[str, str]:
    applied = application.status.policies
    return (applied.options if applied else {}) | application.options


def _policies(status: Status) -> tuple[str, ...]:
    if (applied := status.policies) is None:
        return ()
    return (
        ", ".join(applied.names),
        *(f"{field}: {origin}" for field, origin in sorted(applied.fields.items())),
        *(f"{labels.OURS}{name}: {value} by default" for name, value in sorted(applied.options.items())),
    )


def _blockers(application: Application, driver: Record | None) -> list[str]:
    if application.status_problem:
        return [f"the operator leaves it alone, as its status is unreadable: {application.status_problem}"]
    status = application.status
    found = [waiting] if (waiting := waiting_for(status)) else []
    wait = status.condition(conditions.WAITING) if waiting else None
    if driver and driver.obstacle and not (wait and wait.reason == driver.obstacle.reason):
        found.append(f"pod {driver.name} cannot start: {driver.obstacle.reason}: {driver.obstacle.message}")
    if status.executor_health and status.executor_health.obstacle:
        found.append(status.executor_health.obstacle)
    if application.deleting:
        found.append(f"it is deleted, but held by finalizer {', '.join(application.finalizers)}")
    if news := _unanswered(application, driver):
        found.append(f"no operator has answered {news}; if this lasts, check that one serves this namespace")
    return found


def _is_held(application: Application) -> bool:
    """Whether the operator has answered the user's last word by not putting it in force."""
    held = application.status.held_edit
    asked = application.generation, application.rerun_pending
    return held is not None and (held.generation, held.rerun_token) == asked


def _unanswered(application: Application, driver: Record | None) -> str:
    state = application.status.state
    if application.manager:
        return ""
    if state is State.NEW:
        return "its creation"
    if is_unseen(application) and not _is_held(application):
        return "the rerun annotation" if application.rerun_pending else "the last change of the spec"
    if driver and driver.ending and state in (State.SUBMITTED, State.RUNNING, State.UNKNOWN):
        return "the driver's end"
    return "the reconcile annotation" if application.reconcile_pending else ""


def _timers(application: Application, driver: Record | None, running: Sequence[str], now: float) -> list[str]:
    if application.manager:
        return []
    status, timers = application.status, []
    if status.state.final and status.termination_time and not application.superseded:
        ended = status.termination_time.timestamp()
        if not status.holds(conditions.CLEANED_UP):
            timers.append("its executors and services are deleted")
        if driver and driver.phase == "Running" and running:
            timers.append(_sidecars(application, driver, running, ended))
        if driver:
            timers.append(
                _retention(application, driver, max(ended, conditions.finished_at(status.conditions)))
            )
        seconds = control_under(application).time_to_live_seconds
        if seconds is not None and (expiry := moment(ended + seconds)):
            timers.append(f"the application is deleted at {stamp(expiry)}")
    last = status.reconcile
    # The timer of an earlier state or run has been replaced since.
    changed_at = max((each.last_transition_time for each in status.conditions), default=None)
    current = last and last.state is status.state and not (changed_at and changed_at > last.time)
    if current and last and last.next_wake_up and last.next_wake_up.timestamp() > now:
        timers.append(f"its actor wakes at {stamp(last.next_wake_up)}: {last.wake_reason}")
    return timers


def _sidecars(application: Application, driver: Record, names: Sequence[str], ended: float) -> str:
    policy, _ = Policy().overridden(_options(application))
    keeps = f"the driver pod stays Running for sidecar {', '.join(names)}"
    if due := moment(sidecars_stop_at(policy, driver, ended)):
        return f"{keeps}, which is stopped at {stamp(due)} unless it ends first"
    return f"{keeps}, which {labels.OURS}sidecar-timeout leaves to end by itself"


def _retention(application: Application, driver: Record, ended: float) -> str:
    succeeded = application.status.state is State.COMPLETED
    option = "keep-succeeded-driver" if succeeded else "keep-failed-driver"
    if option not in _options(application):
        return f"the driver pod is deleted when the operator's --{option} time is over"
    policy, _ = Policy().overridden(_options(application))
    kept = policy.keep_succeeded_driver if succeeded else policy.keep_failed_driver
    if time_for_sidecars(policy, driver) > kept:
        return f"the driver pod is deleted once its sidecars have ended and {labels.OURS}{option} is over"
    due = moment(ended + kept)
    return (
        f"the driver pod is deleted at {stamp(due)}" if due else f"{labels.OURS}{option} keeps the driver pod"
    )


def _driver(pod: Record) -> str:
    words = f"pod {pod.name} is {pod.phase}"
    if pod.ending and pod.ending.exit_code is not None:
        words += f", Spark exited with {pod.ending.exit_code}"
    return words + (", being deleted" if pod.deletion else "")


def _actor(last: Reconciliation | None) -> str:
    if last is None:
        return "not known until a reconcile, whose answer names it"
    return f"{last.placement} in shard {last.shard}, as of {stamp(last.time)}"


def _attempt(attempt: Attempt) -> str:
    end = f" to {stamp(attempt.end_time)}" if attempt.end_time else ""
    outcome = ": ".join(filter(None, (attempt.outcome or "under way", attempt.message)))
    outcome += f" ({attempt.remedy})" if attempt.remedy else ""
    return f"{attempt.number}  {attempt.submission_id}  {stamp(attempt.start_time)}{end}  {outcome}"
