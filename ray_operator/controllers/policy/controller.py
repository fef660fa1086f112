"""The declaration of SparkPolicy."""

from functools import partial
from typing import Any

from ray_operator.core.controller import Controller
from ray_operator.core.effects import Effect
from ray_operator.core.messages import Event
from ray_operator.core.observed import Observed
from ray_operator.core.plan import LONGEST_MESSAGE, Plan
from ray_operator.model.crd import policy_definition
from ray_operator.model.kinds import Kind
from ray_operator.model.policy import CheckOptions, PolicyStatus, SparkPolicy, policy_from


class ObservedPolicy(Observed[SparkPolicy]):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.rechecked_at = self.now

    def read_again(self) -> Effect[None]:
        """An edit whose event was lost then gets its status, and that write reaches every watch (G3)."""
        yield from self.read()
        self.rechecked_at = self.now


def controller(check_options: CheckOptions, recheck: float) -> Controller:
    return Controller(
        Kind.POLICY,
        partial(policy_from, check_options),
        partial(decide, recheck=recheck),
        ObservedPolicy,
        definition=policy_definition,
        optional="SparkPolicy",
    )


def decide(observed: ObservedPolicy, now: float, recheck: float) -> Plan:
    if (policy := observed.resource) is None:
        return Plan(finished=True)
    message = policy.problem and f"{policy.problem[:LONGEST_MESSAGE]}; no run that it selects will start"
    status = PolicyStatus("Invalid" if message else "Valid", message, policy.generation)
    if status == policy.status:
        if now < (due_at := observed.rechecked_at + recheck):
            return Plan(wake_at=due_at, wake_reason="read again")
        return Plan(effects=(observed.read_again(),))
    return Plan(status, (Event("PolicyInvalid", message, warning=True),) if message else ())
