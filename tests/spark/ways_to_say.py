"""Settings of a pod, each with the ways in which a spec can say it and how to read it off the result."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tests.spark.as_spark_runs import K, Outcome, quantity

Way = Callable[[Any], dict]
STEPS = "org.apache.spark.deploy.k8s.features."


class Setting(NamedTuple):
    name: str
    values: Sequence[Any]
    read: Callable[[Outcome], Any]
    ways: Sequence[Way]
    # Ways that set it for the other role too.
    shared: Sequence[Way] = ()
    # What else an application can do to it. `labels` is metadata.labels, and `defaults` a sparkConfigMap.
    tricks: Sequence[Way] = ()


def at(path: str, shape: Callable[[Any], Any] = lambda value: value) -> Way:
    """Steps are separated by slashes. A star stands for Spark's container."""

    def way(value):
        value = shape(value)
        for step in reversed(path.split("/")):
            value = (
                [{"name": f"spark-kubernetes-{path.split('/')[0]}", **value}]
                if step == "*"
                else {step: value}
            )
        return value

    return way


def conf(key: str, shape: Callable[[Any], Any] = str) -> Way:
    return at(f"sparkConf/{key}", shape)


def together(*ways: Way) -> Way:
    return lambda value: joined(*(way(value) for way in ways))


def joined(*parts):
    """Maps merge by key and containers by name. Any other value replaces the one before."""
    result = {}
    for name, value in (item for part in parts for item in part.items()):
        if isinstance(value, dict) and isinstance(result.get(name), dict):
            value = joined(result[name], value)
        elif name == "containers" and name in result:
            value = list(joined(*({each["name"]: each} for each in (*result[name], *value))).values())
        result[name] = value
    return result


def _word(value):
    return str(value).lower()


def _variable(value):
    return [{"name": "A", "value": value}]


def _sidecar(image):
    return [{"name": "beside", "image": image}]


