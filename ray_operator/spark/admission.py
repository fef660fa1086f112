"""What an application may not ask for: Kubeflow's admission rules, and what this builder cannot do."""

import re

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.spec import SparkApplicationSpec, cel_rules
from ray_operator.model.spec.parse import field_path
from ray_operator.spark.conf.properties import K8S
from ray_operator.spark.metadata import is_reserved
from ray_operator.spark.submission import ROLES, Submission

_VERSION = re.compile(r"v?([0-9]{1,6})(\.[0-9]+){0,2}([-+][-+.0-9A-Za-z]+)?")

NEEDS_SPARK_SUBMIT = "needs the annotation ray-operator.dev/submitter: spark-submit"
_READS_A_FILE = "is not supported: it names a file of the operator's pod"
_REFUSED_KEYS = {
    **cel_rules.FORBIDDEN_KEYS,
    "spark.remote": "is not allowed: the operator sets the master",
    "spark.driver.bindAddress": "is not allowed: the driver binds to its pod's address",
}
# In cluster mode, the process that submits reads these, and that is the operator.
_READ_BY_SUBMITTER = {
    f"{K8S}kerberos.krb5.path": f"{NEEDS_SPARK_SUBMIT}; or use {K8S}kerberos.krb5.configMapName",
    **{f"{K8S}{role}.podTemplateFile": f"{_READS_A_FILE}; use spec.{role}.template" for role in ROLES},
    **{f"{K8S}{role}.pod.featureSteps": NEEDS_SPARK_SUBMIT for role in ROLES},
    **{
        f"{K8S}authenticate.driver.{file}": f"{_READS_A_FILE}; use {K8S}authenticate.driver.mounted.{file}"
        for file in ("caCertFile", "clientKeyFile", "clientCertFile")
    },
}
# Harmless, so it is dropped and not refused: Spark uses this file by default.
_USUAL_AUTHORITY = (
    f"{K8S}authenticate.driver.caCertFile",
    "/var/run/secrets/kubernetes.io/serviceaccount/ca.crt",
)


def admit(run: Submission) -> None:
    spec = run.spec
    for key, value in spec.spark_conf.items():
        cause = conf_refusal(run, key, value)
        if cause and not (run.by_spark_submit and NEEDS_SPARK_SUBMIT in cause):
            raise InvalidApplicationError(field_path("sparkConf", key), cause)
    _check_versions(spec)
    if spec.node_selector and (spec.driver.node_selector or spec.executor.node_selector):
        raise InvalidApplicationError("spec.nodeSelector", cel_rules.TWO_NODE_SELECTORS)
    _check_driver_ingresses(spec)


def drop_submitter_options(run: Submission) -> None:
    """Drops what only concerns the process that submits, such as credentials, which no ConfigMap may hold."""
    conf = run.conf
    if run.spec.mode == "client" and not run.kind.client_mode:
        run.warn("spec.mode", "the driver runs in a pod of its own, as in cluster mode")
    for key in list(conf.values):
        if key in (f"{K8S}context", _USUAL_AUTHORITY[0]) or key.startswith(f"{K8S}authenticate.submission."):
            run.warn(conf.field(key), "was dropped: the operator sets up this connection")
            conf.remove(key)
        elif run.kind.client_mode and key in _READ_BY_SUBMITTER and not key.startswith(f"{K8S}executor."):
            run.warn(conf.field(key), "has no effect: Spark does not read it in client mode")


def conf_refusal(run: Submission, key: str, value: str) -> str:
    """Why the run may not have this property, if it may not."""
    fields = run.kind.fields
    if field := cel_rules.SET_BY_FIELD.get(key):
        return f"is not allowed: use {fields.name(field)}" if fields.has(field) else "is not allowed"
    if key in _REFUSED_KEYS:
        return _REFUSED_KEYS[key]
    if key == f"{K8S}namespace" and value != run.identity.namespace:
        return "is not allowed to differ from the application's namespace"
    if not run.kind.client_mode:
        if key in _READ_BY_SUBMITTER and (key, value) != _USUAL_AUTHORITY:
            return _READ_BY_SUBMITTER[key]
        if key in ("spark.kerberos.keytab", "spark.yarn.keytab") and not value.startswith("local:"):
            return f"a Kerberos login {NEEDS_SPARK_SUBMIT}; or mount the keytab and give a local:// URI"
    if key == f"{K8S}executor.decommissionLabel" and is_reserved(value.strip()):
        return "is not allowed to name a label of the operator or of Spark"
    return ""


def _check_versions(spec: SparkApplicationSpec) -> None:
    version = _VERSION.fullmatch(spec.spark_version)
    # Executors always get their labels and pod fields through a template.
    if version and int(version[1]) < 3:
        raise InvalidApplicationError("spec.sparkVersion", "should be 3.0.0 or later: pod templates need it")
    if spec.spark_version and not version and (spec.driver.template or spec.executor.template):
        raise InvalidApplicationError(
            "spec.sparkVersion", "should be a version such as 4.0.1 when a pod template is given"
        )
    if spec.python_version not in ("", "2", "3"):
        raise InvalidApplicationError("spec.pythonVersion", "should be 2 or 3")


def _check_driver_ingresses(spec: SparkApplicationSpec) -> None:
    seen: set[tuple[str, object]] = set()
    for index, entry in enumerate(spec.driver_ingress_options):
        for field, value in (
            ("servicePort", entry.service_port),
            ("ingressURLFormat", entry.ingress_url_format),
        ):
            if not value or (field, value) in seen:
                cause = cel_rules.REPEATED if value else cel_rules.REQUIRED
                raise InvalidApplicationError(field_path("driverIngressOptions", index, field), cause)
            seen.add((field, value))
