"""The spec of a v1alpha1 SparkConnect."""

from typing import Annotated

from pydantic import Field

from ray_operator.model.spec import core
from ray_operator.model.spec.application import Dependencies, DynamicAllocation, SparkApplicationSpec
from ray_operator.model.spec.base import (
    Count,
    ExecutorCount,
    Flag,
    Quantity,
    SpecModel,
    Text,
    TextMap,
    flag,
    mapping,
    optional,
    text,
)
from ray_operator.model.spec.field_names import FieldNames
from ray_operator.model.spec.roles import DriverSpec, ExecutorSpec, Gpu


class _Role(SpecModel):
    template: core.PodTemplate | None = optional("Pod to start from. The other fields are applied over it.")
    cores: Annotated[Count, Field(ge=1)] | None = optional("Cores that Spark uses, and the CPU request.")
    core_request: Quantity = text("CPU request, if it differs from cores.")
    core_limit: Quantity = text("CPU limit.")
    memory: Text = text("Heap size in Spark's units, such as 512m or 4g.")
    gpu: Gpu | None = optional("Accelerators for each pod.")


class Server(_Role):
    service: core.Service | None = optional("Service to start from, in place of a plain <name>-server.")


class Executors(_Role):
    instances: ExecutorCount | None = optional("Number of executors. By default 2.")


class SparkConnectSpec(SpecModel):
    spark_version: Text = Field(description="Version of Spark in the image.")
    image: str = text("Image of both roles, unless a template names its own.")
    spark_conf: TextMap = mapping("Spark properties.")
    hadoop_conf: TextMap = mapping("Hadoop properties, with or without the spark.hadoop. prefix.")
    server: Server = Field(default=Server(), description="The server pod, which is Spark's driver.")
    executor: Executors = Field(default=Executors(), description="The executor pods.")
    deps: Dependencies = Field(default=Dependencies(), description="What the server needs besides its image.")
    dynamic_allocation: DynamicAllocation | None = optional("Scaling of the executors.")
    suspend: Flag = flag("Stop the server. Its service stays.")


def _lacking(path: str, of_application: type[SpecModel], of_server: type[SpecModel]) -> dict[str, str]:
    absent = of_application.model_fields.keys() - {*of_server.model_fields, "driver"}
    return {f"{path}.{of_application.model_fields[name].alias}": "" for name in absent}


def _equivalents(role: str, own: str) -> dict[str, str]:
    pod = f"spec.{own}.template.spec"
    container = f"{pod}.containers[spark-kubernetes-{role}]"
    in_pod = ("affinity", "initContainers", "nodeSelector", "priorityClassName", "tolerations")
    in_container = ("env", "envFrom", "image", "securityContext", "volumeMounts")
    return {
        f"spec.{role}.memoryOverhead": f"spec.sparkConf[spark.{role}.memoryOverhead]",
        f"spec.{role}.javaOptions": f"spec.sparkConf[spark.{role}.extraJavaOptions]",
        f"spec.{role}.serviceAccount": f"{pod}.serviceAccountName",
        f"spec.{role}.podSecurityContext": f"{pod}.securityContext",
        **{f"spec.{role}.{name}": f"{pod}.{name}" for name in in_pod},
        **{f"spec.{role}.{name}": f"{container}.{name}" for name in in_container},
    }


SERVER_FIELDS = FieldNames(
    driver="server",
    renamed={"spec.driver": "spec.server", "spec.sparkConfigMap": "spark-defaults.conf"},
    lacking={
        **_lacking("spec", SparkApplicationSpec, SparkConnectSpec),
        **_lacking("spec.driver", DriverSpec, Server),
        **_lacking("spec.executor", ExecutorSpec, Executors),
        **_equivalents("driver", "server"),
        **_equivalents("executor", "executor"),
        "spec.imagePullSecrets": "spec.sparkConf[spark.kubernetes.container.image.pullSecrets]",
        "spec.volumes": "spec.server.template.spec.volumes",
    },
)
