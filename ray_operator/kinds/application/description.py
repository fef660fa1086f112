"""Why an application is in its state, with the evidence, and what comes next."""

from collections.abc import Iterator

import msgspec

from ray_operator.kinds.application.api import Application, application_from
from ray_operator.kinds.application.findings import findings_in, read_profile, runs_before_sizing
from ray_operator.kinds.application.outlook import meaning_and_next, timers_of
from ray_operator.kinds.application.summary import (
    Headline,
    headline_of,
    problem_of,
    sizes_that_failed,
    summarize,
    ui_address,
)
from ray_operator.model.description import (
    Command,
    Description,
    Problem,
    Reading,
    Section,
    Tone,
    View,
    section,
    stamp,
)
from ray_operator.model.kinds import Kind
from ray_operator.model.links import link_beside
from ray_operator.model.logs.root_cause import without_shutdown
from ray_operator.model.pods.records import Record
from ray_operator.model.spec.field_names import APPLICATION_FIELDS
from ray_operator.model.status import conditions
from ray_operator.model.status.fields import (
    DELETED,
    Archived,
    Attempt,
    Failure,
    Reconciliation,
    State,
    Status,
)
from ray_operator.model.status.learnt_memory import as_manifest_lines
from ray_operator.model.status.migration import FAILED_STATES
from ray_operator.model.wire import WireObject
from ray_operator.run.describe.advice import Advice, advice_on, refused_field
from ray_operator.run.describe.evidence import PodEvidence, read_place, read_pod
from ray_operator.run.describe.problems import fate_of_edit
from ray_operator.run.describe.sections import (
    applied_policies,
    executor_ends,
    is_behind,
    obstacles,
    option_warnings,
    rollback_state,
    stuck_thread,
    termination,
)
from ray_operator.run.describe.use import use_sections
from ray_operator.run.sizing.findings import Finding

_SHOWN_LINES = 10
_TONES = {
    Tone.FAILED: FAILED_STATES,
    Tone.WAITING: (State.NEW, State.SUBMITTED, State.PENDING_RERUN, State.INVALIDATING, State.RESUMING),
    Tone.RUNNING: (State.RUNNING, State.UNKNOWN, State.SUCCEEDING),
    Tone.SUSPENDED: (State.SUSPENDING, State.SUSPENDED),
    Tone.COMPLETED: (State.COMPLETED,),
}


class Explanation(Description, frozen=True, kw_only=True):
    """The description of an application, with its evidence as fields too."""

    state: State
    driver: str
    attempts: tuple[Attempt, ...]
    # The latest failed attempt, unless one has succeeded since. `cause` and `reason` are of this one.
    failed_attempt: int | None
    # The end of the latest failed driver's log, its attempt, and the frames around its exception.
    log_tail: str = msgspec.field(name="log_tail")
    log_attempt: int | None
    stack_trace: str
    archives: tuple[Archived, ...]
    # The last pass that somebody asked for, which names the actor.
    last_reconcile: Reconciliation | None
    # The run's link, or else where its Spark UI is while the driver runs.
    ui: tuple[str, ...]
    history_url: str = msgspec.field(name="historyURL")
    # What policies gave its run.
    policies: tuple[str, ...]
    # How its executors ended, and the lines for the memory that it has learnt to need.
    executors: tuple[str, ...]
    memory: tuple[str, ...]
    # What measuring its last attempt has shown to be wrong.
    findings: tuple[Finding, ...]
    # The other controller that spec.managedBy names.
    manager: str
    # Whether it is gone, so that all of this is from its job's profile.
    deleted: bool = False

    def failure(self) -> Iterator[Section]:
        has_failed = self.failed_attempt is not None and self.state in FAILED_STATES
        if has_failed and self.cause != self.why:
            yield section("Cause", self.cause)
        is_cut_short = self.deleted and self.state is State.UNKNOWN
        yield section("State", f"{DELETED if is_cut_short else self.state.name}: {self.why}")
        if has_failed:
            yield section("Reason", f"{self.reason}, in attempt {self.failed_attempt}")
        elif self.failed_attempt:
            yield section("Last failed", f"attempt {self.failed_attempt}, {self.reason}: {self.cause}")


