"""The executor pods and ConfigMap that Spark would make from a conf and a template."""

import re
import secrets
from collections.abc import Mapping

import msgspec

from ray_operator.model import labels
from ray_operator.model.kinds import Manifest
from ray_operator.sandbox.simulator.behaviour import PREFIX, passed_to_executors
from ray_operator.sandbox.simulator.observed import ObservedPod
from ray_operator.sandbox.simulator.pod_status import node_for
from ray_operator.sandbox.simulator.spark_conf import DriverCrashError

_KUBERNETES = "spark.kubernetes."
_EXECUTOR = _KUBERNETES + "executor."
_NODE_SELECTOR = _KUBERNETES + "node.selector."
_ID = "{{EXECUTOR_ID}}"
_NODE = "{{NODE}}"
_HOSTNAME = "{{HOSTNAME}}"
_MEBIBYTES = {"k": 1 / 1024, "m": 1, "": 1, "g": 1024, "t": 1024**2, "p": 1024**3}
_OPENED_PACKAGES = ("lang", "lang.invoke", "lang.reflect", "io", "net", "nio", "util", "util.concurrent")


class ExecutorPods:
    """Encodes the pod once, so that each further executor costs a few substitutions."""

    def __init__(self, driver: ObservedPod, conf: Mapping[str, str], template: Manifest) -> None:
        if (named := conf.get(_KUBERNETES + "driver.pod.name", driver.name)) != driver.name:
            raise DriverCrashError(f"the conf names the driver pod {named}, but it is {driver.name}")
        self._conf = conf
        self._driver = driver
        self._owner = {
            "apiVersion": "v1",
            "kind": "Pod",
            "name": driver.name,
            "uid": driver.uid,
            "controller": True,
        }
        self._app_name = re.sub(r"[^a-z0-9]+", "-", conf.get("spark.app.name", "spark").lower()).strip("-")
        self._prefix = (
            conf.get(_EXECUTOR + "podNamePrefix") or f"{self._app_name[:200]}-{secrets.token_hex(8)}"
        )
        self.application_id = conf.get("spark.app.id") or f"spark-{secrets.token_hex(16)}"
        self.config_map_name = f"spark-exec-{secrets.token_hex(8)}-conf-map"
        self.wanted = self._initial_count()
        metadata = self._metadata(template.get("metadata") or {})
        spec = self._spec(template.get("spec") or {})
        # Setting nodeName at creation saves a request, unless the pod has to wait for the scheduler.
        if not spec.get("schedulingGates") and PREFIX + "unschedulable" not in metadata["annotations"]:
            spec.setdefault("nodeName", _NODE)
        self._encoded = msgspec.json.encode(
            {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}
        )

    def name(self, executor_id: int) -> str:
        return f"{self._prefix}-exec-{executor_id}"

    def pod(self, executor_id: int) -> bytes:
        name = self.name(executor_id)
        hostname = re.sub(r"[^a-z0-9-]", "-", name[-63:]).lstrip("-")
        encoded = self._encoded
        for placeholder, value in ((_ID, str(executor_id)), (_NODE, node_for(name)), (_HOSTNAME, hostname)):
            encoded = encoded.replace(placeholder.encode(), value.encode())
        return encoded

    def config_map(self) -> Manifest:
        return {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {
                "name": self.config_map_name,
                "labels": {labels.SPARK_APP_ID: self.application_id, labels.SPARK_ROLE: "executor"},
                "ownerReferences": [self._owner],
            },
            "immutable": True,
            "data": {_KUBERNETES + "namespace": self._driver.namespace},
        }

    def _initial_count(self) -> int:
        keys = ["spark.executor.instances"]
        default = "2"
        if self._conf.get("spark.dynamicAllocation.enabled", "").lower() == "true":
            keys += ["spark.dynamicAllocation.minExecutors", "spark.dynamicAllocation.initialExecutors"]
            default = "0"
        try:
            return max(int(self._conf.get(key, default)) for key in keys)
        except ValueError:
            raise DriverCrashError(f"{' and '.join(keys)} must be whole numbers") from None

    def _metadata(self, template: Manifest) -> Manifest:
        own_labels = {
            "spark-app-name": self._app_name[:63].strip("-"),
            "spark-version": "4.0.1",
            "spark-exec-resourceprofile-id": "0",
            labels.SPARK_APP_ID: self.application_id,
            labels.SPARK_ROLE: "executor",
            labels.SPARK_EXECUTOR_ID: _ID,
        }
        inherited = passed_to_executors(self._driver.annotations)
        return _over(
            template,
            name=f"{self._prefix}-exec-{_ID}",
            namespace=self._driver.namespace,
            labels=self._under(_EXECUTOR + "label.") | own_labels,
            annotations=self._under(_EXECUTOR + "annotation.") | inherited,
            ownerReferences=[self._owner],
        )

    def _spec(self, template: Manifest) -> Manifest:
        containers = template.get("containers") or [{}]
        chosen = self._conf.get(_EXECUTOR + "podTemplateContainerName")
        main = next((each for each in containers if each.get("name") == chosen), containers[0])
        volumes: list[tuple[str, Manifest]] = [
            (
                "/opt/spark/conf",
                {"name": "spark-conf-volume-exec", "configMap": {"name": self.config_map_name}},
            ),
            *(
                (path, {"name": f"{name}-volume", "secret": {"secretName": name}})
                for name, path in self._under(_EXECUTOR + "secrets.").items()
            ),
        ]
        if not any(each["name"].startswith("spark-local-dir-") for each in template.get("volumes") or ()):
            volumes.append(
                (f"/var/data/{self.application_id}", {"name": "spark-local-dir-1", "emptyDir": {}})
            )
        mounts = [{"name": volume["name"], "mountPath": path} for path, volume in volumes]
        accounts = (f"{_KUBERNETES}authenticate.{role}.serviceAccountName" for role in ("executor", "driver"))
        account = next(filter(None, map(self._conf.get, accounts)), "")
        return _over(
            {**template, "containers": [each for each in containers if each is not main]},
            hostname=_HOSTNAME,
            restartPolicy="Never",
            containers=[self._container(main, mounts)],
            volumes=[volume for _, volume in volumes],
            nodeSelector=self._under(_NODE_SELECTOR) | self._under(_EXECUTOR + "node.selector."),
            serviceAccountName=template.get("serviceAccountName") or account,
        )

    def _container(self, template: Manifest, mounts: list[Manifest]) -> Manifest:
        conf = self._conf
        image = conf.get(_EXECUTOR + "container.image") or conf.get(_KUBERNETES + "container.image")
        if not image:
            raise DriverCrashError("the conf names no executor container image")
        memory = _mebibytes(conf.get("spark.executor.memory", "1g"))
        cores = conf.get("spark.executor.cores", "1")
        limits = {"memory": f"{_pod_mebibytes(conf, memory)}Mi"}
        requests = limits | {"cpu": conf.get(_EXECUTOR + "request.cores", cores)}
        if limit := conf.get(_EXECUTOR + "limit.cores"):
            limits["cpu"] = limit
        return _over(
            template,
            name=template.get("name") or labels.EXECUTOR_CONTAINER,
            image=image,
            imagePullPolicy=conf.get(_KUBERNETES + "container.image.pullPolicy", "IfNotPresent"),
            args=["executor"],
            env=self._environment(cores, memory),
            ports=[{"name": "blockmanager", "containerPort": 7079}],
            resources={"requests": requests, "limits": limits},
            volumeMounts=mounts,
        )

    def _environment(self, cores: str, memory: int) -> list[Manifest]:
        host = self._conf.get("spark.driver.host", self._driver.name)
        values = {
            "SPARK_USER": "spark",
            "SPARK_DRIVER_URL": f"spark://CoarseGrainedScheduler@{host}:7078",
            "SPARK_EXECUTOR_CORES": cores,
            "SPARK_EXECUTOR_MEMORY": f"{memory}m",
            "SPARK_APPLICATION_ID": self.application_id,
            "SPARK_CONF_DIR": "/opt/spark/conf",
            "SPARK_EXECUTOR_ID": _ID,
            "SPARK_RESOURCE_PROFILE_ID": "0",
            **{
                f"SPARK_JAVA_OPT_{index}": f"--add-opens=java.base/java.{package}=ALL-UNNAMED"
                for index, package in enumerate(_OPENED_PACKAGES)
            },
            **self._under("spark.executorEnv."),
        }
        sources: Manifest = {"SPARK_EXECUTOR_POD_IP": {"fieldRef": {"fieldPath": "status.podIP"}}}
        for variable, reference in self._under(_EXECUTOR + "secretKeyRef.").items():
            name, _, key = reference.partition(":")
            sources[variable] = {"secretKeyRef": {"name": name, "key": key}}
        return [
            *({"name": name, "value": value} for name, value in values.items()),
            *({"name": name, "valueFrom": source} for name, source in sources.items()),
        ]

    def _under(self, prefix: str) -> dict[str, str]:
        return {
            key.removeprefix(prefix): value.replace("{{APP_ID}}", self.application_id)
            for key, value in self._conf.items()
            if key.startswith(prefix)
        }


