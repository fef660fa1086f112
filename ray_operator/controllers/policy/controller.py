"""The declaration of SparkPolicy."""

from functools import partial

from ray_operator.core.controller import Controller
from ray_operator.core.messages import Event
from ray_operator.core.observed import Observed
from ray_operator.core.plan import LONGEST_MESSAGE, Plan
from ray_operator.model.crd import policy_definition
from ray_operator.model.kinds import Kind
from ray_operator.model.policy import CheckOptions, PolicyStatus, SparkPolicy, policy_from


def controller(check_options: CheckOptions) -> Controller:
    parse = partial(policy_from, check_options)
    return Controller(Kind.POLICY, parse, decide, definition=policy_definition, optional="SparkPolicy")


def decide(observed: Observed[SparkPolicy], now: float) -> Plan:
    if (policy := observed.resource) is None:
        return Plan(finished=True)
    message = policy.problem and f"{policy.problem[:LONGEST_MESSAGE]}; no run that it selects will start"
    status = PolicyStatus("Invalid" if message else "Valid", message, policy.generation)
    if status == policy.status:
        return Plan()
    return Plan(status, (Event("PolicyInvalid", message, warning=True),) if message else ())
