"""The kinds that the operator serves. Its watches, roles and CRDs all follow from this list."""

from ray_operator.controllers.application import controller as application
from ray_operator.controllers.connect import controller as connect
from ray_operator.controllers.policy import controller as spark_policy
from ray_operator.controllers.queue import controller as queue
from ray_operator.controllers.schedule import controller as schedule
from ray_operator.core.controller import Controller
from ray_operator.core.policy import Policy, check_options
from ray_operator.model.kinds import Kind, Manifest


def declared(policy: Policy) -> list[Controller]:
    check_policies = None if Kind.POLICY in policy.disabled else check_options
    queued = tuple(each for each in (Kind.APPLICATION, Kind.CONNECT) if each not in policy.disabled)
    controllers = [
        application.controller(policy),
        schedule.controller(policy),
        spark_policy.controller(check_options, policy.recheck_interval),
        queue.controller(policy, check_policies, queued),
        connect.controller(policy),
    ]
    return [each for each in controllers if each.kind not in policy.disabled]


def custom_resource_definitions() -> list[Manifest]:
    return [each.definition() for each in declared(Policy()) if each.definition]
