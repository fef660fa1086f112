"""The pods and properties that Spark and the kubelet would end up with, from what the builder hands over.

Nothing here may use the builder, or the code that enforces policies: this is what they are judged by.
"""

import json
import re
from copy import deepcopy
from dataclasses import dataclass
from fractions import Fraction

from tests.spark.building import executor_template, properties, spark_container

K = "spark.kubernetes."
MIB = 1 << 20

_OLD_NAMES = {
    "spark.driver.memoryOverhead": "spark.yarn.driver.memoryOverhead",
    "spark.executor.memoryOverhead": "spark.yarn.executor.memoryOverhead",
    "spark.memory.offHeap.enabled": "spark.unsafe.offHeap",
}
_SUFFIXES = {"": 1, "m": Fraction(1, 1000), "Mi": MIB, "Gi": MIB << 10, "G": 10**9}


@dataclass
class Outcome:
    pods: dict
    conf: dict

    def container(self, role):
        return spark_container(self.pods[role])

    def containers(self, role):
        spec = self.pods[role]["spec"]
        return [*spec.get("initContainers", ()), *spec["containers"]]

    def variable(self, role, name):
        found = {each["name"]: each for each in self.container(role).get("env", ())}.get(name, {})
        return found.get("value") or found.get("valueFrom", {}).get("secretKeyRef", {}).get("name")

    def users(self, role):
        usual = self.pods[role]["spec"].get("securityContext", {}).get("runAsUser")
        return {each.get("securityContext", {}).get("runAsUser", usual) for each in self.containers(role)}

    def amount(self, role, name):
        """The most that the pod's containers are allowed or promised at one time."""
        lasting, peak = 0, 0
        for each in self.containers(role):
            given = [part[name] for part in each.get("resources", {}).values() if name in part]
            needs = max(map(quantity, given), default=0)
            if name == "memory" and each is self.container(role):
                needs = max(needs, mebibytes(self.conf.get(f"spark.{role}.memory", "1g")) * MIB)
            peak = max(peak, lasting + needs)
            if each in self.pods[role]["spec"]["containers"] or each.get("restartPolicy") == "Always":
                lasting += needs
        return peak

    @property
    def first_executors(self):
        if self.conf.get("spark.dynamicAllocation.enabled") != "true":
            return int(self.conf.get("spark.executor.instances", 2))
        keys = ("executor.instances", "dynamicAllocation.minExecutors", "dynamicAllocation.initialExecutors")
        return max(int(self.conf.get(f"spark.{key}", 0)) for key in keys)

    @property
    def most_executors(self):
        counts = ["spark.executor.instances"]
        if self.conf.get("spark.dynamicAllocation.enabled") == "true":
            counts += [f"spark.dynamicAllocation.{each}Executors" for each in ("min", "initial")]
            most = int(self.conf.get("spark.dynamicAllocation.maxExecutors", 2**31 - 1))
            return max(most, *(int(self.conf.get(key, 0)) for key in counts))
        first = int(self.conf.get(counts[0], 2))
        if self.conf.get("spark.streaming.dynamicAllocation.enabled") == "true":
            return max(first, int(self.conf.get("spark.streaming.dynamicAllocation.maxExecutors", 2**31 - 1)))
        return first


def outcome_of(run, old_spark=False):
    """An `old_spark` is one before 3.3, which knows fewer ways to compute the overhead."""
    if call := run.invocation:
        conf = _as_read(call.properties)
        driver = _made_by_spark(json.loads(call.templates["driver"]), conf, "driver", old_spark)
        template = json.loads(call.templates["executor"])
    else:
        conf, driver, template = properties(run), run.driver, executor_template(run)
    options = dict(re.findall(r"-D(spark\.\S+?)=(\S+)", conf.get("spark.driver.extraJavaOptions", "")))
    conf = _as_read(options | conf)
    return Outcome(
        {"driver": driver, "executor": _made_by_spark(template, conf, "executor", old_spark)}, conf
    )


def quantity(text):
    number, suffix = re.fullmatch(r"([-+.e\d]+)(\D*)", str(text)).groups()
    return Fraction(number) * _SUFFIXES[suffix]


def mebibytes(text):
    return int(text[:-1]) * {"m": 1, "g": 1024}[text[-1]] if text[-1].isalpha() else int(text)