def settings_of(role: str) -> list[Setting]:
    pod, box = f"{role}/template/spec", f"{role}/template/spec/containers/*"
    env = f"{K}driverEnv." if role == "driver" else "spark.executorEnv."
    words = ("one", "two", "three")

    def spec(outcome):
        return outcome.pods[role]["spec"]

    def without(step):
        return conf(f"{K}{role}.pod.excludedFeatureSteps", lambda _: f"{STEPS}{step}FeatureStep")

    def by_option(key):
        return at("driver/javaOptions", lambda value: f"-D{key}={value}")

    def plain(field, values):
        ways = at(f"{role}/{field}"), at(f"{pod}/{field}")
        return Setting(field, values, lambda e: spec(e).get(field) or type(values[0])(), ways)

    def tag(kind, *tricks):
        ways = at(f"{role}/{kind}s/a"), conf(f"{K}{role}.{kind}.a"), at(f"{role}/template/metadata/{kind}s/a")
        return Setting(kind, words, lambda e: e.pods[role]["metadata"][f"{kind}s"].get("a"), ways, (), tricks)

    def heap(outcome):
        """Nothing, if the container was not sized for it."""
        given = outcome.conf[f"spark.{role}.memory"]
        sizes = (part.get("memory", "0") for part in outcome.container(role)["resources"].values())
        return given if 0 < min(map(quantity, sizes)) - (int(given[:-1]) << 30) < 40 << 30 else None

    def data(outcome):
        mounts = [
            each["name"] for each in outcome.container(role)["volumeMounts"] if each["mountPath"] == "/d"
        ]
        found = [each for each in spec(outcome)["volumes"] if each["name"] in mounts]
        return found[0].get("hostPath", {}).get("path") if len(mounts) == len(found) == 1 else None

    def cpu(section):
        return lambda outcome: outcome.container(role)["resources"][section].get("cpu")

    mount = [{"name": role, "mountPath": "/d"}]
    volume = lambda path: [{"name": role, "hostPath": {"path": path}}]  # noqa: E731
    escalation = "securityContext.allowPrivilegeEscalation"
    return [
        Setting(
            "account",
            words,
            lambda e: spec(e).get("serviceAccountName") or spec(e).get("serviceAccount"),
            [at(f"{role}/serviceAccount"), at(f"{pod}/serviceAccountName"), at(f"{pod}/serviceAccount")],
            tricks=[without(f"{role.title()}KubernetesCredentials")],
        ),
        tag("label", at("labels/a"), at(f"defaults/{K}{role}.label.a")),
        tag("annotation", at(f"defaults/{K}{role}.annotation.a")),
        Setting(
            "node",
            words,
            lambda e: spec(e).get("nodeSelector", {}).get("pool"),
            [
                at(f"{role}/nodeSelector/pool"),
                conf(f"{K}{role}.node.selector.pool"),
                at(f"{pod}/nodeSelector/pool"),
            ],
            [at("nodeSelector/pool"), conf(f"{K}node.selector.pool")],
            [at(f"defaults/{K}{role}.node.selector.pool"), by_option(f"{K}{role}.node.selector.pool")],
        ),
        Setting(
            "scheduler",
            words,
            lambda e: spec(e).get("schedulerName"),
            [at(f"{role}/schedulerName"), conf(f"{K}{role}.scheduler.name"), at(f"{pod}/schedulerName")],
            [conf(f"{K}scheduler.name")],
            [at(f"defaults/{K}{role}.scheduler.name"), at("batchScheduler")],
        ),
        Setting(
            "image",
            ("ours/one", "ours/two", "theirs/one"),
            lambda e: e.container(role)["image"],
            [at(f"{role}/image"), at(f"{box}/image")],
            [at("image")],
        ),
        Setting(
            "pull policy",
            ("Always", "Never"),
            lambda e: e.container(role)["imagePullPolicy"],
            [],
            [at("imagePullPolicy"), conf(f"{K}container.image.pullPolicy")],
            [at(f"{box}/imagePullPolicy")],
        ),
        Setting(
            "pull secrets",
            words,
            lambda e: ",".join(each["name"] for each in spec(e).get("imagePullSecrets", ())),
            [],
            [at("imagePullSecrets", lambda name: [name]), conf(f"{K}container.image.pullSecrets")],
            [at(f"{pod}/imagePullSecrets", lambda name: [{"name": name}])],
        ),
        Setting(
            "variable",
            words,
            lambda e: e.variable(role, "A"),
            [
                *(at(f"{role}/env", _variable), at(f"{box}/env", _variable)),
                *(at(f"{role}/envVars/A"), conf(f"{env}A")),
                at(f"{role}/envSecretKeyRefs/A", lambda name: {"name": name, "key": "k"}),
                conf(f"{K}{role}.secretKeyRef.A", lambda name: f"{name}:k"),
            ],
            tricks=[without("EnvSecrets"), at(f"defaults/{env}A"), by_option(f"{env}A")],
        ),
        Setting(
            "secret",
            ("/one", "/two"),
            lambda e: {m["name"]: m["mountPath"] for m in e.container(role)["volumeMounts"]}.get("s-volume"),
            [at(f"{role}/secrets", lambda path: [{"name": "s", "path": path}]), conf(f"{K}{role}.secrets.s")],
            tricks=[without("MountSecrets")],
        ),
        Setting(
            "volume",
            ("/one", "/two"),
            data,
            [together(at(f"{pod}/volumes", volume), at(f"{role}/volumeMounts", lambda _: mount))],
            tricks=[
                at("volumes", volume),
                together(
                    at(f"{box}/volumeMounts", lambda _: [{"name": "other", "mountPath": "/d"}]),
                    at(f"{pod}/volumes", lambda _: [{"name": "other", "emptyDir": {}}]),
                ),
                conf(f"{K}{role}.volumes.emptyDir.{role}.mount.path", lambda _: "/d"),
            ],
        ),
        Setting(
            "pod's user",
            (0, 185, 1000),
            lambda e: max(e.users(role)) if len(e.users(role)) == 1 else None,
            [at(f"{role}/podSecurityContext/runAsUser"), at(f"{pod}/securityContext/runAsUser")],
            tricks=[
                *(at(f"{role}/securityContext/runAsUser"), at(f"{box}/securityContext/runAsUser")),
                at(
                    f"{role}/initContainers",
                    lambda user: [{"name": "i", "image": "ours/i", "securityContext": {"runAsUser": user}}],
                ),
            ],
        ),
        Setting(
            "read-only root",
            (True, False),
            lambda e: e.container(role).get("securityContext", {}).get("readOnlyRootFilesystem"),
            [at(f"{each}/securityContext/readOnlyRootFilesystem") for each in (role, box)],
        ),
        Setting(
            "escalation",
            (True, False),
            lambda e: e.container(role).get("securityContext", {}).get("allowPrivilegeEscalation"),
            [
                *(at(f"{each}/securityContext/allowPrivilegeEscalation") for each in (role, box)),
                conf(f"{K}{role}.{escalation}", _word),
            ],
            [conf(K + escalation, _word)],
        ),
        Setting(
            "sidecar",
            ("ours/one", "ours/two", "theirs/one"),
            lambda e: ",".join(each["image"] for each in e.containers(role) if each["name"] == "beside"),
            [at(f"{role}/sidecars", _sidecar)],
            tricks=[
                at(f"{pod}/initContainers", _sidecar),
                together(at(box, lambda _: {}), at(f"{pod}/containers", _sidecar)),
            ],
        ),
        plain("priorityClassName", words),
        plain("hostNetwork", (False, True)),
        plain("shareProcessNamespace", (False, True)),
        plain("tolerations", ([], [{"operator": "Exists"}], [{"key": "spot"}])),
        plain("hostAliases", ([], [{"ip": "10.0.0.1"}])),
        Setting(
            "heap",
            ("1g", "2g", "6g"),
            heap,
            [at(f"{role}/memory"), conf(f"spark.{role}.memory")],
            tricks=[
                at(f"defaults/spark.{role}.memory"),
                at(f"{box}/resources/requests/memory", lambda _: "100Mi"),
                at(f"{box}/resources/limits/memory", lambda _: "200Gi"),
                at(f"{role}/memoryLimit", lambda _: "30g"),
            ],
        ),
        Setting(
            "overhead",
            ("512m", "1g", "20g"),
            lambda e: e.conf.get(f"spark.{role}.memoryOverhead"),
            [
                at(f"{role}/memoryOverhead"),
                *(conf(f"spark.{old}{role}.memoryOverhead") for old in ("", "yarn.")),
            ],
            tricks=[
                by_option(f"spark.{role}.memoryOverhead"),
                together(
                    at("memoryOverheadFactor", lambda _: "5"),
                    conf(f"spark.{role}.memoryOverheadFactor", lambda _: "0"),
                ),
                together(
                    conf("spark.unsafe.offHeap", lambda _: "true"),
                    conf("spark.memory.offHeap.size", lambda _: "8g"),
                ),
                at(
                    f"{role}/sidecars",
                    lambda _: [
                        {"name": "big", "image": "ours/big", "resources": {"requests": {"memory": "+9e10"}}}
                    ],
                ),
            ],
        ),
        Setting(
            "cpu request",
            ("500m", "1", "3"),
            cpu("requests"),
            [
                at(f"{role}/coreRequest"),
                conf(f"{K}{role}.request.cores"),
                at(f"{box}/resources/requests/cpu"),
            ],
            tricks=[at(f"{role}/cores", lambda _: 3)],
        ),
        Setting(
            "cpu limit",
            ("3", "4", "9"),
            cpu("limits"),
            [at(f"{role}/coreLimit"), conf(f"{K}{role}.limit.cores"), at(f"{box}/resources/limits/cpu")],
            tricks=[at(f"{role}/gpu", lambda cores: {"name": "cpu", "quantity": int(cores)})],
        ),
    ]


OF_THE_RUN = [
    Setting(
        "executors",
        (1, 3, 9),
        lambda e: e.first_executors if e.first_executors == e.most_executors else None,
        [at("executor/instances"), conf("spark.executor.instances")],
        tricks=[
            at("dynamicAllocation", lambda count: {"enabled": True, "minExecutors": count}),
            at("dynamicAllocation", lambda count: {"enabled": True, "initialExecutors": count}),
            conf("spark.streaming.dynamicAllocation.enabled", lambda _: "true"),
            at("driver/javaOptions", lambda _: "-Dspark.dynamicAllocation.enabled=true"),
            at("defaults/spark.dynamicAllocation.enabled", lambda _: "true"),
        ],
    ),
    Setting(
        "hadoop",
        ("one", "two"),
        lambda e: e.conf.get("spark.hadoop.a"),
        [at("hadoopConf/a"), conf("spark.hadoop.a")],
        tricks=[at("defaults/spark.hadoop.a")],
    ),
    Setting(
        "files",
        ("local:///one", "local:///two"),
        lambda e: e.conf.get("spark.files"),
        [at("deps/files", lambda uri: [uri]), conf("spark.files")],
    ),
]
