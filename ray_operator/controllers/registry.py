"""The kinds that the operator serves. Its watches, roles and CRDs all follow from this list."""

from ray_operator.controllers.application import controller as application
from ray_operator.controllers.application.policy import Policy
from ray_operator.controllers.schedule import controller as schedule
from ray_operator.core.controller import Controller
from ray_operator.model.kinds import Manifest


def declared(policy: Policy) -> list[Controller]:
    return [application.controller(policy), schedule.controller(policy.local_zone)]


def custom_resource_definitions() -> list[Manifest]:
    return [each.definition() for each in declared(Policy()) if each.definition]
