"""The CRD of SparkPolicy."""

from ray_operator.model.crd import AGE, Column, Crd
from ray_operator.model.kinds import Kind
from ray_operator.model.policy import PolicyStatus
from ray_operator.model.spec.policy import SparkPolicySpec

CRD = Crd(
    kind=Kind.POLICY,
    short_name="sparkpol",
    description="Defaults, overrides and limits for the Spark applications of a namespace.",
    spec=SparkPolicySpec,
    status=PolicyStatus,
    columns=(Column("State", ".status.state"), AGE),
    go_types=False,
)
