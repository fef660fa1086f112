"""The builder's work grows no faster than the spec. It is counted in steps, not timed."""

import gc
import sys

import pytest

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.spec import limits
from ray_operator.spark.manifests import BuildOptions
from tests.spark.building import build

K = "spark.kubernetes."
EVERYTHING = BuildOptions(
    ingress_url_format="example.com/{{$appName}}", enable_driver_pdb=True, enable_batch_scheduler=True
)


def claims(names, role="driver"):
    options = {"claimName": "OnDemand", "storageClass": "a", "sizeLimit": 1}
    settings = {f"options.{key}": value for key, value in options.items()}
    return {
        f"{K}{role}.volumes.persistentVolumeClaim.{name}.{key}": value
        for name in names
        for key, value in (settings | {"mount.path": f"/{name}"}).items()
    }


def ingresses(names):
    return [{"servicePort": port, "ingressURLFormat": f"a/{name}"} for port, name in enumerate(names, 1)]


def both(**fields):
    return {"driver": fields, "executor": fields}


def keys(*prefixes, value="a"):
    return lambda names: {"sparkConf": {prefix + name: value for prefix in prefixes for name in names}}


def mounted(names):
    return {"volumes": [{"name": name, "emptyDir": {}} for name in names]} | both(
        volumeMounts=[{"name": name, "mountPath": f"/{name}"} for name in names]
    )


def containers(names):
    return [{"name": name, "image": "a", "resources": {"requests": {f"a/{name}": 1}}} for name in names[::5]]


# Each makes a spec from a list of names. Where two lists meet in the builder, both grow.
SHAPES = {
    "claims": lambda names: {"sparkConf": claims(names) | claims(names, "executor")},
    "volumes": mounted,
    "scratch volumes": lambda names: mounted([f"spark-local-dir-{name}" for name in names]),
    "one wide scratch volume": lambda names: (
        {"volumes": [{"name": "spark-local-dir-1", "emptyDir": dict.fromkeys(names, "")}]}
        | both(volumeMounts=[{"name": "spark-local-dir-1", "mountPath": f"/{name}"} for name in names])
    ),
    "env": lambda names: both(
        env=[{"name": name, "value": f"$(SPARK_EXECUTOR_ID)$({names[0]})$(V{name})"} for name in names],
        envVars={f"V{name}": f"$({name})" for name in names},
    ),
    "chained env": lambda names: both(
        env=[
            {"name": name, "value": f"$({before})$({before})"}
            for before, name in zip(["SPARK_EXECUTOR_ID", *names], names, strict=False)
        ]
    ),
    "secrets": lambda names: both(
        secrets=[{"name": name, "path": f"/{name}"} for name in names],
        envSecretKeyRefs={name: {"name": "a", "key": "b"} for name in names},
    ),
    "references to secrets": lambda names: {
        "sparkConf": {f"spark.{name}": f"$({name})" for name in names}
        | {"spark.redaction.regex": "|".join(names)},
        "driver": {"envFrom": [{"prefix": name, "secretRef": {"name": "a"}} for name in names]},
    },
    "config maps": lambda names: both(configMaps=[{"name": name, "path": f"/{name}"} for name in names]),
    "ports": lambda names: (
        {"monitoring": {"exposeDriverMetrics": True, "prometheus": {"jmxExporterJar": "/a"}}}
        | both(ports=[{"name": name, "containerPort": 1} for name in names])
    ),
    "ingresses": lambda names: {"driverIngressOptions": ingresses(names)} | keys("spark.")(names),
    "metadata": lambda names: both(
        **{field: dict.fromkeys(names, "a") for field in ("labels", "annotations", "nodeSelector")}
    ),
    "containers": lambda names: (
        {"batchScheduler": "yunikorn"}
        | both(
            sidecars=containers(names),
            initContainers=containers([f"i{name}" for name in names]),
            template={"spec": {"containers": containers([f"c{name}" for name in names])}},
        )
    ),
    "placement": lambda names: both(
        tolerations=[{"key": name} for name in names], hostAliases=[{"ip": name} for name in names]
    ),
    "arguments": lambda names: {"arguments": names, "imagePullSecrets": names},
    "dependencies": lambda names: {"deps": {"jars": [f"local:///{name}" for name in names]}},
    "properties": keys("spark.", f"{K}node.selector.", f"{K}driver.service.label.", f"{K}driverEnv."),
    "devices": lambda names: {
        "sparkConf": {
            f"spark.driver.resource.{name}.{key}": 1 for name in names[::2] for key in ("amount", "vendor")
        }
    },
    "local directories": lambda names: {"sparkConf": {"spark.local.dir": ",".join(names)}},
    "defaults": lambda names: {
        "sparkConfigMap": "a",
        "defaults": "".join(f"spark.{name} a\n" for name in names),
    },
}


def named(count):
    return [f"n{number:05}" for number in range(count)]


def steps(fields, work=lambda fields: build(options=EVERYTHING, **fields)):
    """The lines that the work runs, and the characters that it splits."""
    count = 0

    def line(*_):
        nonlocal count
        count += 1
        return line

    def call(_, event, function):
        nonlocal count
        if event == "c_call" and function.__name__ == "split":
            count += len(function.__self__)

    tracer, profiler = sys.gettrace(), sys.getprofile()
    # A collection would run the finalizers of other tests' garbage, and they would be counted.
    gc.disable()
    sys.settrace(line)
    sys.setprofile(call)
    try:
        work(fields)
    finally:
        sys.settrace(tracer)
        sys.setprofile(profiler)
        gc.enable()
    return count


@pytest.mark.parametrize("shape", SHAPES)
def test_g8_each_further_entry_costs_the_same(shape):
    build(options=EVERYTHING, **SHAPES[shape](named(1)))
    small, medium, large = (steps(SHAPES[shape](named(count))) for count in (10, 30, 50))

    assert 0 < large - medium <= 1.02 * (medium - small)


def test_g8_the_objects_of_a_run_are_bounded():
    most = {
        "driverIngressOptions": ingresses(named(limits.DRIVER_INGRESSES)),
        "driverPodDisruptionBudget": True,
        "batchScheduler": "volcano",
    }
    run = build(options=EVERYTHING, sparkConf=claims(named(100)), **most)
    assert len([run.driver, run.config_map, *run.attachments]) == 307

    with pytest.raises(InvalidApplicationError, match="over 100 claims") as raised:
        build(sparkConf=claims(named(101)))
    assert "persistentVolumeClaim.n00100." in raised.value.field


def test_g8_claims_in_the_defaults_count_too():
    defaults = "".join(f"{key} {value}\n" for key, value in claims(named(2500)).items())

    with pytest.raises(InvalidApplicationError, match=r"^spec.sparkConfigMap\[.*over 100 claims"):
        build(sparkConfigMap="site", defaults=defaults)
