"""The objects that status records. Claims, budgets and pod groups are in no watch, so are read by name."""

from ray_operator.model.kinds import POD_GROUPS, UNWATCHED_KINDS, Kind
from ray_operator.model.pods.records import ObjectName
from ray_operator.model.run import LABEL_SCHEMES
from ray_operator.model.status import conditions
from ray_operator.model.status.fields import RunStatus
from ray_operator.model.workload import Workload
from ray_operator.spark.manifests import BuildOptions
from ray_operator.spark.pods.gang_scheduling import group_name

_KINDS = frozenset(Kind) - {*LABEL_SCHEMES, Kind.POD}


def recorded_names(status: RunStatus) -> set[ObjectName]:
    entries = (entry.partition("/") for entry in (status.run.objects if status.run else ()))
    return {(Kind(kind), name) for kind, _, name in entries if kind in _KINDS and name}


def commit_point(status: RunStatus) -> ObjectName | None:
    """The ConfigMap that lets the driver start. It is recorded, and created, last."""
    kind, _, name = (status.run.objects[-1] if status.run and status.run.objects else "").partition("/")
    return (Kind.CONFIG_MAP, name) if kind == Kind.CONFIG_MAP and name else None


def recorded_unwatched(status: RunStatus, settings: BuildOptions) -> set[ObjectName]:
    readable = set(settings.readable_kinds).intersection(UNWATCHED_KINDS)
    return {name for name in recorded_names(status) if name[0] in readable}


def possibly_left(resource: Workload, driver_name: str, settings: BuildOptions) -> set[ObjectName]:
    """What a new actor reads. A pod group comes before the driver, and so before any record."""
    if resource.status.holds(conditions.CLEANED_UP):
        return set()
    unrecorded = {
        group_name(kind, resource.key.name) for kind in settings.optional_kinds if kind in POD_GROUPS
    }
    status = resource.status
    if Kind.DISRUPTION_BUDGET in settings.optional_kinds and driver_name and not status.run:
        # An inherited run has no record, and Kubeflow names its budget after the driver.
        unrecorded.add((Kind.DISRUPTION_BUDGET, driver_name))
    return unrecorded | recorded_unwatched(resource.status, settings)
