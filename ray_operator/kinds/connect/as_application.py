"""A Spark Connect server is an application's driver. This is where it differs from one."""

import re
from dataclasses import replace

from ray_operator.kinds.connect.network_policy import TOKEN_VARIABLE, token_of
from ray_operator.model import connect, labels
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Manifest
from ray_operator.model.spec.connect import SERVER_FIELDS, SparkConnectSpec
from ray_operator.model.spec.parse import checked_copy, validated
from ray_operator.spark import names, versions
from ray_operator.spark.conf.properties import K8S, Conf
from ray_operator.spark.conf.spark_submit import NO_MAIN_FILE
from ray_operator.spark.manifests import BUILT_IN, BuildOptions
from ray_operator.spark.pods.pod import CONTAINER_NAMES, spark_container, spark_index
from ray_operator.spark.submission import ROLES, KindOptions, Submission, Token

_MAIN_CLASS = "org.apache.spark.sql.connect.service.SparkConnectServer"
_TOKEN_PROPERTY = "spark.connect.authenticate.token"
_TOKEN_FIELD = f"metadata.annotations[{labels.OURS}{connect.TOKEN}]"
_SECRET_KEY = re.compile(r"[-._a-zA-Z0-9]{1,253}")
_STOCK_IMAGE = re.compile(r"((.*/)?apache/|(docker\.io/)?(library/)?)spark(-py)?([:@].*)?")
_SHIPS_SERVER = _HAS_TOKENS = (4, 0)
# Fields that a policy may set for jobs, and that would be useless on a server or break it.
_FOR_JOBS = frozenset(
    tuple(name.split("."))
    for name in (
        *("arguments", "mainApplicationFile", "mainClass", "driver.podName"),
        *("batchScheduler", "batchSchedulerOptions", "driverPodDisruptionBudget"),
        *("driverIngressOptions", "sparkUIOptions", "restartPolicy", "timeToLiveSeconds"),
    )
)


def application_spec(name: str, given: Manifest, token: str | None) -> Manifest:
    """The same server as a SparkApplication's spec, with no defaults yet, so that a policy's can apply."""
    if not names.is_service_name(connect.server_name(name)):
        cause = "should be at most 56 lower-case letters, digits and dashes, and start with a letter"
        raise InvalidApplicationError("metadata.name", cause)
    parsed = validated(SparkConnectSpec, checked_copy(given))
    if not parsed.spark_version:
        raise InvalidApplicationError("spec.sparkVersion", "is required")
    spec = parsed.model_dump(
        by_alias=True, exclude_unset=True, exclude={"suspend": True, "server": {"service"}}
    )
    spec |= {"mainClass": _MAIN_CLASS, "mainApplicationFile": NO_MAIN_FILE}
    spec["driver"] = spec.pop("server", {}) | {"podName": connect.server_name(name)}
    # Kubeflow sets it whatever sparkConf says, so its manifests may hold anything there.
    spec["sparkConf"] = {k: v for k, v in parsed.spark_conf.items() if k != "spark.driver.bindAddress"}
    spec["hadoopConf"] = {key.removeprefix("spark.hadoop."): each for key, each in parsed.hadoop_conf.items()}
    for role in ROLES:
        containers = spec.get(role, {}).get("template", {}).get("spec", {}).get("containers") or [{}]
        if image := containers[spark_index(containers, role, CONTAINER_NAMES[role])].get("image"):
            spec[role]["image"] = image
    if token is not None:
        spec["driver"]["envSecretKeyRefs"] = {TOKEN_VARIABLE: _token_reference(parsed, token)}
    return spec


def server_options(options: BuildOptions, token: str | None) -> BuildOptions:
    kind = KindOptions(
        fields=SERVER_FIELDS,
        client_mode=True,
        default_executors=2,
        ignored=_FOR_JOBS,
        token=None if token is None else Token(labels.OURS + connect.TOKEN, TOKEN_VARIABLE, _TOKEN_PROPERTY),
        adjust_conf=_set_server_conf,
        adjust_driver=_make_server,
    )
    # spark-submit refuses a server in cluster mode, and the server's own service exposes its UI.
    plain = replace(options, enable_ui_service=False, resize_executors=False, default_batch_scheduler="")
    return replace(plain, submitter=BUILT_IN, kind=kind)


def grpc_port(conf: Conf) -> int:
    return conf.port("spark.connect.grpc.binding.port", connect.PORT)


def _set_server_conf(run: Submission) -> None:
    conf = run.conf
    # Each pod needs a new prefix, or its executors' names would clash with leftovers.
    conf.remove(f"{K8S}executor.podNamePrefix")
    # Without an interval, lost executors add up over the server's whole life, and end it.
    conf.set_default("spark.executor.failuresValidityInterval", "1h")
    # Only for stock images: another may have the jar already, on a cluster that cannot download it.
    is_stock = _STOCK_IMAGE.fullmatch(conf.get(f"{K8S}driver.container.image"))
    has_jar = "spark-connect" in conf.get("spark.jars") + conf.get("spark.jars.packages")
    if run.version < _SHIPS_SERVER and is_stock and not has_jar:
        scala = "2.13" if "scala2.13" in conf.get(f"{K8S}driver.container.image") else "2.12"
        package = f"org.apache.spark:spark-connect_{scala}:{'.'.join(map(str, run.version))}"
        conf.replace("spark.jars.packages", ",".join([*conf.items("spark.jars.packages"), package]))


def _make_server(pod: Manifest, run: Submission) -> None:
    pod["metadata"]["labels"][labels.SPARK_ROLE] = labels.SERVER_ROLE
    probe = {"tcpSocket": {"port": grpc_port(run.conf)}, "periodSeconds": 2, "failureThreshold": 10}
    spark_container(pod, "driver").setdefault("readinessProbe", probe)


def require_token(pod: Manifest, conf: Conf, reference: str) -> None:
    """Checks the built pod, since a policy, a template or a property can each take the token away."""
    if _TOKEN_PROPERTY in conf:
        rival = SERVER_FIELDS.name(conf.field(_TOKEN_PROPERTY))
        raise InvalidApplicationError(_TOKEN_FIELD, f"would lose to {rival}")
    if token_of(pod) != connect.token_secret(reference):
        cause = f"would not reach the server: its variable {TOKEN_VARIABLE} is replaced or left out"
        raise InvalidApplicationError(_TOKEN_FIELD, cause)


def _token_reference(spec: SparkConnectSpec, reference: str) -> Manifest:
    name, key = connect.token_secret(reference)
    if not (names.is_dns_subdomain(name) and _SECRET_KEY.fullmatch(key)):
        raise InvalidApplicationError(_TOKEN_FIELD, "should name a Secret, as name or name/key")
    if versions.version_of(spec.spark_version) < _HAS_TOKENS:
        raise InvalidApplicationError(_TOKEN_FIELD, "needs Spark 4.0 or later; an older server would be open")
    return {"name": name, "key": key}
