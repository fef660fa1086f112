"""The declaration of SparkPolicy."""

from functools import partial

from ray_operator.engine.controller import Controller
from ray_operator.engine.effects import Effect
from ray_operator.engine.messages import Event
from ray_operator.engine.observed import Observed, Rechecked
from ray_operator.engine.plan import LONGEST_MESSAGE, Plan
from ray_operator.model.kinds import Kind
from ray_operator.model.policy import PolicyStatus, SparkPolicy, policy_from
from ray_operator.run.settings import RunSettings, check_options


def controller(policy: RunSettings) -> Controller:
    return Controller(
        Kind.POLICY,
        partial(policy_from, check_options),
        partial(decide, recheck=policy.recheck_interval),
    )


def decide(observed: Observed[SparkPolicy], now: float, recheck: float) -> Plan:
    if (policy := observed.resource) is None:
        return Plan(finished=True)
    message = policy.problem and f"{policy.problem[:LONGEST_MESSAGE]}; no run that it selects will start"
    status = PolicyStatus("Invalid" if message else "Valid", message, policy.generation)
    if status == policy.status:
        if now < (due_at := observed.rechecked_at + recheck):
            return Plan(wake_at=due_at, wake_reason="read again")
        return Plan(effects=(_read_again(observed),))
    return Plan(status, (Event("PolicyInvalid", message, warning=True),) if message else ())


def _read_again(observed: Observed[SparkPolicy]) -> Effect[Rechecked]:
    """An edit whose event was lost then gets its status, and that write reaches every watch (G3)."""
    yield from observed.read()
    return Rechecked()