def describe(wire: WireObject, now: float) -> Reading[Explanation]:
    application = application_from(wire)
    key, status = application.key, application.status
    pod, queue = PodEvidence("none from this operator"), tuple[str, ...]()
    if not application.manager:
        pod = yield from read_pod(key.namespace, status.driver_info.pod_name, status.run)
        queue = yield from read_place(Kind.APPLICATION, key, status.queue)
    profile = yield from read_profile(application)
    findings = findings_in(application, profile)
    meaning, upcoming = meaning_and_next(application)
    why = status.application_state.error_message or meaning
    problem = None if application.manager else problem_of(status, application.created_at, now)
    failed, failure = headline_of(status), status.last_failure or Failure(run_number=0)
    advice = _advice(status, failed, problem)
    by_exception = failed and status.state in FAILED_STATES and failed.text != why
    stack_trace = failure.stack_trace if failed and failed.text == failure.exception else ""
    executors, memory = executor_ends(status, APPLICATION_FIELDS), _memory(status)
    ui, policies = _ui(application), applied_policies(status)
    archives = (f"run {e.run_number}: {e.log or e.problem or e.resource}" for e in status.archives)
    return Explanation(
        title="Application",
        namespace=key.namespace,
        name=key.name,
        state=status.state,
        why=why,
        headline=failed.text if failed and by_exception else _out_of_memory(status, problem),
        problem=problem,
        cause=failed.text if failed else "",
        reason=failed.reason if failed else "",
        advice=advice.text,
        field=advice.field or refused_field(problem),
        held_edit=fate_of_edit(status),
        facts=(
            section("Driver", pod.words),
            section("Executors", *executors),
            section("Memory", *memory[:1], block="\n".join(memory[1:])),
            *use_sections(next(reversed(status.attempt_history), None), findings),
            runs_before_sizing(application, profile),
            section("Spark UI", *ui),
            section("History", status.history_url),
            section("Policies", *policies),
            rollback_state(application),
        ),
        blocked_by=tuple(_blockers(application, pod.record)),
        queue=queue,
        next=(upcoming, *timers_of(application, pod, now)),
        evidence=(
            section("Actor", "" if application.manager else _actor(status.reconcile)),
            section("Attempts", *[*map(_attempt, status.attempt_history)] or ["none"]),
            stuck_thread(status),
            termination(failure),
            _failed_log(failure, stack_trace),
            section("Archive", *archives),
        ),
        warnings=(*option_warnings(application), *pod.warnings),
        commands=(_command(application),),
        driver=pod.words,
        attempts=status.attempt_history,
        failed_attempt=failed.attempt if failed else None,
        log_tail=failure.log_tail,
        log_attempt=failure.run_number or None,
        stack_trace=stack_trace,
        archives=status.archives,
        last_reconcile=status.reconcile,
        ui=ui,
        history_url=status.history_url,
        policies=policies,
        executors=executors,
        memory=memory,
        findings=findings,
        manager=application.manager,
    )


def is_unseen(application: Application) -> bool:
    return application.status.state is State.NEW or is_behind(application)


def _advice(status: Status, failed: Headline | None, problem: Problem | None) -> Advice:
    """On what is wrong now, or else on a failure that no edit or rerun has answered since."""
    if failed and (status.state in FAILED_STATES or (problem and problem.reason == failed.reason)):
        return failed.advice
    present = advice_on(APPLICATION_FIELDS, problem.reason if problem else "")
    stands = status.consecutive_failures or status.holds(conditions.ROLLED_BACK)
    return failed.advice if failed and stands and not present.text else present


