"""Turns the fields of a spec into Spark properties, in Kubeflow's order of precedence."""

from collections.abc import Mapping

from pydantic.alias_generators import to_snake

from ray_operator.model import labels
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.spec.parse import field_path
from ray_operator.spark import metadata
from ray_operator.spark.conf.properties import K8S, Conf
from ray_operator.spark.names import is_dns_label
from ray_operator.spark.pods.pod import template_container
from ray_operator.spark.pods.volumes import set_local_dir_volumes
from ray_operator.spark.submission import ROLES, Role, Submission

ENV_PREFIXES = {"driver": f"{K8S}driverEnv.", "executor": "spark.executorEnv."}
DYNAMIC = "spark.dynamicAllocation."
# The property of each field of spec.deps.
DEPENDENCIES = {
    "jars": "spark.jars",
    "files": "spark.files",
    "pyFiles": "spark.submit.pyFiles",
    "archives": "spark.archives",
    "packages": "spark.jars.packages",
    "excludePackages": "spark.jars.excludes",
    "repositories": "spark.jars.repositories",
}

VERSION_PLACEHOLDER = "{{SPARK_VERSION}}"
_ATTRIBUTES = {field: to_snake(field) for field in DEPENDENCIES}
_SECRET_VARIABLES = {
    "GCPServiceAccount": ("GOOGLE_APPLICATION_CREDENTIALS", "key.json"),
    "HadoopDelegationToken": ("HADOOP_TOKEN_FILE_LOCATION", "hadoop.token"),
}


def set_spec_conf(run: Submission, application_labels: Mapping[str, str]) -> None:
    spec, conf = run.spec, run.conf
    conf.set_if_given(f"{K8S}container.image", spec.image, "image")
    conf.set_if_given(f"{K8S}container.image.pullPolicy", spec.image_pull_policy, "imagePullPolicy")
    conf.set_if_given(
        f"{K8S}container.image.pullSecrets", ",".join(spec.image_pull_secrets), "imagePullSecrets"
    )
    conf.set_if_given(f"{K8S}pyspark.pythonVersion", spec.python_version, "pythonVersion")
    conf.set_if_given(f"{K8S}memoryOverheadFactor", spec.memory_overhead_factor, "memoryOverheadFactor")
    conf.set_all("", spec.spark_conf, "sparkConf")
    conf.set_all("spark.hadoop.", spec.hadoop_conf, "hadoopConf")
    for role in ROLES:
        _set_container(run, role)
        _set_metadata(run, role, application_labels)
        _set_environment(run, role)
        set_local_dir_volumes(run, role)
    _set_driver_only(run)
    conf.set_all(f"{K8S}node.selector.", spec.node_selector, "nodeSelector")
    _set_executor_count(run)
    _set_dependencies(run)


def set_default_account(run: Submission, account: str) -> None:
    template = (run.spec.driver.template or {}).get("spec", {})
    if account and not (template.get("serviceAccountName") or template.get("serviceAccount")):
        run.conf.set_default(f"{K8S}authenticate.driver.serviceAccountName", account)


def _set_container(run: Submission, role: Role) -> None:
    conf, fields = run.conf, run.role(role)
    image = fields.image or run.spec.image or template_container(run, role).get("image", "")
    if not image:
        raise InvalidApplicationError("spec.image", f"is required unless {run.name(role, 'image')} is set")
    if image != image.strip():
        raise InvalidApplicationError(
            field_path(role, "image") if fields.image else "spec.image", "should have no blanks around it"
        )
    if VERSION_PLACEHOLDER in image and not run.spec.spark_version:
        raise InvalidApplicationError(
            "spec.sparkVersion", f"is required for {VERSION_PLACEHOLDER} in an image"
        )
    image = image.replace(VERSION_PLACEHOLDER, run.spec.spark_version)
    conf.set(f"{K8S}{role}.container.image", image, role, "image")
    conf.set_if_given(f"spark.{role}.cores", fields.cores, role, "cores")
    conf.set_if_given(f"spark.{role}.memory", fields.memory, role, "memory")
    conf.set_if_given(f"spark.{role}.memoryOverhead", fields.memory_overhead, role, "memoryOverhead")
    conf.set_if_given(f"{K8S}{role}.request.cores", fields.core_request, role, "coreRequest")
    conf.set_if_given(f"{K8S}{role}.limit.cores", fields.core_limit, role, "coreLimit")
    conf.set_if_given(f"spark.{role}.extraJavaOptions", fields.java_options, role, "javaOptions")
    conf.set_if_given(
        f"{K8S}authenticate.{role}.serviceAccountName", fields.service_account, role, "serviceAccount"
    )
    conf.set_default(f"spark.{role}.cores", 1)
    conf.set_default(f"spark.{role}.memory", "1g")


