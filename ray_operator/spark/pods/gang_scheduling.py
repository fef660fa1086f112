"""Gang scheduling: Volcano, YuniKorn, and kube-scheduler with the coscheduling plugin."""

from collections import defaultdict
from decimal import Decimal

import msgspec

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.pods.records import ObjectName
from ray_operator.model.quantities import is_quantity, quantity_text
from ray_operator.model.spec.application import BatchSchedulerOptions
from ray_operator.model.spec.parse import field_path
from ray_operator.spark import metadata
from ray_operator.spark.conf.from_spec import DYNAMIC, is_dynamic
from ray_operator.spark.conf.properties import K8S
from ray_operator.spark.manifests import BuildOptions
from ray_operator.spark.names import derived_name, is_dns_subdomain
from ray_operator.spark.pods.executor import sample_executor
from ray_operator.spark.pods.pod import merge
from ray_operator.spark.pods.requests import pod_requests
from ray_operator.spark.submission import ROLES, Submission

_VOLCANO, _YUNIKORN = "volcano", "yunikorn"
VOLCANO_ANNOTATION = "annotation.scheduling.k8s.io/group-name"
_COSCHEDULING_LABEL = "label.scheduling.x-k8s.io/pod-group"
_NO_OPTIONS = BatchSchedulerOptions()


def group_name(kind: Kind, application: str) -> ObjectName:
    """The same for every run, so that a group can be found even if a crash kept it out of status."""
    return kind, derived_name(f"spark-{application}" if kind is Kind.VOLCANO_GROUP else application, "pg")


def join_gang(run: Submission, settings: BuildOptions) -> Manifest | None:
    """Sets the scheduler's properties for both roles, and returns the PodGroup if one is needed."""
    scheduler = _scheduler(run, settings)
    if not scheduler:
        return None
    if not is_dns_subdomain(scheduler):
        raise InvalidApplicationError("spec.batchScheduler", "should be the name of a scheduler")
    _set_for_both_roles(run, "scheduler.name", scheduler)
    if not settings.enable_batch_scheduler:
        run.warn("spec.batchScheduler", "only names the pods' scheduler: enable_batch_scheduler is off")
        return None
    if scheduler == _VOLCANO:
        return _volcano(run)
    if scheduler == _YUNIKORN:
        _yunikorn(run)
        return None
    if scheduler not in settings.kube_scheduler_names:
        known = ", ".join((_VOLCANO, _YUNIKORN, *settings.kube_scheduler_names))
        raise InvalidApplicationError("spec.batchScheduler", f"should be one of {known}")
    group = _group(run, Kind.COSCHEDULING_GROUP, {})
    _set_for_both_roles(run, _COSCHEDULING_LABEL, group["metadata"]["name"])
    return group


def place_driver(driver: Manifest, group: Manifest | None, run: Submission, settings: BuildOptions) -> None:
    """Sets the driver's scheduler and sizes the gang. Runs last, since it needs the finished pods."""
    if not (scheduler := _scheduler(run, settings)):
        return
    driver["spec"]["schedulerName"] = scheduler
    members = (("driver", driver, 1), ("executor", sample_executor(run), _initial_executors(run)))
    if group and not group["spec"]["minResources"]:
        group["spec"]["minResources"] = _requests(*((pod, count) for _, pod, count in members if count))
    if scheduler == _YUNIKORN and settings.enable_batch_scheduler:
        groups = [_task_group(role, pod, count) for role, pod, count in members if count]
        described = msgspec.json.encode(groups).decode()
        merge(driver["metadata"], "annotations", {"yunikorn.apache.org/task-groups": described})


def _scheduler(run: Submission, settings: BuildOptions) -> str:
    default = settings.default_batch_scheduler if settings.enable_batch_scheduler else ""
    return run.spec.batch_scheduler or default


def _set_for_both_roles(run: Submission, key: str, value: str) -> None:
    for role in ROLES:
        run.conf.set(f"{K8S}{role}.{key}", value, "batchScheduler")


def _volcano(run: Submission) -> Manifest | None:
    if f"{K8S}driver.{VOLCANO_ANNOTATION}" in run.conf:
        # The user has named a pod group of their own.
        return None
    options = run.spec.batch_scheduler_options or _NO_OPTIONS
    for name, quantity in options.resources.items():
        if not is_quantity(quantity):
            raise InvalidApplicationError(
                field_path("batchSchedulerOptions", "resources", name), "should be a Kubernetes quantity"
            )
    group = _group(run, Kind.VOLCANO_GROUP, options.resources)
    given = {"queue": options.queue, "priorityClassName": options.priority_class_name}
    group["spec"] |= {key: value for key, value in given.items() if value}
    _set_for_both_roles(run, VOLCANO_ANNOTATION, group["metadata"]["name"])
    return group


def _group(run: Submission, kind: Kind, resources: dict[str, str]) -> Manifest:
    group = metadata.run_object(*group_name(kind, run.identity.name), run.identity)
    group["metadata"]["ownerReferences"] = [run.identity.owner_reference()]
    # The driver creates the executors, so it must be scheduled alone. minResources keeps room for them.
    return group | {"spec": {"minMember": 1, "minResources": resources}}


def _requests(*members: tuple[Manifest, int]) -> dict[str, str]:
    totals: defaultdict[str, Decimal] = defaultdict(Decimal)
    for pod, count in members:
        for name, amount in pod_requests(pod).items():
            totals[name] += count * amount
    return {name: quantity_text(total) for name, total in totals.items()}


def _initial_executors(run: Submission) -> int:
    keys = ["spark.executor.instances"]
    if is_dynamic(run.conf):
        keys += [f"{DYNAMIC}initialExecutors", f"{DYNAMIC}minExecutors"]
    return max(run.conf.integer(key, 0, 0) for key in keys)


def _yunikorn(run: Submission) -> None:
    if queue := (run.spec.batch_scheduler_options or _NO_OPTIONS).queue:
        if not metadata.is_label_value(queue):
            raise InvalidApplicationError("spec.batchSchedulerOptions.queue", "should suit a label's value")
        _set_for_both_roles(run, "label.queue", queue)
    for role in ROLES:
        # YuniKorn refuses a pod that names a group which its driver did not declare.
        if role == "driver" or _initial_executors(run):
            key = f"{K8S}{role}.annotation.yunikorn.apache.org/task-group-name"
            run.conf.set(key, f"spark-{role}", "batchScheduler")


def _task_group(role: str, pod: Manifest, count: int) -> Manifest:
    spec = pod["spec"]
    # Placeholder pods get these labels. With the run's own, they would pass for a driver or an executor.
    labels = {key: value for key, value in pod["metadata"]["labels"].items() if not metadata.is_reserved(key)}
    placement = {key: spec.get(key) for key in ("nodeSelector", "tolerations", "affinity")} | {
        "labels": labels
    }
    return {
        "name": f"spark-{role}",
        "minMember": count,
        "minResource": _requests((pod, 1)),
        **{key: value for key, value in placement.items() if value},
    }
