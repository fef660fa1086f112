"""The CRD of SparkApplication."""

from ray_operator.model.crd import AGE, SUSPEND, Column, Crd, add_run_rules
from ray_operator.model.kinds import Kind
from ray_operator.model.spec.application import SparkApplicationSpec
from ray_operator.model.status.fields import Status

CRD = Crd(
    kind=Kind.APPLICATION,
    short_name="sparkapp",
    description="A Spark application and the record of its runs.",
    spec=SparkApplicationSpec,
    status=Status,
    columns=(
        SUSPEND,
        Column("Status", ".status.applicationState.state"),
        Column("Attempts", ".status.executionAttempts"),
        Column("Start", ".status.lastSubmissionAttemptTime"),
        Column("Finish", ".status.terminationTime"),
        AGE,
    ),
    selectable=(".status.applicationState.state", ".spec.suspend"),
    amend_spec=add_run_rules,
)
