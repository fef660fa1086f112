"""The settings that decisions depend on, and the annotations that override them for one application."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ray_operator.engine.placement import DEDICATED, PACKED
from ray_operator.model import connect, labels, triggers
from ray_operator.model.durations import NEVER, parse_duration
from ray_operator.model.kinds import Internal, Resource
from ray_operator.model.policy import SparkPolicy
from ray_operator.model.status import learnt_memory
from ray_operator.spark.manifests import BUILT_IN, SPARK_SUBMIT, BuildOptions
from ray_operator.spark.services.selectors import namespace_selector

DURATION_OPTIONS = (
    "keep-succeeded-driver",
    "keep-failed-driver",
    "driver-start-timeout",
    "submission-timeout",
    "capacity-timeout",
    "executor-timeout",
    "run-timeout",
    "force-delete-after",
    "sidecar-timeout",
    connect.IDLE_TIMEOUT,
)
# With what a value counts as if it cannot be read.
_COUNT_OPTIONS = {"min-executors": None, "oom-retries": 0, "disruption-retries": 0}
MOST_LOG_TAIL_LINES = 200


@dataclass(frozen=True, slots=True)
class RunSettings:
    """Durations are seconds."""

    keep_succeeded_driver: float = 600.0
    keep_failed_driver: float = 86400.0
    default_time_to_live: float = NEVER
    max_retry_backoff: float = 300.0
    recheck_interval: float = 600.0
    queue_patience: float = 120.0
    driver_start_timeout: float = 900.0
    submission_timeout: float = 900.0
    capacity_timeout: float = NEVER
    executor_timeout: float = NEVER
    run_timeout: float = NEVER
    force_delete_after: float = NEVER
    idle_timeout: float = NEVER
    # How long the sidecars of a spec may outlive Spark.
    sidecar_timeout: float = 600.0
    log_tail_lines: int = 40
    archive: bool = False
    archive_timeout: float = 300.0
    finalizer: bool = False
    installation: str = "ray-operator"
    # For schedules that name no time zone.
    local_zone: str = "UTC"
    oom_retries: int = 0
    # Bytes, for one pod.
    oom_max_memory: int = 64 << 30
    disruption_retries: int = 0
    # Fewer executors for the queue to reserve than the spec asks for.
    min_executors: int | None = None
    default_policy: SparkPolicy | None = None
    # The optional controllers that do not run, and the fields of status that the installed CRD lacks.
    disabled: frozenset[Resource] = frozenset()
    unstored_fields: tuple[str, ...] = ()
    build: BuildOptions = field(default_factory=BuildOptions)

    @property
    def queueing(self) -> bool:
        return Internal.QUEUE not in self.disabled

    def overridden(self, options: Mapping[str, str]) -> tuple["RunSettings", list[str]]:
        """The policy of one application, and what is wrong with its annotations."""
        changes: dict[str, Any] = {}
        problems = []
        for name, text in sorted(options.items()):
            if name in (triggers.RECONCILE, triggers.RERUN):
                continue
            where = f"metadata.annotations[{labels.OURS}{name}]"
            if name in (labels.SUBMITTER_OPTION, learnt_memory.OPTION, connect.TOKEN):
                continue
            if name == connect.CONNECT_FROM:
                try:
                    # An empty value takes back a policy's default.
                    if text.strip():
                        namespace_selector(text)
                except ValueError as error:
                    problems.append(f"{where}: {error}; no other namespace is admitted")
                continue
            if name in _COUNT_OPTIONS:
                if text.isascii() and text.isdigit() and len(text) < 10:
                    changes[name.replace("-", "_")] = int(text)
                else:
                    # A job that may not run twice must not be repeated over a typo.
                    changes[name.replace("-", "_")] = _COUNT_OPTIONS[name]
                    problems.append(f"{where}: must be a whole number; it has no effect")
                continue
            if name == labels.PLACEMENT_OPTION:
                if text not in (DEDICATED, PACKED):
                    problems.append(f"{where}: must be {DEDICATED} or {PACKED}; ignored")
                continue
            if name == "log-tail-lines":
                valid = (
                    text.isascii() and text.isdigit() and len(text) < 4 and int(text) <= MOST_LOG_TAIL_LINES
                )
                changes["log_tail_lines"] = int(text) if valid else 0
                if not valid:
                    problems.append(
                        f"{where}: must be a number from 0 to {MOST_LOG_TAIL_LINES}; treated as 0"
                    )
                continue
            if name not in DURATION_OPTIONS:
                problems.append(f"{where}: no such option")
                continue
            try:
                seconds = parse_duration(text)
            except ValueError as error:
                # Each of these times ends in a delete, so a typo must mean waiting, not losing.
                seconds = NEVER
                problems.append(f"{where}: {error}; treated as never")
            changes[name.replace("-", "_")] = seconds
        return replace(self, **changes) if changes else self, problems


def check_options(options: Mapping[str, str]) -> list[str]:
    """For a SparkPolicy's defaults."""
    if triggering := options.keys() & {triggers.RECONCILE, triggers.RERUN}:
        return [f"{name}: is a trigger, and can have no default" for name in triggering]
    if learnt_memory.OPTION in options:
        return [f"{learnt_memory.OPTION}: belongs to one run, and can have no default"]
    if options.get(labels.SUBMITTER_OPTION, BUILT_IN) not in (BUILT_IN, SPARK_SUBMIT):
        return [f"{labels.SUBMITTER_OPTION}: must be {BUILT_IN} or {SPARK_SUBMIT}"]
    return RunSettings().overridden(options)[1]
