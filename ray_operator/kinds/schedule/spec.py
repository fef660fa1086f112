"""The spec of a v1beta2 ScheduledSparkApplication."""

from typing import Annotated, Literal

from pydantic import Field

from ray_operator.model.spec.application import SparkApplicationSpec
from ray_operator.model.spec.base import ANY_INTEGER, ANY_STRING, Count, Flag, SpecModel, flag, text

_Limit = Annotated[Count, ANY_INTEGER]


class ScheduleRules(SpecModel):
    """A schedule's spec without its template, which each run validates for itself."""

    schedule: str = Field(description="Five cron fields, a name such as @daily, or @every and a duration.")
    time_zone: str = text("An IANA name such as Europe/Berlin. By default the operator's.")
    suspend: Flag = flag("Starts no runs on the clock while true. Live runs continue.")
    concurrency_policy: Annotated[Literal["", "Allow", "Forbid", "Replace"], ANY_STRING] = text(
        "Allow (the default), Forbid or Replace: for a run that is due before the newest has finished."
    )
    successful_run_history_limit: _Limit = Field(1, description="Completed runs to keep. By default 1.")
    failed_run_history_limit: _Limit = Field(1, description="Failed runs to keep. By default 1.")


class ScheduledSparkApplicationSpec(ScheduleRules):
    template: SparkApplicationSpec = Field(description="The spec of each run.")
