"""Judges a policy's limits on a run's final pods, and on its properties as Spark reads them."""

from collections.abc import Iterator
from decimal import Decimal
from fnmatch import fnmatchcase

from ray_operator.model.errors import InvalidApplicationError, OverLimitError
from ray_operator.model.kinds import Manifest
from ray_operator.model.policy import SparkPolicy, memory_bytes
from ray_operator.model.quantities import is_quantity, quantity_text, quantity_value
from ray_operator.model.spec.parse import field_path
from ray_operator.spark import conf_pod
from ray_operator.spark.conf import K8S, Conf
from ray_operator.spark.pod import CONTAINER_NAMES, is_native
from ray_operator.spark.sizing import Sizing
from ray_operator.spark.spec_conf import DYNAMIC
from ray_operator.spark.submission import ROLES, Role, Submission

_SECTIONS = ("requests", "limits")
# Far longer than a registry takes, and short enough to try a thousand patterns on.
_LONGEST_IMAGE = 1000
_RESIZER = "ExecutorResizePlugin"


def check_limits(sizing: Sizing, policy: SparkPolicy) -> None:
    limits, conf = policy.spec.limits, sizing.conf

    def over(key: str, what: str, name: str, limit: object, role: str = "") -> OverLimitError:
        field = field_path(*(conf.origin(key) if key in conf else (role,)))
        return OverLimitError(field, f"{what}, over the limit of {limit} in {policy} (limits.{name})")

    for key, count in sizing.counts.items():
        if limits.max_executors is not None and count > limits.max_executors:
            raise over(key, f"asks for {count} executors", "maxExecutors", limits.max_executors)
    if limits.max_memory and _RESIZER in conf.get("spark.plugins"):
        what = f"has {_RESIZER}, which may raise an executor's memory"
        raise over("spark.plugins", what, "maxMemory", limits.max_memory)
    for role in ROLES:
        pod = sizing.pods[role]
        if limits.max_memory and (memory := _memory(pod, conf, role)) > memory_bytes(limits.max_memory):
            what = f"makes a pod of {quantity_text(memory)} with overhead and sidecars"
            raise over(f"spark.{role}.memory", what, "maxMemory", limits.max_memory)
        for key, cores in _cores(pod, conf, role) if limits.max_cores else ():
            if cores > quantity_value(limits.max_cores):
                what = f"makes a pod of {quantity_text(cores)} cores"
                raise over(key, what, "maxCores", limits.max_cores, role)
        if limits.images is not None:
            _check_images(pod, role, limits.images, policy)


def _memory(pod: Manifest, conf: Conf, role: Role) -> Decimal:
    """A server's template may give Spark's container less than its JVM will take, or no limit."""
    spark = next(each for each in pod["spec"]["containers"] if each.get("name") == CONTAINER_NAMES[role])
    is_confined = _amount(spark, "limits", "memory", role) > 0
    taken = (conf_pod.heap_mebibytes if is_confined else conf_pod.memory_mebibytes)(conf, role)
    return _peak(pod, role, "memory", _SECTIONS, taken << 20)


def _cores(pod: Manifest, conf: Conf, role: Role) -> Iterator[tuple[str, Decimal]]:
    yield f"spark.{role}.cores", Decimal(conf.integer(f"spark.{role}.cores", 1, 0))
    yield f"{K8S}{role}.request.cores", _peak(pod, role, "cpu", ("requests",))
    yield f"{K8S}{role}.limit.cores", _peak(pod, role, "cpu", _SECTIONS)


def _peak(pod: Manifest, role: Role, name: str, sections: tuple[str, ...], for_spark: int = 0) -> Decimal:
    """The most at any one time. For each container, the largest of these sections counts."""
    spec, running, peak = pod["spec"], Decimal(0), Decimal(0)
    stages = [(each, is_native(each)) for each in spec.get("initContainers", ())]
    for container, stays in (*stages, *((each, True) for each in spec["containers"])):
        least = Decimal(for_spark if container.get("name") == CONTAINER_NAMES[role] else 0)
        amount = max(least, *(_amount(container, section, name, role) for section in sections))
        peak = max(peak, running + amount)
        running += amount if stays else 0
    # A cluster that does not know a pod's own resources drops them, so they never lower the sum.
    peak = max(peak, *(_amount(spec, section, name, role) for section in sections))
    return peak + _amount({"resources": spec}, "overhead", name, role)


def _amount(holder: Manifest, section: str, name: str, role: Role) -> Decimal:
    resources = holder.get("resources")
    given = resources.get(section) if isinstance(resources, dict) else None
    text = str(given.get(name, 0) if isinstance(given, dict) else 0)
    if not is_quantity(text):
        # The API server takes rarer forms too, which must not slip past the limit.
        cause = f"has an amount of {name} that a limit cannot judge; write it like 2, 500m or 1Gi"
        raise InvalidApplicationError(field_path(role), cause)
    return quantity_value(text)


def _check_images(pod: Manifest, role: Role, patterns: list[str], policy: SparkPolicy) -> None:
    for container in (*pod["spec"].get("initContainers", ()), *pod["spec"]["containers"]):
        image = str(container.get("image", ""))
        # Spark would replace ${...} in its executors' image.
        is_plain = len(image) <= _LONGEST_IMAGE and "$" not in image
        if not (is_plain and any(fnmatchcase(image, each) for each in patterns)):
            name = str(container.get("name"))[:100]
            cause = f"container {name} has the image {image[:300]}, which {policy} does not allow"
            raise OverLimitError(field_path(role), f"{cause} (limits.images)")


def write_sizes_out(run: Submission) -> None:
    """Where Spark could come to another size than the one that is judged, it is told that size.

    Its older releases ignore two of the keys, and a server reads a file of defaults that is not known here.
    """
    conf = run.conf
    for role in ROLES:
        newer = (f"spark.{role}.{name}" in conf for name in ("minMemoryOverhead", "memoryOverheadFactor"))
        if run.is_server or any(newer):
            conf.set_default(f"spark.{role}.memoryOverhead", f"{conf_pod.overhead_mebibytes(conf, role)}m")
    if not run.is_server:
        return
    for key in (
        "spark.memory.offHeap.enabled",
        f"{DYNAMIC}enabled",
        "spark.streaming.dynamicAllocation.enabled",
    ):
        conf.set_default(key, False)
    conf.set_default("spark.memory.offHeap.size", 0)
    conf.set_default(f"{K8S}executor.request.cores", conf.get("spark.executor.cores"))
    if conf.flag(f"{DYNAMIC}enabled"):
        conf.set_default(f"{DYNAMIC}minExecutors", 0)
        for key in (f"{DYNAMIC}initialExecutors", "spark.executor.instances"):
            conf.set_default(key, conf.get(f"{DYNAMIC}minExecutors"))
