"""Teardown by an application's rules."""

from ray_operator.controllers.application.evidence import is_archived
from ray_operator.controllers.application.step import ApplicationStep
from ray_operator.core import teardown
from ray_operator.model.records import Record


def rules_of(step: ApplicationStep) -> teardown.Rules:
    return teardown.Rules(
        step.control.retry_interval,
        step.policy.force_delete_after,
        lambda driver: is_archived(step, driver.run_number, driver),
    )


def tear_down(step: ApplicationStep, records: list[Record]) -> bool:
    return teardown.tear_down(step, step.observed, records, rules_of(step))
