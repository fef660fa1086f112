"""The checks that spark-submit makes on the properties, and the properties that it adds."""

import re

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.spec import limits
from ray_operator.spark import metadata, names, versions
from ray_operator.spark.admission import NEEDS_SPARK_SUBMIT
from ray_operator.spark.conf.from_spec import DYNAMIC, is_dynamic
from ray_operator.spark.conf.properties import K8S
from ray_operator.spark.pods import feature_steps
from ray_operator.spark.submission import ROLES, Submission

# Stands for the main file when the main class is already on the image's class path.
NO_MAIN_FILE = "spark-internal"
TEMPLATE_DIRECTORY = "/opt/spark/pod-template"
TEMPLATE_FILE = "pod-spec-template.yml"
URI_LISTS = ("spark.jars", "spark.files", "spark.archives", "spark.submit.pyFiles")

_SCHEME = re.compile(r"([A-Za-z][-+.A-Za-z0-9]*):")
_PREFERS_POD_IP = (4, 3)
# A pod reaches the API server by a service, which has the cluster's first family. Loopback tells nothing.
_IPV4_SERVICE = re.compile(r"https://(?!127\.)[0-9.]+(:[0-9]+)?")
_NEEDS_UPLOAD = (
    "use local:// for a file in the image, or a remote URI; "
    f"uploading a file from the operator's pod {NEEDS_SPARK_SUBMIT}"
)


def set_submit_conf(run: Submission, api_server: str) -> None:
    conf = run.conf
    _check(run)
    feature_steps.check_excluded(run)
    _set_files(run)
    _set_names(run)
    conf.set("spark.master", f"k8s://{api_server}")
    conf.set("spark.submit.deployMode", "cluster")
    conf.set("spark.app.name", run.identity.name)
    conf.set("spark.app.id", run.names.application_id)
    conf.set(f"{K8S}namespace", run.identity.namespace)
    conf.set(f"{K8S}submitInDriver", True)
    conf.set(f"{K8S}resource.type", run.language)
    conf.set_default(f"{K8S}executor.podTemplateFile", f"{TEMPLATE_DIRECTORY}/{TEMPLATE_FILE}")
    conf.set_default(f"{K8S}submission.waitAppCompletion", False)
    conf.set_default(f"{K8S}memoryOverheadFactor", "0.1" if run.language == "java" else "0.4")
    if feature_steps.takes(run, "driver", "DriverService"):
        _set_host(run, api_server)
        conf.set_default("spark.driver.port", 7078)
        conf.set_default("spark.driver.blockManager.port", 7079)
    hadoop_config_map = conf.get(f"{K8S}hadoop.configMapName")
    if hadoop_config_map and feature_steps.takes(run, "driver", "HadoopConfDriver"):
        conf.set(f"{K8S}executor.hadoopConfigMapName", hadoop_config_map)


def _set_host(run: Submission, api_server: str) -> None:
    conf = run.conf
    if not run.kind.client_mode:
        conf.set("spark.driver.host", f"{driver_service_name(run)}.{run.identity.namespace}.svc")
    # Spark would put its bind address in place of the host, with no brackets, and exit if that is IPv6.
    if run.version >= _PREFERS_POD_IP and not _IPV4_SERVICE.fullmatch(api_server):
        conf.set_default(f"{K8S}executor.useDriverPodIP", False)


def driver_service_name(run: Submission) -> str:
    name = f"{run.names.resource_prefix}-driver-svc"
    return name if len(name) <= names.LABEL_LIMIT else f"spark-{run.names.unique_id}-driver-svc"


def _check(run: Submission) -> None:
    conf = run.conf
    fewest = 0 if is_dynamic(conf) else min(1, run.kind.default_executors)
    conf.integer("spark.executor.instances", 1, fewest, limits.EXECUTORS)
    conf.integer(f"{DYNAMIC}initialExecutors", 0, 0, limits.EXECUTORS)
    most = conf.integer(f"{DYNAMIC}maxExecutors", limits.EXECUTORS, 0, limits.EXECUTORS)
    if conf.integer(f"{DYNAMIC}minExecutors", 0, 0, limits.EXECUTORS) > most and is_dynamic(conf):
        raise conf.error(f"{DYNAMIC}minExecutors", "should not exceed maxExecutors")
    if conf.get(f"{K8S}container.image.pullPolicy", "Always") not in ("Always", "IfNotPresent", "Never"):
        raise conf.error(f"{K8S}container.image.pullPolicy", "should be Always, IfNotPresent or Never")
    metadata.check_selector(conf, f"{K8S}node.selector.")
    for role in ROLES:
        metadata.check_selector(conf, f"{K8S}{role}.node.selector.")
        account = f"{K8S}authenticate.{role}.serviceAccountName"
        if account in conf and not names.is_dns_subdomain(conf.get(account)):
            raise conf.error(account, "should be a lower-case DNS name")
    for pair in (
        ("spark.kerberos.keytab", "spark.kerberos.principal"),
        (f"{K8S}kerberos.tokenSecret.name", f"{K8S}kerberos.tokenSecret.itemKey"),
    ):
        for key, partner in (pair, pair[::-1]):
            if key in conf and partner not in conf:
                raise conf.error(key, f"needs {partner} too")


def _set_files(run: Submission) -> None:
    conf, main = run.conf, run.spec.main_application_file
    if not main:
        raise InvalidApplicationError("spec.mainApplicationFile", "is required")
    if not (run.by_spark_submit or run.kind.client_mode):
        if main != NO_MAIN_FILE and needs_upload(main):
            raise InvalidApplicationError("spec.mainApplicationFile", _NEEDS_UPLOAD)
        for key in URI_LISTS:
            if any(needs_upload(uri) for uri in conf.items(key)):
                raise conf.error(key, _NEEDS_UPLOAD)
    conf.set_default("spark.submit.pyFiles", "")
    if run.language != "java":
        return
    # Spark reads a missing main class from the jar, but only from one that Hadoop can open.
    if not run.spec.main_class and (main == NO_MAIN_FILE or main.startswith("local:")):
        raise InvalidApplicationError("spec.mainClass", "is required unless the main file ends in .py or .R")
    main_jars = [] if main == NO_MAIN_FILE else [main]
    conf.replace("spark.jars", ",".join(conf.items("spark.jars") + main_jars))


def needs_upload(uri: str) -> bool:
    scheme = _SCHEME.match(uri)
    return scheme is None or scheme[1].lower() == "file"


def _set_names(run: Submission) -> None:
    conf = run.conf
    pod_name, executor_prefix = f"{K8S}driver.pod.name", f"{K8S}executor.podNamePrefix"
    longest = names.SHORT_PREFIX_LIMIT if run.version == versions.SHORT_NAMES else names.EXECUTOR_PREFIX_LIMIT
    for key, default, limit in (
        (pod_name, names.default_driver_name(run.identity.name), names.SUBDOMAIN_LIMIT),
        (executor_prefix, run.names.prefix_within(longest), longest),
    ):
        if not conf.get(key):
            conf.set(key, default)
        elif len(conf.get(key)) > limit or not names.is_dns_subdomain(conf.get(key)):
            raise conf.error(key, f"should be a lower-case DNS name of at most {limit} characters")
