"""The scratch pad of one decision about a server."""

from typing import Any

from msgspec.structs import replace

from ray_operator.controllers.connect.observed import ObservedServer, Refused
from ray_operator.core.backoff import Backoff
from ray_operator.core.creation import default_options
from ray_operator.core.effects import Effect
from ray_operator.core.observed import QUIET_FAILURES
from ray_operator.core.plan import LONGEST_MESSAGE, Step
from ray_operator.core.refusals import Severity
from ray_operator.core.teardown import Rules
from ray_operator.core.tickets import caps_among, digest, pause_to_create
from ray_operator.model.conditions import with_condition
from ray_operator.model.connect import Connect, server_name
from ray_operator.model.kinds import Internal, Kind
from ray_operator.model.records import ObjectName, Record

_BACKOFF = Backoff(0.5, 60.0)


class ServerStep(Step):
    def __init__(self, resource: Connect, observed: ObservedServer, now: float) -> None:
        super().__init__(now)
        self.resource = resource
        self.observed = observed
        self.objects = observed.objects
        self.status = resource.status
        self.policies = observed.spark_policies
        self.options = default_options(self.policies) | resource.options
        self.policy, self.option_problems = observed.policy.overridden(self.options)
        queueing = Internal.QUEUE not in self.policy.disabled
        self.caps = caps_among(observed.rules.values(), self.policies) if queueing else {}
        given = (resource.generation, resource.labels, resource.options)
        self.basis = digest((given, [each.digest for each in self.policies], self.caps))
        self.prepared = (
            observed.prepared if observed.prepared and observed.prepared.basis == self.basis else None
        )
        self.rules = Rules(force_after=self.policy.force_delete_after)

    @property
    def pod_name(self) -> ObjectName:
        return Kind.POD, server_name(self.resource.key.name)

    @property
    def server(self) -> Record | None:
        """The pod, if status records it. A name is no proof of that."""
        pod, run = self.objects.get(self.pod_name), self.status.run
        return pod if pod and run and pod.uid == run.driver_uid else None

    def update(self, **fields: Any) -> None:
        self.status = replace(self.status, **fields)

    def set_condition(self, condition_type: str, value: str, reason: str, message: str = "") -> None:
        stored, message = self.status.conditions, message[:LONGEST_MESSAGE]
        self.update(conditions=with_condition(stored, condition_type, value, reason, message, self.timestamp))

    def clear_condition(self, condition_type: str, reason: str) -> None:
        if (old := self.status.condition(condition_type)) and old.status != "False":
            self.set_condition(condition_type, "False", reason)

    def refusal(self, doing: str) -> Refused | None:
        last = self.observed.refusals.get(doing)
        return last if last and last.basis == self.basis else None

    def attempt(self, doing: str, effect: Effect[None]) -> None:
        """Runs the effect, unless its last refusal says to wait."""
        if last := self.refusal(doing):
            if last.severity is not Severity.PASSING or last.times > QUIET_FAILURES:
                stays = "; the running server stays as it is" if self.status.run and doing != "start" else ""
                self.wait_for(last.reason, last.message + stays)
            pause = pause_to_create(self.status.queue, self.now, _BACKOFF.doubled(last.times))
            if last.severity is Severity.INVALID or not self.due(last.at + pause, f"try again to {doing}"):
                return
        self.do(self.observed.noting_refusal(doing, self.basis, effect))
