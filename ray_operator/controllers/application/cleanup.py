"""Teardown by an application's rules, and the sweep after one that is deleted."""

from ray_operator.controllers.application.evidence import is_archived
from ray_operator.controllers.application.observed import ObservedApplication
from ray_operator.controllers.application.step import ApplicationStep
from ray_operator.core import teardown
from ray_operator.core.plan import Step
from ray_operator.model.records import Record, Role


def rules_of(step: ApplicationStep) -> teardown.Rules:
    return teardown.Rules(
        step.control.retry_interval,
        step.policy.force_delete_after,
        lambda driver: is_archived(step, driver.run_number, driver),
    )


def tear_down(step: ApplicationStep, records: list[Record]) -> bool:
    return teardown.tear_down(step, step.observed, records, rules_of(step))


def sweep(step: Step, observed: ObservedApplication, rules: teardown.Rules) -> bool:
    """Whether nothing remains that we should delete."""
    if observed.orphan_delete_seen:
        return True
    orphaned_runs = {driver.submission_id for driver in observed.objects.drivers() if not driver.owner}
    if orphaned_runs:
        # Inherited services name no run.
        orphaned_runs.add("")
    records = [
        record
        for record in observed.objects
        if record.submission_id not in orphaned_runs and (record.owner or record.role is not Role.FRONT)
    ]
    return teardown.tear_down(step, observed, records, rules)
