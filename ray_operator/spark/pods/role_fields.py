"""The fields of a role that no Spark property expresses. Kubeflow applies these in a webhook."""

from collections.abc import Mapping
from typing import Any

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.spec.parse import field_path
from ray_operator.model.spec.roles import RoleSpec
from ray_operator.spark import metadata
from ray_operator.spark.conf import spark_config_map
from ray_operator.spark.conf.monitoring import apply_monitoring
from ray_operator.spark.names import config_map_volume_name, is_dns_subdomain
from ray_operator.spark.pods.mounts import add_volumes
from ray_operator.spark.pods.pod import Pod, extend, is_native, merge
from ray_operator.spark.submission import Role, Submission

HADOOP_CONF_DIRECTORY = "/etc/hadoop/conf"


def apply_containers_and_volumes(pod: Pod, run: Submission, role: Role) -> None:
    """Runs before Spark's own steps, which look for scratch space among the mounts."""
    _add_containers(pod, run, role)
    add_volumes(pod, run, role)


def _add_containers(pod: Pod, run: Submission, role: Role) -> None:
    fields = run.role(role)
    existing = {(each.get("name"), each.get("image")): each for each in _containers(pod)}

    def is_new(container: Mapping[str, Any], field: str, index: int) -> bool:
        twin = existing.get((container.get("name"), container.get("image")))
        if twin and any(value and value != twin.get(key) for key, value in container.items()):
            cause = f"is also the name of a different container in {run.name(role, 'template')}"
            raise InvalidApplicationError(field_path(role, field, index, "name"), cause)
        return not twin

    first, beside = (
        [each for index, each in enumerate(given) if is_new(each, field, index)]
        for field, given in (("initContainers", fields.init_containers), ("sidecars", fields.sidecars))
    )
    # A native sidecar starts before Spark and is stopped with it, which suits only those that ask for it.
    extend(pod.spec, "initContainers", [*first, *filter(is_native, beside)])
    extend(pod.spec, "containers", (each for each in beside if not is_native(each)))


def _containers(pod: Pod) -> list[Mapping[str, Any]]:
    return [*pod.spec.get("initContainers", ()), *pod.spec["containers"]]


def apply_overrides(pod: Pod, run: Submission, role: Role) -> None:
    """Applies the role's other fields. Runs after Spark's own steps, so that these fields win."""
    fields = run.role(role)
    metadata.check_labels(fields.node_selector, role, "nodeSelector")
    if fields.gpu and fields.gpu.quantity > 0 and not fields.gpu.name:
        raise InvalidApplicationError(field_path(role, "gpu", "name"), "is required, such as nvidia.com/gpu")
    _mount_config_maps(pod, run, role)
    spark_config_map.mount_files(pod, run)
    extend(pod.container, "env", run.early_variables.get(role, ()))
    _apply_to_container(pod, fields)
    apply_monitoring(pod, run, role)
    _apply_to_pod(pod, fields)


def _mount_config_maps(pod: Pod, run: Submission, role: Role) -> None:
    mounted: set[str] = set()
    for index, entry in enumerate(run.role(role).config_maps):
        if not is_dns_subdomain(entry.name) or not entry.path:
            raise InvalidApplicationError(
                field_path(role, "configMaps", index), "needs the name of a ConfigMap, and a path"
            )
        name = config_map_volume_name(entry.name)
        if name not in mounted:
            extend(pod.spec, "volumes", [{"name": name, "configMap": {"name": entry.name}}])
            mounted.add(name)
        extend(pod.container, "volumeMounts", [{"name": name, "mountPath": entry.path, "readOnly": True}])
    if hadoop := run.spec.hadoop_config_map:
        pod.mount(
            "hadoop-configmap-volume", {"configMap": {"name": hadoop}}, HADOOP_CONF_DIRECTORY, readOnly=True
        )
        pod.add_env("HADOOP_CONF_DIR", HADOOP_CONF_DIRECTORY)


def _apply_to_container(pod: Pod, fields: RoleSpec) -> None:
    container = pod.container
    extend(container, "env", fields.env)
    extend(container, "envFrom", fields.env_from)
    ports = (
        {"name": port.name, "containerPort": port.container_port, "protocol": port.protocol or "TCP"}
        for port in fields.ports
    )
    extend(container, "ports", ports)
    if fields.gpu and fields.gpu.name and fields.gpu.quantity > 0:
        pod.set_resources("limits", {fields.gpu.name: str(fields.gpu.quantity)})
    if fields.security_context is not None:
        container["securityContext"] = fields.security_context
    if fields.lifecycle is not None:
        container["lifecycle"] = fields.lifecycle


def _apply_to_pod(pod: Pod, fields: RoleSpec) -> None:
    spec = pod.spec
    extend(spec, "tolerations", fields.tolerations)
    extend(spec, "hostAliases", fields.host_aliases)
    merge(spec, "nodeSelector", fields.node_selector)
    replacements = {
        "affinity": fields.affinity,
        "dnsConfig": fields.dns_config,
        "securityContext": fields.pod_security_context,
        "terminationGracePeriodSeconds": fields.termination_grace_period_seconds,
        "schedulerName": fields.scheduler_name or None,
        "shareProcessNamespace": fields.share_process_namespace or None,
    }
    spec |= {key: value for key, value in replacements.items() if value is not None}
    if fields.host_network:
        spec |= {"hostNetwork": True, "dnsPolicy": "ClusterFirstWithHostNet"}
    if fields.priority_class_name:
        spec["priorityClassName"] = fields.priority_class_name
        # The API server derives both from the class, and rejects values that differ.
        spec.pop("priority", None)
        spec.pop("preemptionPolicy", None)
