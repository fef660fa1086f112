"""The driver and executor blocks."""

from typing import Annotated

from pydantic import AfterValidator, Field

from ray_operator.model.spec import core
from ray_operator.model.spec.base import (
    ANY_INTEGER,
    Count,
    ExecutorCount,
    Flag,
    Integer,
    PortNumber,
    Seconds,
    SpecModel,
    Text,
    TextMap,
    flag,
    listing,
    mapping,
    optional,
    text,
)

# Kubernetes treats a negative grace period as one second.
_GracePeriod = Annotated[Seconds, AfterValidator(lambda seconds: 1 if seconds < 0 else seconds)]


class Gpu(SpecModel):
    name: str = Field(description="Resource name, such as nvidia.com/gpu.")
    quantity: Integer = Field(description="Devices for each pod.")


class MountedConfigMap(SpecModel):
    name: str = Field(description="Name of the ConfigMap.")
    path: str = Field(description="Where to mount it.")


class MountedSecret(SpecModel):
    name: str = Field(description="Name of the Secret.")
    path: str = Field(description="Where to mount it.")
    secret_type: str = text(
        "GCPServiceAccount and HadoopDelegationToken add a variable that points at the mounted file."
    )


class SecretKey(SpecModel):
    name: str = Field(description="Name of the Secret.")
    key: Text = Field(description="Key within it.")


class Port(SpecModel):
    name: str = Field(description="Name of the port.")
    protocol: str = text("TCP if unset.")
    container_port: Annotated[PortNumber, ANY_INTEGER] = Field(description="Number of the port.")


class RoleSpec(SpecModel):
    template: core.PodTemplate | None = optional("Pod to start from. The other fields are applied over it.")
    image: str = text("Image for this role, in place of spec.image.")
    cores: Annotated[Count, Field(ge=1)] | None = optional("Cores that Spark uses, and the CPU request.")
    core_request: Text = text("CPU request, if it differs from cores.")
    core_limit: Text = text("CPU limit.")
    memory: Text = text("Heap size in Spark's units, such as 512m or 4g.")
    memory_overhead: Text = text("Memory requested on top of the heap.")
    memory_limit: Text = text("Memory limit, if it is to exceed the request.")
    gpu: Gpu | None = optional("Accelerators for each pod.")
    java_options: str = text("Extra JVM flags.")
    service_account: str = text("Service account of the pod.")
    labels: TextMap = mapping("Labels of the pod.")
    annotations: TextMap = mapping("Annotations of the pod.")
    env: list[core.EnvVar] = listing("Variables of the Spark container.")
    env_from: list[core.EnvFrom] = listing("ConfigMaps and Secrets to take variables from.")
    env_vars: TextMap = mapping("Variables of the Spark container, as a map.")
    env_secret_key_refs: dict[str, SecretKey] = mapping("Variables whose values come from Secrets.")
    secrets: list[MountedSecret] = listing("Secrets to mount.")
    config_maps: list[MountedConfigMap] = listing("ConfigMaps to mount.")
    volume_mounts: list[core.VolumeMount] = listing(
        "Mounts of spec.volumes. Those named spark-local-dir-* become Spark's scratch space."
    )
    ports: list[Port] = listing("Extra ports of the Spark container.")
    sidecars: list[core.Container] = listing("Containers that run beside Spark.")
    init_containers: list[core.Container] = listing("Containers that run before Spark.")
    lifecycle: core.Lifecycle | None = optional("Hooks of the Spark container.")
    security_context: core.SecurityContext | None = optional("Security settings of the Spark container.")
    pod_security_context: core.PodSecurityContext | None = optional("Security settings of the pod.")
    affinity: core.Affinity | None = optional("Affinity of the pod.")
    tolerations: list[core.Toleration] = listing("Tolerations of the pod.")
    node_selector: TextMap = mapping("Labels that the node must have.")
    scheduler_name: str = text("Scheduler that places the pod.")
    priority_class_name: str = text("Priority class of the pod.")
    host_network: Flag = flag("Use the node's network.")
    host_aliases: list[core.HostAlias] = listing("Entries for the pod's hosts file.")
    dns_config: core.DnsConfig | None = optional("Resolver settings of the pod.")
    share_process_namespace: Flag = flag("Let the containers see each other's processes.")
    termination_grace_period_seconds: _GracePeriod | None = optional("Time that the pod gets to stop.")


class DriverSpec(RoleSpec):
    pod_name: str = text("Name of the driver pod, in place of <application>-driver.")
    kubernetes_master: str = text("Address at which the driver reaches the API server.")
    service_labels: TextMap = mapping("Labels of the driver's headless service.")
    service_annotations: TextMap = mapping("Annotations of the driver's headless service.")


class ExecutorSpec(RoleSpec):
    instances: ExecutorCount | None = optional("Number of executors.")
    delete_on_termination: Flag | None = optional("Whether the driver deletes executors that have ended.")