def _out_of_memory(status: Status, problem: Problem | None) -> str:
    """The reason's own phrase does not say who ran out."""
    failed = status.last_failed
    if not (problem and failed and failed.shortage and problem.reason == failed.cause):
        return ""
    return f"{'The driver' if failed.shortage.role == 'driver' else 'Executors'} ran out of memory"


def _command(application: Application) -> Command:
    has_ended = application.status.state.final or application.status.holds(conditions.AWAITS_RERUN)
    verb = "resume" if application.control.suspend else "rerun" if has_ended else "suspend"
    return Command(verb.capitalize(), (verb, application.key.name))


def _failed_log(failure: Failure, stack_trace: str) -> Section:
    shown = stack_trace or without_shutdown(failure.log_tail).strip("\n") or failure.log_tail
    caption = f"of attempt {failure.run_number}, at its {'exception' if stack_trace else 'end'}:"
    return section("Failed log", shown and caption, block="\n".join(shown.splitlines()[-_SHOWN_LINES:]))


def _ui(application: Application) -> tuple[str, ...]:
    status = application.status
    info, address = status.driver_info, ui_address(status)
    if status.ui_url:
        earlier = (each for each in status.attempt_history[:-1] if each.history_server)
        return address, *(f"attempt {e.number}: {link_beside(address, e.submission_id)}" for e in earlier)
    if not address and status.run and (server := status.run.history_server):
        return (f"in the history server {server}, to which `ray-operator ui` leads",)
    if not address or info.web_ui_ingress_address:
        return (address,) if address else ()
    service = f"-n {application.key.namespace} service/{info.web_ui_service_name}"
    return f"{address} inside the cluster", f"kubectl port-forward {service} 4040:{info.web_ui_port}"


def _memory(status: Status) -> tuple[str, ...]:
    if not (status.recovery and status.recovery.memory):
        return ()
    learnt = as_manifest_lines(status.recovery.memory)
    if sizes_that_failed(status):
        return "it ran out again, even with these sizes:", *learnt
    return "it ran out, and now gets more. To keep that, put this in the manifest:", *learnt


def _blockers(application: Application, driver: Record | None) -> list[str]:
    if application.status_problem:
        return [f"the operator leaves it alone, as its status is unreadable: {application.status_problem}"]
    found = obstacles(application, driver)
    if news := _unanswered(application, driver):
        found.append(f"no operator has answered {news}; if this lasts, check that one serves this namespace")
    return found


def _unanswered(application: Application, driver: Record | None) -> str:
    state = application.status.state
    if application.manager:
        return ""
    if state is State.NEW:
        return "its creation"
    if is_behind(application):
        return "the rerun annotation" if application.rerun_pending else "the last change of the spec"
    if driver and driver.ending and state in (State.SUBMITTED, State.RUNNING, State.UNKNOWN):
        return "the driver's end"
    return "the reconcile annotation" if application.reconcile_pending else ""


def _actor(last: Reconciliation | None) -> str:
    return f"{last.placement} in shard {last.shard}, as of {stamp(last.time)}" if last else ""


def _attempt(attempt: Attempt) -> str:
    end = f" to {stamp(attempt.end_time)}" if attempt.end_time else ""
    outcome = ": ".join(filter(None, (attempt.outcome or "under way", attempt.message)))
    outcome += f" ({attempt.remedy})" if attempt.remedy else ""
    return f"{attempt.number}  {attempt.submission_id}  {stamp(attempt.start_time)}{end}  {outcome}"


VIEW = View(
    kind=Kind.APPLICATION,
    name="application",
    aliases=("sparkapp",),
    noun="application",
    verbs=("submit", "wait", "logs", "suspend", "resume", "rerun", "reconcile"),
    states={state.name: tone for tone, states in _TONES.items() for state in states},
    columns=("Attempts", "Executors"),
    summarize=summarize,
    describe=describe,
    workload=application_from,
)