def _over(template: Manifest, /, **fields: object) -> Manifest:
    """The template with Spark's fields: a list is appended to, a map is merged, and all else is replaced."""
    merged = dict(template)
    for name, value in fields.items():
        if isinstance(value, list):
            merged[name] = [*(template.get(name) or ()), *value]
        else:
            merged[name] = _over(template.get(name) or {}, **value) if isinstance(value, dict) else value
    return merged


def _pod_mebibytes(conf: Mapping[str, str], heap: int) -> int:
    factor = conf.get("spark.executor.memoryOverheadFactor") or conf.get(_KUBERNETES + "memoryOverheadFactor")
    least = _mebibytes(conf.get("spark.executor.minMemoryOverhead", "384m"))
    try:
        usual = max(int(float(factor or "0.1") * heap), least)
    except (ValueError, OverflowError):
        raise DriverCrashError(f"{factor!r} is no overhead factor") from None
    sizes = [conf.get("spark.executor.memoryOverhead", f"{usual}m")]
    if conf.get("spark.memory.offHeap.enabled", "").strip().lower() == "true":
        # Unlike the other sizes, a bare number here is bytes.
        off_heap = conf.get("spark.memory.offHeap.size", "0").strip()
        sizes.append(f"{int(off_heap) >> 20}m" if off_heap.isdecimal() else off_heap)
    if conf.get(_KUBERNETES + "resource.type") == "python":
        sizes.append(conf.get("spark.executor.pyspark.memory", "0"))
    return heap + sum(map(_mebibytes, sizes))


def _mebibytes(size: str) -> int:
    if not (match := re.fullmatch(r"(\d+)([kmgtp]?)(i?b)?", size.strip().lower())):
        raise DriverCrashError(f"{size!r} is not a JVM memory size")
    return int(int(match[1]) * (2**-20 if match[3] and not match[2] else _MEBIBYTES[match[2]]))