def _as_read(conf):
    return {new: conf[old] for new, old in _OLD_NAMES.items() if old in conf} | conf


def _memory(conf, role, old_spark):
    heap = mebibytes(conf.get(f"spark.{role}.memory", "1g"))
    newer = {} if old_spark else conf
    factor = newer.get(f"spark.{role}.memoryOverheadFactor") or conf.get(f"{K}memoryOverheadFactor", "0.1")
    least = mebibytes(newer.get(f"spark.{role}.minMemoryOverhead", "384m"))
    given = conf.get(f"spark.{role}.memoryOverhead")
    total = heap + (mebibytes(given) if given else max(int(heap * float(factor)), least))
    if role == "executor" and conf.get("spark.memory.offHeap.enabled") == "true":
        total += mebibytes(conf.get("spark.memory.offHeap.size", "0"))
    return f"{total}Mi"


def _made_by_spark(template, conf, role, old_spark):
    def under(prefix):
        return {key.removeprefix(prefix): value for key, value in conf.items() if key.startswith(prefix)}

    def takes(step):
        return f".{step}FeatureStep" not in conf.get(f"{K}{role}.pod.excludedFeatureSteps", "")

    pod = deepcopy(template)
    spec, container = pod["spec"], spark_container(pod)
    for kind in ("label", "annotation"):
        pod["metadata"].setdefault(f"{kind}s", {}).update(under(f"{K}{role}.{kind}."))
    spec.setdefault("nodeSelector", {}).update(
        under(f"{K}node.selector.") | under(f"{K}{role}.node.selector.")
    )
    if scheduler := conf.get(f"{K}{role}.scheduler.name") or conf.get(f"{K}scheduler.name"):
        spec["schedulerName"] = scheduler
    secrets = filter(None, conf.get(f"{K}container.image.pullSecrets", "").split(","))
    spec["imagePullSecrets"] = [*spec.get("imagePullSecrets", ()), *({"name": each} for each in secrets)]
    account = conf.get(f"{K}authenticate.{role}.serviceAccountName")
    is_open = role == "driver" or not spec.get("serviceAccount")
    if account and is_open and takes(f"{role.title()}KubernetesCredentials"):
        spec |= {"serviceAccount": account, "serviceAccountName": account}

    container["image"] = conf[f"{K}{role}.container.image"]
    container["imagePullPolicy"] = conf.get(f"{K}container.image.pullPolicy", "IfNotPresent")
    resources, memory = container.setdefault("resources", {}), _memory(conf, role, old_spark)
    cpu = conf.get(f"{K}{role}.request.cores") or conf.get(f"spark.{role}.cores", "1")
    resources.setdefault("requests", {}).update(memory=memory, cpu=cpu)
    resources.setdefault("limits", {}).update(memory=memory)
    if limit := conf.get(f"{K}{role}.limit.cores"):
        resources["limits"]["cpu"] = limit
    if limit := pod["metadata"]["annotations"].get("ray-operator.dev/memory-limit"):
        resources["limits"]["memory"] = limit
    key = "securityContext.allowPrivilegeEscalation"
    if escalates := conf.get(f"{K}{role}.{key}") or conf.get(K + key):
        container.setdefault("securityContext", {})["allowPrivilegeEscalation"] = escalates == "true"

    env = container.setdefault("env", [])
    prefix = f"{K}driverEnv." if role == "driver" else "spark.executorEnv."
    env += ({"name": name, "value": value} for name, value in under(prefix).items())
    for name, value in under(f"{K}{role}.secretKeyRef.").items() if takes("EnvSecrets") else ():
        env.append({"name": name, "valueFrom": {"secretKeyRef": {"name": value.partition(":")[0]}}})
    mounts, volumes = container.setdefault("volumeMounts", []), spec.setdefault("volumes", [])
    for name, path in under(f"{K}{role}.secrets.").items() if takes("MountSecrets") else ():
        mounts.append({"name": f"{name}-volume", "mountPath": path})
    for key, path in under(f"{K}{role}.volumes.").items() if takes("MountVolumes") else ():
        kind, name, setting = key.split(".", 2)
        if setting == "mount.path":
            mounts.append({"name": name, "mountPath": path})
            volumes.append({"name": name, kind: {}})
    return pod
