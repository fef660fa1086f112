"""The CRD of SparkConnect."""

from ray_operator.kinds.connect.api import ConnectStatus
from ray_operator.model.crd import AGE, Column, Crd
from ray_operator.model.kinds import Kind
from ray_operator.model.spec.connect import SparkConnectSpec

CRD = Crd(
    kind=Kind.CONNECT,
    short_name="sparkconn",
    description="A Spark Connect server, which is kept running.",
    spec=SparkConnectSpec,
    status=ConnectStatus,
    columns=(AGE, Column("Status", ".status.state"), Column("PodName", ".status.server.podName")),
    selectable=(".status.state", ".spec.suspend"),
    amend_spec=lambda spec: spec["required"].extend(("server", "executor")),
)