def _set_metadata(run: Submission, role: Role, application_labels: Mapping[str, str]) -> None:
    conf, fields = run.conf, run.role(role)
    label_prefix, annotation_prefix = f"{K8S}{role}.label.", f"{K8S}{role}.annotation."
    for key, value in application_labels.items():
        # With its labels on the pods too, Kueue would queue each pod a second time.
        if not key.startswith("kueue.x-k8s.io/"):
            conf.set(label_prefix + key, value)
    conf.set_all(label_prefix, fields.labels, role, "labels")
    conf.set_all(annotation_prefix, fields.annotations, role, "annotations")
    metadata.screen_conf(conf, label_prefix, is_label=True)
    metadata.screen_conf(conf, annotation_prefix, is_label=False)
    conf.set_all(label_prefix, run.identity.labels() | {labels.LAUNCHED: "true"})
    conf.set_all(annotation_prefix, run.identity.annotations())


def _set_environment(run: Submission, role: Role) -> None:
    conf, fields = run.conf, run.role(role)
    conf.set_all(ENV_PREFIXES[role], fields.env_vars, role, "envVars")
    references = {name: f"{each.name}:{each.key}" for name, each in fields.env_secret_key_refs.items()}
    conf.set_all(f"{K8S}{role}.secretKeyRef.", references, role, "envSecretKeyRefs")
    paths: dict[str, str] = {}
    for index, secret in enumerate(fields.secrets):
        if paths.setdefault(secret.name, secret.path) != secret.path:
            cause = (
                "is listed with another path too, and Spark mounts a Secret once; use volumeMounts for more"
            )
            raise InvalidApplicationError(field_path(role, "secrets", index, "name"), cause)
        conf.set(f"{K8S}{role}.secrets.{secret.name}", secret.path, role, "secrets", index)
        if secret.secret_type in _SECRET_VARIABLES:
            variable, file = _SECRET_VARIABLES[secret.secret_type]
            conf.set(
                ENV_PREFIXES[role] + variable, f"{secret.path.rstrip('/')}/{file}", role, "secrets", index
            )
    for name, path in conf.under(f"{K8S}{role}.secrets.").items():
        if not path or not is_dns_label(f"{name}-volume"):
            raise conf.error(
                f"{K8S}{role}.secrets.{name}",
                "needs a path, and a name that suits a volume: at most 56 characters, and no dot",
            )


def _set_driver_only(run: Submission) -> None:
    conf, driver = run.conf, run.spec.driver
    conf.set_if_given(f"{K8S}driver.pod.name", driver.pod_name, "driver", "podName")
    conf.set_if_given(f"{K8S}driver.master", driver.kubernetes_master, "driver", "kubernetesMaster")
    label_prefix, annotation_prefix = f"{K8S}driver.service.label.", f"{K8S}driver.service.annotation."
    conf.set_all(label_prefix, driver.service_labels, "driver", "serviceLabels")
    conf.set_all(annotation_prefix, driver.service_annotations, "driver", "serviceAnnotations")
    metadata.screen_conf(conf, label_prefix, is_label=True)
    metadata.screen_conf(conf, annotation_prefix, is_label=False)


def _set_executor_count(run: Submission) -> None:
    conf, executor, dynamic = run.conf, run.spec.executor, run.spec.dynamic_allocation
    conf.set_if_given("spark.executor.instances", executor.instances, "executor", "instances")
    conf.set_if_given(
        f"{K8S}executor.deleteOnTermination",
        executor.delete_on_termination,
        "executor",
        "deleteOnTermination",
    )
    if dynamic is not None and dynamic.enabled:
        for key, field, value in (
            ("enabled", "enabled", True),
            ("initialExecutors", "initialExecutors", dynamic.initial_executors),
            ("minExecutors", "minExecutors", dynamic.min_executors),
            ("maxExecutors", "maxExecutors", dynamic.max_executors),
            (
                "shuffleTracking.enabled",
                "shuffleTrackingEnabled",
                dynamic.shuffle_tracking_enabled is not False,
            ),
            ("shuffleTracking.timeout", "shuffleTrackingTimeout", dynamic.shuffle_tracking_timeout),
        ):
            conf.set_if_given(DYNAMIC + key, value, "dynamicAllocation", field)
    if not is_dynamic(conf):
        conf.set_default("spark.executor.instances", run.kind.default_executors)


def is_dynamic(conf: Conf) -> bool:
    return conf.flag(f"{DYNAMIC}enabled") or conf.flag("spark.streaming.dynamicAllocation.enabled")


def _set_dependencies(run: Submission) -> None:
    deps = run.spec.deps
    for field, key in DEPENDENCIES.items():
        run.conf.set_if_given(key, ",".join(getattr(deps, _ATTRIBUTES[field])), "deps", field)
