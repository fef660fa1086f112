"""The scratch pad of one decision: it collects a status, effects and a wake-up."""

from typing import Any, NamedTuple

from msgspec.structs import replace

from ray_operator.controllers.application.inputs import control_under, options_of
from ray_operator.controllers.application.observed import ObservedApplication
from ray_operator.controllers.application.states import TRANSITIONS
from ray_operator.core.plan import LONGEST_MESSAGE, Step
from ray_operator.core.refusals import Refusal
from ray_operator.model import conditions, connect, labels
from ray_operator.model.application import Application
from ray_operator.model.conditions import with_condition
from ray_operator.model.earlier_verdicts import with_verdicts
from ray_operator.model.kinds import Kind
from ray_operator.model.reasons import Reason
from ray_operator.model.records import ObjectName, Origin, Record
from ray_operator.model.status import ApplicationState, Condition, DriverInfo, Shortage, State


class Verdict(NamedTuple):
    reason: Reason
    shortage: Shortage | None = None
    never_started: bool = False


class ApplicationStep(Step):
    def __init__(self, application: Application, observed: ObservedApplication, now: float) -> None:
        super().__init__(now)
        self.application = application
        self.observed = observed
        self.objects = observed.objects
        self.status = with_verdicts(application.status)
        self.control = control_under(application)
        self.policy, self.option_problems = observed.policy.overridden(options_of(observed, application))
        self.option_problems += [
            f"metadata.annotations[{labels.OURS}{name}]: applies only to a SparkConnect"
            for name in (connect.TOKEN, connect.IDLE_TIMEOUT, connect.CONNECT_FROM)
            if name in application.options
        ]
        # If this step finds that the attempt has failed.
        self.verdict: Verdict | None = None

    @property
    def driver_name(self) -> ObjectName:
        return Kind.POD, self.status.driver_info.pod_name

    @property
    def stored_wait(self) -> Condition | None:
        waiting = self.application.status.condition(conditions.WAITING)
        return waiting if waiting and waiting.status == "True" else None

    def refusal(self, run_number: int) -> Refusal | None:
        last = self.observed.submission.refusal
        current = last and (last.run_number, last.spec_hash) == (run_number, self.application.spec_hash)
        return last if current else None

    def recorded(self, pod: Record | None) -> Record | None:
        """The pod, if it is the driver that status records. A name is no proof of that."""
        if pod is None or pod.origin is Origin.RESTORED:
            return None
        if self.status.run:
            return pod if pod.uid == self.status.run.driver_uid else None
        return pod if pod.submission_id and pod.submission_id == self.status.submission_id else None

    def driver(self) -> Record | None:
        return self.recorded(self.objects.get(self.driver_name))

    def update(self, **fields: Any) -> None:
        self.status = replace(self.status, **fields)

    def enter(self, state: State, error: str = "", **fields: Any) -> None:
        if state is not self.status.state and state not in TRANSITIONS[self.status.state]:
            raise AssertionError(f"no transition from {self.status.state!r} to {state!r}")
        stored = ApplicationState(state=state, error_message=error[:LONGEST_MESSAGE])
        self.update(application_state=stored, **fields)

    def forget_run(self) -> None:
        self.update(
            spark_application_id="",
            history_url="",
            driver_info=DriverInfo(),
            executor_state={},
            executor_counts=None,
            executor_health=None,
            executor_ends={},
            executor_failures=(),
            termination_time=None,
            run=None,
        )

    def set_condition(self, condition_type: str, holds: bool, reason: str, message: str = "") -> None:
        old = self.status.condition(condition_type)
        if not holds and (old is None or old.status == "False"):
            return
        changed = with_condition(
            self.status.conditions, condition_type, str(holds), reason, message, self.timestamp
        )
        if changed != self.status.conditions:
            self.update(conditions=changed)

    def set_cleaned_up(self, done: bool) -> None:
        self.set_condition(conditions.CLEANED_UP, done, "NothingLeft" if done else "ObjectsExist")
