"""What Spark makes of the properties in a pod of either role."""

import re

from ray_operator.model import labels
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Manifest
from ray_operator.model.quantities import quantity_value
from ray_operator.spark import metadata
from ray_operator.spark.conf.properties import K8S, Conf
from ray_operator.spark.names import spark_app_name_label
from ray_operator.spark.pods import feature_steps, mirrored_fields
from ray_operator.spark.pods.pod import Pod, extend, merge
from ray_operator.spark.pods.volumes import LOCAL_DIR_PREFIX, conf_volumes
from ray_operator.spark.submission import Role, Submission

_LEAST_OVERHEAD_MIB = 384
_MEMORY_LIMIT = re.compile(r"([0-9]{1,18}(?:\.[0-9]{1,18})?)(?:([kmgtp])i?b?)?")


def pod_labels(run: Submission, role: Role, executor_id: str = "") -> dict[str, str]:
    application_id, version = run.names.application_id, run.spec.spark_version
    result = _with_ids(run.conf.under(f"{K8S}{role}.label."), application_id, executor_id)
    result[labels.SPARK_APP_ID] = application_id
    result[labels.SPARK_ROLE] = role
    result[metadata.SPARK_APP_NAME] = spark_app_name_label(run.identity.name)
    if version and metadata.is_label_value(version):
        result[metadata.SPARK_VERSION] = version
    return result


def apply_basics(pod: Pod, run: Submission, role: Role, executor_id: str = "") -> None:
    conf = run.conf
    annotations = conf.under(f"{K8S}{role}.annotation.")
    merge(pod.metadata, "labels", pod_labels(run, role, executor_id))
    merge(pod.metadata, "annotations", _with_ids(annotations, run.names.application_id, executor_id))

    pod.spec["restartPolicy"] = "Never"
    merge(
        pod.spec,
        "nodeSelector",
        conf.under(f"{K8S}node.selector.") | conf.under(f"{K8S}{role}.node.selector."),
    )
    extend(
        pod.spec,
        "imagePullSecrets",
        ({"name": name} for name in conf.items(f"{K8S}container.image.pullSecrets")),
    )
    if scheduler := conf.get(f"{K8S}{role}.scheduler.name") or conf.get(f"{K8S}scheduler.name"):
        pod.spec["schedulerName"] = scheduler

    pod.container["image"] = conf.get(f"{K8S}{role}.container.image")
    pod.container["imagePullPolicy"] = conf.get(f"{K8S}container.image.pullPolicy", "IfNotPresent")
    requests, limits = resources(conf, role)
    pod.set_resources("requests", requests)
    pod.set_resources("limits", limits)
    mirrored_fields.apply_escalation(pod.container, run, role)


def resources(conf: Conf, role: Role) -> tuple[dict[str, str], dict[str, str]]:
    """The requests and limits of the Spark container."""
    cores = conf.integer(f"spark.{role}.cores", 1, 1)
    memory = f"{memory_mebibytes(conf, role)}Mi"
    requests = {"cpu": conf.quantity(f"{K8S}{role}.request.cores") or str(cores), "memory": memory}
    limits = {"memory": memory}
    if cpu_limit := conf.quantity(f"{K8S}{role}.limit.cores"):
        if quantity_value(cpu_limit) < quantity_value(requests["cpu"]):
            raise conf.error(f"{K8S}{role}.limit.cores", f"should be at least the request, {requests['cpu']}")
        limits["cpu"] = cpu_limit
    prefix = f"spark.{role}.resource."
    for key in conf.under(prefix):
        name, _, setting = key.partition(".")
        if setting == "amount" and (amount := conf.integer(prefix + key, 0, 0)):
            if not (vendor := conf.get(f"{prefix}{name}.vendor")):
                raise conf.error(prefix + key, "needs the resource's vendor too")
            limits[f"{vendor}/{name}"] = str(amount)
    return requests, limits


def memory_mebibytes(conf: Conf, role: Role) -> int:
    return heap_mebibytes(conf, role) + overhead_mebibytes(conf, role) + sum(beside_heap(conf, role).values())


