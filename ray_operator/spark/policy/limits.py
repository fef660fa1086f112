"""Judges a policy's limits on a run's final pods, and on its properties as Spark reads them."""

from decimal import Decimal
from fnmatch import fnmatchcase

from ray_operator.model.errors import OverLimitError
from ray_operator.model.kinds import Manifest
from ray_operator.model.policy import SparkPolicy, memory_bytes
from ray_operator.model.quantities import quantity_text, quantity_value
from ray_operator.model.spec.parse import field_path
from ray_operator.spark.conf.from_spec import DYNAMIC
from ray_operator.spark.conf.properties import K8S, Conf, Origin
from ray_operator.spark.pods import from_conf
from ray_operator.spark.pods.pod import CONTAINER_NAMES, spark_container, started_containers
from ray_operator.spark.policy.source_fields import Written, amount_in
from ray_operator.spark.sizing import Sizing
from ray_operator.spark.submission import ROLES, Role, Submission

# Longer than any real image name. It bounds the time that matching the patterns takes.
_LONGEST_IMAGE = 1000
_RESIZER = "ExecutorResizePlugin"


def check_limits(sizing: Sizing, policy: SparkPolicy, spec: Manifest) -> None:
    """`spec` is the effective one, in which an error finds the field to name."""
    limits, conf = policy.spec.limits, sizing.conf

    def over(field: Origin, what: str, name: str, limit: object) -> OverLimitError:
        cause = f"{what}, over the limit of {limit} in {policy} (limits.{name})"
        return OverLimitError(field_path(*field), cause)

    for key, count in sorted(sizing.counts.items(), key=lambda each: not conf.was_given(each[0])):
        if limits.max_executors is not None and count > limits.max_executors:
            field = conf.origin(key) if conf.was_given(key) else ("executor",)
            raise over(field, f"asks for {count} executors", "maxExecutors", limits.max_executors)
    if limits.max_memory and _RESIZER in conf.get("spark.plugins"):
        what = f"has {_RESIZER}, which may raise an executor's memory"
        raise over(conf.origin("spark.plugins"), what, "maxMemory", limits.max_memory)
    for role in ROLES:
        pod = sizing.pods[role]
        written = Written(spec, role, pod, conf)
        if limits.max_memory:
            taken = _taken(pod, conf, role)
            if (memory := _peak(pod, role, "memory", taken)) > memory_bytes(limits.max_memory):
                what = f"makes a pod of {quantity_text(memory)} with overhead and sidecars"
                raise over(written.largest("memory", taken), what, "maxMemory", limits.max_memory)
        if limits.max_cores:
            tasks = conf.integer(f"spark.{role}.cores", 1, 0)
            if (cores := max(Decimal(tasks), _peak(pod, role, "cpu"))) > quantity_value(limits.max_cores):
                what = f"makes a pod of {quantity_text(cores)} cores"
                field = written.largest("cpu", tasks if tasks == cores else 0)
                raise over(field, what, "maxCores", limits.max_cores)
        if limits.images is not None:
            _check_images(written, limits.images, policy)


def _taken(pod: Manifest, conf: Conf, role: Role) -> int:
    """In client mode, a template may give Spark's container less than its JVM will take, or no limit."""
    is_confined = amount_in(spark_container(pod, role), "memory", role, ("limits",)) > 0
    return (from_conf.heap_mebibytes if is_confined else from_conf.memory_mebibytes)(conf, role) << 20


def _peak(pod: Manifest, role: Role, name: str, for_spark: int = 0) -> Decimal:
    """The most at any one time. For each container, the larger of request and limit counts."""
    spec, running, peak = pod["spec"], Decimal(0), Decimal(0)
    for container, stays in started_containers(spec):
        least = Decimal(for_spark if container.get("name") == CONTAINER_NAMES[role] else 0)
        amount = max(least, amount_in(container, name, role))
        peak = max(peak, running + amount)
        running += amount if stays else 0
    # A cluster that does not know a pod's own resources drops them, so they never lower the sum.
    peak = max(peak, amount_in(spec, name, role))
    return peak + amount_in({"resources": spec}, name, role, ("overhead",))


def _check_images(written: Written, patterns: list[str], policy: SparkPolicy) -> None:
    for container in written.containers:
        image = str(container.get("image", ""))
        # Spark would replace ${...} in its executors' image.
        is_plain = len(image) <= _LONGEST_IMAGE and "$" not in image
        if not (is_plain and any(fnmatchcase(image, each) for each in patterns)):
            name = str(container.get("name"))[:100]
            cause = f"container {name} has the image {image[:300]}, which {policy} does not allow"
            raise OverLimitError(field_path(*written.image_of(container)), f"{cause} (limits.images)")


def write_sizes_out(run: Submission) -> None:
    """Writes out each size that Spark might otherwise compute differently from us.

    Its older releases ignore two of the keys, and in client mode it may read unknown defaults.
    """
    conf = run.conf
    for role in ROLES:
        newer = (f"spark.{role}.{name}" in conf for name in ("minMemoryOverhead", "memoryOverheadFactor"))
        if run.kind.client_mode or any(newer):
            conf.set_default(f"spark.{role}.memoryOverhead", f"{from_conf.overhead_mebibytes(conf, role)}m")
    if not run.kind.client_mode:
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
