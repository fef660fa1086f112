"""Attempts outside the restart policy: with more memory after running out, and after a disruption.

Both are opt-in. Each is granted in a status write while the run is FAILING, so no crash counts one twice.
"""

from msgspec.structs import replace

from ray_operator.engine.effects import Effect
from ray_operator.kinds.application.api import Application
from ray_operator.kinds.application.growth import Growth, grow
from ray_operator.kinds.application.observed import ObservedApplication
from ray_operator.kinds.application.step import ApplicationStep
from ray_operator.model.errors import ApiError, InvalidApplicationError
from ray_operator.model.quota import Quota
from ray_operator.model.reasons import DISRUPTIONS
from ray_operator.model.status.fields import MORE_MEMORY, REPEATED, Attempt, Recovery, Shortage, State, Status
from ray_operator.run.admit.queue import caps_on
from ray_operator.run.create.refusals import RefusedError, Severity
from ray_operator.run.facts import Note
from ray_operator.run.inputs import bare_inputs_of
from ray_operator.run.settings import RunSettings
from ray_operator.run.verdict.out_of_memory import PYTHON_LIMIT_FIELD


class GrowthFound(Note, frozen=True):
    run_number: int
    growth: Growth


def extra_attempts(status: Status) -> int:
    return status.recovery.oom_retries + status.recovery.disruption_retries if status.recovery else 0


def is_recovering(status: Status) -> bool:
    attempt = _failed_attempt(status)
    return bool(attempt and attempt.recovery)


def consider_recovery(step: ApplicationStep) -> bool:
    """Whether it is settled if the failed run gets such an attempt. If not, the evidence is fetched first."""
    attempt, settings, so_far = (
        _failed_attempt(step.status),
        step.settings,
        step.status.recovery or Recovery(),
    )
    if attempt is None or attempt.remedy:
        return True
    if attempt.cause in DISRUPTIONS:
        if (used := so_far.disruption_retries + 1) <= settings.disruption_retries:
            words = f"the driver was disrupted; retry {used} of {settings.disruption_retries}"
            _grant(step, REPEATED, words, replace(so_far, disruption_retries=used))
        return True
    if not attempt.shortage or (used := so_far.oom_retries + 1) > settings.oom_retries:
        return True
    found = step.observed.last(GrowthFound)
    if attempt.shortage.field == PYTHON_LIMIT_FIELD:
        growth = Growth(None, "a larger pod would not lift that limit, so there is no retry with more memory")
    elif found and found.run_number == attempt.number:
        growth = found.growth
    else:
        if broken := next((each for each in step.observed.spark_policies if each.problem), None):
            # Its limits cannot be read, and a typo there must not cost the retry.
            step.wait_for("PolicyInvalid", f"{broken} is invalid: {broken.problem}")
            return False
        step.do(_examine(step.observed, step.resource, attempt.shortage, settings))
        return False
    if growth.memory:
        words = f"{growth.words}; retry {used} of {settings.oom_retries}"
        _grant(step, MORE_MEMORY, words, replace(so_far, oom_retries=used, memory=growth.memory))
    else:
        _note(step, "", growth.words)
        step.announce("SparkApplicationMemoryCapped", growth.words, warning=True)
        step.enter(State.FAILING, f"{step.status.application_state.error_message}; {growth.words}")
    return True


def reset_retries(step: ApplicationStep, keep_memory: bool = True) -> None:
    memory = step.status.recovery.memory if step.status.recovery and keep_memory else {}
    step.update(recovery=Recovery(memory=memory) if memory else None)


def _failed_attempt(status: Status) -> Attempt | None:
    last = status.attempt_history[-1] if status.attempt_history else None
    return last if last and status.state is State.FAILING and last.number == status.run_number else None


def _grant(step: ApplicationStep, kind: str, words: str, recovery: Recovery) -> None:
    _note(step, kind, words)
    step.update(recovery=recovery)
    reason = "SparkApplicationMemoryRaised" if kind == MORE_MEMORY else "SparkApplicationDisrupted"
    step.announce(reason, words, warning=True)


def _note(step: ApplicationStep, kind: str, words: str) -> None:
    *earlier, last = step.status.attempt_history
    step.update(attempt_history=(*earlier, replace(last, recovery=kind, remedy=words)))


def _examine(
    observed: ObservedApplication, application: Application, shortage: Shortage, settings: RunSettings
) -> Effect[GrowthFound]:
    status = application.status
    identity = application.recorded_identity
    policies, caps = observed.spark_policies, caps_on(observed, application)
    quotas = [each for each in observed.rules.values() if isinstance(each, Quota)]
    try:
        plain = yield from bare_inputs_of(observed, application, identity, policies)
        learnt, most = application.learnt_memory, settings.oom_max_memory
        growth = yield from grow(
            plain, policies, learnt, shortage, most, caps, quotas, settings.min_executors
        )
    except RefusedError as error:
        if error.severity is Severity.PASSING:
            raise ApiError(503, error.message) from None
        growth = Growth(None, f"its memory cannot be raised: {error.message}")
    except InvalidApplicationError as error:
        growth = Growth(None, f"its memory cannot be raised: {error}")
    return GrowthFound(status.run_number, growth)