def beside_heap(conf: Conf, role: Role) -> dict[str, int]:
    """Mebibytes that Spark adds to the heap and the overhead, by property."""
    units = {}
    if role == "executor" and conf.flag("spark.memory.offHeap.enabled"):
        units["spark.memory.offHeap.size"] = "b"
    if role == "executor" and conf.get(f"{K8S}resource.type") == "python":
        units["spark.executor.pyspark.memory"] = "m"
    return {key: conf.mebibytes(key, 0, bare_unit=unit) for key, unit in units.items()}


def overhead_mebibytes(conf: Conf, role: Role) -> int:
    factor = conf.factor(f"spark.{role}.memoryOverheadFactor", conf.factor(f"{K8S}memoryOverheadFactor", 0.1))
    least = conf.mebibytes(f"spark.{role}.minMemoryOverhead", _LEAST_OVERHEAD_MIB)
    return conf.mebibytes(
        f"spark.{role}.memoryOverhead", max(int(factor * heap_mebibytes(conf, role)), least)
    )


def heap_mebibytes(conf: Conf, role: Role) -> int:
    heap = conf.mebibytes(f"spark.{role}.memory", 1024)
    if heap == 0:
        raise conf.error(f"spark.{role}.memory", "should be at least 1m")
    return heap


def memory_limit(run: Submission, role: Role) -> str:
    """The role's memoryLimit as a quantity, or nothing."""
    if not (given := run.role(role).memory_limit):
        return ""
    field = f"spec.{role}.memoryLimit"
    match = _MEMORY_LIMIT.fullmatch(given.strip().lower())
    if match is None:
        raise InvalidApplicationError(field, "should be a size such as 1536m or 4g")
    limit = f"{match[1]}{match[2].upper()}i" if match[2] else match[1]
    request = memory_mebibytes(run.conf, role)
    if quantity_value(limit) < request << 20:
        raise InvalidApplicationError(field, f"should be at least memory plus overhead, which is {request}m")
    return limit


def secret_variables(conf: Conf, role: Role) -> list[Manifest]:
    prefix = f"{K8S}{role}.secretKeyRef."
    variables = []
    for variable, reference in conf.under(prefix).items():
        name, _, key = reference.partition(":")
        if not name or not key or ":" in key:
            raise conf.error(prefix + variable, "should name a Secret and one of its keys, as name:key")
        variables.append({"name": variable, "valueFrom": {"secretKeyRef": {"name": name, "key": key}}})
    return variables


def apply_secrets_and_volumes(pod: Pod, run: Submission, role: Role) -> None:
    if feature_steps.takes(run, role, "MountSecrets"):
        for name, path in run.conf.under(f"{K8S}{role}.secrets.").items():
            pod.mount(f"{name}-volume", {"secret": {"secretName": name}}, path)
    if feature_steps.takes(run, role, "EnvSecrets"):
        extend(pod.container, "env", secret_variables(run.conf, role))
    for volume in conf_volumes(run, role):
        pod.mount(volume.name, volume.source, volume.path, **volume.mount_options)


def apply_local_dirs(pod: Pod, run: Submission, role: Role) -> None:
    if not feature_steps.takes(run, role, "LocalDirs"):
        return
    mounts = pod.container.get("volumeMounts", ())
    paths = [mount["mountPath"] for mount in mounts if mount["name"].startswith(LOCAL_DIR_PREFIX)]
    if not paths:
        paths = run.conf.items("spark.local.dir") or [f"/var/data/spark-{run.identity.submission_id}"]
        in_memory = run.conf.flag(f"{K8S}local.dirs.tmpfs")
        for number, path in enumerate(paths, start=1):
            pod.mount(
                f"{LOCAL_DIR_PREFIX}{number}", {"emptyDir": {"medium": "Memory"} if in_memory else {}}, path
            )
    pod.add_env("SPARK_LOCAL_DIRS", ",".join(paths))


def _with_ids(values: dict[str, str], application_id: str, executor_id: str) -> dict[str, str]:
    return {key: metadata.fill_ids(value, application_id, executor_id) for key, value in values.items()}
