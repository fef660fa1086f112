"""The CRD of ScheduledSparkApplication."""

from ray_operator.kinds.schedule.api import ScheduledSparkApplicationSpec, ScheduleStatus
from ray_operator.model.crd import AGE, SUSPEND, Column, Crd, add_run_rules
from ray_operator.model.kinds import Kind

CRD = Crd(
    kind=Kind.SCHEDULE,
    short_name="scheduledsparkapp",
    description="Creates a SparkApplication at the times of a schedule.",
    spec=ScheduledSparkApplicationSpec,
    status=ScheduleStatus,
    columns=(
        Column("Schedule", ".spec.schedule"),
        Column("TimeZone", ".spec.timeZone"),
        SUSPEND,
        Column("Last Run", ".status.lastRun", "date"),
        Column("Last Run Name", ".status.lastRunName"),
        AGE,
    ),
    selectable=(".status.scheduleState", ".spec.suspend"),
    amend_spec=lambda spec: add_run_rules(spec["properties"]["template"]),
)
