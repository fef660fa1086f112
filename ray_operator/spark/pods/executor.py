"""The executor template. The driver applies the properties to it for each executor that it creates."""

from decimal import Decimal

from ray_operator.model import labels
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.quantities import quantity_text, quantity_value
from ray_operator.model.spec.parse import field_path
from ray_operator.spark import versions
from ray_operator.spark.conf.from_spec import ENV_PREFIXES
from ray_operator.spark.conf.properties import K8S
from ray_operator.spark.pods import env as variables
from ray_operator.spark.pods import from_conf, role_fields
from ray_operator.spark.pods.pod import Pod, extend, is_native
from ray_operator.spark.submission import Submission

MEMORY_LIMIT_KEY = f"{K8S}executor.annotation.{labels.MEMORY_LIMIT_ANNOTATION}"

_ALLOCATORS = {"statefulset": Kind.STATEFUL_SET, "deployment": Kind.DEPLOYMENT}
_LEAST_CPU = Decimal("0.001")


def executor_template(run: Submission) -> Manifest:
    _check(run)
    return _template(run).manifest


def sample_executor(run: Submission) -> Manifest:
    """Near enough to a real executor for the API server and its admission plugins to judge it alike."""
    pod = _template(run)
    from_conf.apply_basics(pod, run, "executor", executor_id="1")
    from_conf.apply_secrets_and_volumes(pod, run, "executor")
    from_conf.apply_local_dirs(pod, run, "executor")
    account = run.conf.get(f"{K8S}authenticate.executor.serviceAccountName") or run.conf.get(
        f"{K8S}authenticate.driver.serviceAccountName"
    )
    if account and not pod.spec.get("serviceAccount"):
        pod.spec["serviceAccountName"] = account
    return pod.manifest


def let_fields_win(run: Submission) -> None:
    """Properties are applied over the template, so one that contradicts a field is changed to match."""
    conf, fields = run.conf, run.spec.executor
    for key, value in fields.node_selector.items():
        if f"{K8S}node.selector.{key}" in conf or f"{K8S}executor.node.selector.{key}" in conf:
            conf.set(f"{K8S}executor.node.selector.{key}", value, "executor", "nodeSelector", key)
    if fields.scheduler_name and (f"{K8S}scheduler.name" in conf or f"{K8S}executor.scheduler.name" in conf):
        conf.set(f"{K8S}executor.scheduler.name", fields.scheduler_name, "executor", "schedulerName")
    variables.define_early(run, "executor")
    for variable in fields.env:
        name = variable["name"]
        conf.remove(ENV_PREFIXES["executor"] + name)
        conf.remove(f"{K8S}executor.secretKeyRef.{name}")
        if name in variables.REPLACEABLE["executor"] and "value" in variable:
            conf.set(ENV_PREFIXES["executor"] + name, variable["value"], "executor", "env")
    _follow_lifecycle(run)


def made_for_executors(run: Submission) -> list[Kind]:
    """The kinds of object that the driver will create for them, apart from pods and a ConfigMap."""
    allocator = _ALLOCATORS.get(run.conf.get(f"{K8S}allocation.pods.allocator").strip().lower())
    claims = run.conf.under(f"{K8S}executor.volumes.persistentVolumeClaim.")
    on_demand = any(key.endswith(".options.storageClass") for key in claims)
    return [kind for kind in (allocator, Kind.VOLUME_CLAIM if on_demand else None) if kind]


def follow_memory_limit(run: Submission, can_resize: bool) -> None:
    """Spark sets an executor's limit to its request. We resize the pod later, or else raise the request."""
    conf, origin = run.conf, ("executor", "memoryLimit")
    if not (limit := from_conf.memory_limit(run, "executor")):
        return
    wanted = int(quantity_value(limit)) >> 20
    if not (more := wanted - from_conf.memory_mebibytes(conf, "executor")):
        return
    if not can_resize:
        overhead = from_conf.overhead_mebibytes(conf, "executor") + more
        conf.set("spark.executor.memoryOverhead", f"{overhead}m", *origin)
        run.warn(
            field_path(*origin),
            f"executors also request {wanted}Mi: Spark keeps the two equal, and pods cannot be resized here",
        )
        return
    conf.set(MEMORY_LIMIT_KEY, f"{wanted}Mi", *origin)
    requests, limits = from_conf.resources(conf, "executor")
    if "cpu" in limits and quantity_value(limits["cpu"]) == quantity_value(requests["cpu"]) > _LEAST_CPU:
        less = quantity_text(quantity_value(requests["cpu"]) - _LEAST_CPU)
        conf.set(f"{K8S}executor.request.cores", less, *origin)
        run.warn(
            field_path(*origin), f"executors request {less} of CPU: a Guaranteed pod's limit cannot rise"
        )


def _follow_lifecycle(run: Submission) -> None:
    """With decommissioning, Spark replaces all hooks by a preStop hook that runs one program."""
    hooks = run.spec.executor.lifecycle
    if not hooks or not run.conf.flag("spark.decommission.enabled"):
        return
    match hooks:
        case {"preStop": {"exec": {"command": [str(program)]}}} if len(hooks) == 1:
            run.conf.set(f"{K8S}decommission.script", program, "executor", "lifecycle")
        case _:
            raise InvalidApplicationError(
                "spec.executor.lifecycle",
                "may hold only a preStop command of one word with spark.decommission.enabled",
            )


def _template(run: Submission) -> Pod:
    pod = Pod(run, "executor")
    role_fields.apply_containers_and_volumes(pod, run, "executor")
    role_fields.apply_overrides(pod, run, "executor")
    if run.version < versions.NATIVE_SIDECARS:
        _make_sidecars_ordinary(pod)
    run.demands.impose_on_pod(pod.manifest, "executor")
    return pod


def _make_sidecars_ordinary(pod: Pod) -> None:
    for container in pod.spec.pop("initContainers", ()):
        if is_native(container):
            ordinary = {key: value for key, value in container.items() if key != "restartPolicy"}
            pod.spec["containers"].append(ordinary)
        else:
            extend(pod.spec, "initContainers", [container])


def _check(run: Submission) -> None:
    """Raises now for properties that Spark would reject only once the driver runs."""
    conf = run.conf
    from_conf.resources(conf, "executor")
    from_conf.secret_variables(conf, "executor")
