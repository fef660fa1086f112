"""The fields of a role that no Spark property expresses. Kubeflow applies these in a webhook."""

from collections.abc import Iterator, Mapping
from typing import Any

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.spec.parse import field_path
from ray_operator.model.spec.roles import RoleSpec
from ray_operator.spark import metadata, spark_config_map
from ray_operator.spark.conf_volumes import conf_volumes
from ray_operator.spark.monitoring import apply_monitoring
from ray_operator.spark.names import config_map_volume_name, is_dns_subdomain
from ray_operator.spark.pod import Pod, extend, is_native, merge
from ray_operator.spark.submission import Role, Submission

_HADOOP_CONF_DIRECTORY = "/etc/hadoop/conf"


def apply_containers_and_volumes(pod: Pod, run: Submission, role: Role) -> None:
    """Comes before Spark's own steps, which look for scratch space among the mounts."""
    fields = run.role(role)
    _add_containers(pod, fields)
    from_conf = {volume.name: volume.path for volume in conf_volumes(run, role)}
    declared = {volume["name"]: volume for volume in run.spec.volumes if volume["name"] not in from_conf}
    in_template = {volume["name"] for volume in pod.spec.get("volumes", ())}
    for index, mount in enumerate(fields.volume_mounts):
        name = mount["name"]
        if name not in declared and name not in in_template and name not in from_conf:
            run.warn(
                field_path(role, "volumeMounts", index), "was dropped: it names no entry of spec.volumes"
            )
        elif from_conf.get(name) != mount["mountPath"]:
            extend(pod.container, "volumeMounts", [mount])
    used = set(_used_volumes(pod)) - in_template
    extend(pod.spec, "volumes", (volume for name, volume in declared.items() if name in used))


def _add_containers(pod: Pod, fields: RoleSpec) -> None:
    existing = {(each.get("name"), each.get("image")) for each in _containers(pod)}
    first, beside = (
        [each for each in given if (each.get("name"), each.get("image")) not in existing]
        for given in (fields.init_containers, fields.sidecars)
    )
    # A native sidecar starts before Spark and is stopped with it, which suits only those that ask for it.
    extend(pod.spec, "initContainers", [*first, *filter(is_native, beside)])
    extend(pod.spec, "containers", (each for each in beside if not is_native(each)))


def _containers(pod: Pod) -> list[Mapping[str, Any]]:
    return [*pod.spec.get("initContainers", ()), *pod.spec["containers"]]


def _used_volumes(pod: Pod) -> Iterator[str]:
    for container in _containers(pod):
        for use in (*container.get("volumeMounts", ()), *container.get("volumeDevices", ())):
            yield use["name"]


def apply_overrides(pod: Pod, run: Submission, role: Role) -> None:
    """Comes after Spark's own steps, so that these fields win."""
    fields = run.role(role)
    metadata.check_labels(fields.node_selector, role, "nodeSelector")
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
            "hadoop-configmap-volume", {"configMap": {"name": hadoop}}, _HADOOP_CONF_DIRECTORY, readOnly=True
        )
        pod.add_env("HADOOP_CONF_DIR", _HADOOP_CONF_DIRECTORY)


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
