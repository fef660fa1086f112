"""A SparkApplication's status: Kubeflow's fields, and optional ones of our own."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct, field

# Without this, managedFields repeats every key and doubles the stored size.
_ATOMIC_MAP = Meta(extra_json_schema={"x-kubernetes-map-type": "atomic"})


class State(StrEnum):
    NEW = ""
    SUBMITTED = "SUBMITTED"
    RUNNING = "RUNNING"
    UNKNOWN = "UNKNOWN"
    SUCCEEDING = "SUCCEEDING"
    FAILING = "FAILING"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"
    SUBMISSION_FAILED = "SUBMISSION_FAILED"
    PENDING_RERUN = "PENDING_RERUN"
    INVALIDATING = "INVALIDATING"
    SUSPENDING = "SUSPENDING"
    SUSPENDED = "SUSPENDED"
    RESUMING = "RESUMING"

    @property
    def final(self) -> bool:
        return self in (State.COMPLETED, State.FAILED)


class _Stored(Struct, frozen=True, omit_defaults=True, rename="camel", kw_only=True):
    pass


class ApplicationState(_Stored, frozen=True, kw_only=True):
    state: State
    error_message: str = ""


class DriverInfo(_Stored, frozen=True, kw_only=True):
    pod_name: str = ""
    web_ui_service_name: str = field(default="", name="webUIServiceName")
    web_ui_port: int = field(default=0, name="webUIPort")
    web_ui_address: str = field(default="", name="webUIAddress")
    web_ui_ingress_name: str = field(default="", name="webUIIngressName")
    web_ui_ingress_address: str = field(default="", name="webUIIngressAddress")


class Condition(_Stored, frozen=True, kw_only=True):
    type: str
    status: str
    reason: str
    message: str
    last_transition_time: datetime


class ExecutorCounts(_Stored, frozen=True, kw_only=True):
    """Exact totals for the current run, however much of executorState had to be dropped."""

    pending: int = 0
    running: int = 0
    completed: int = 0
    failed: int = 0
    highest_id: int = 0


class ExecutorHealth(_Stored, frozen=True, kw_only=True):
    none_running_since: datetime | None = None
    # Why executors cannot start, while none runs.
    obstacle: str = ""
    last_failure: str = ""
    last_failure_time: datetime | None = None


class Failure(_Stored, frozen=True, kw_only=True):
    """The last words of a failed driver, which outlive its pod."""

    run_number: int
    termination_message: str = ""
    log_tail: str = ""


class Archived(_Stored, frozen=True, kw_only=True):
    """Where a run's log and final resource are kept, as s3:// URLs, and why one is missing."""

    run_number: int
    log: str = ""
    resource: str = ""
    problem: str = ""


class Requests(_Stored, frozen=True, kw_only=True):
    """What the Spark container of each pod requests."""

    driver_cores: float
    driver_memory_mib: int = field(name="driverMemoryMiB")
    executor_cores: float
    executor_memory_mib: int = field(name="executorMemoryMiB")


class Usage(_Stored, frozen=True, kw_only=True):
    """A run's requests, added up over time."""

    core_seconds: float = 0.0
    memory_gib_seconds: float = field(default=0.0, name="memoryGiBSeconds")
    counted_until: datetime


class Run(_Stored, frozen=True, kw_only=True):
    """The record that lets a driver start: its pod, and each object made for it as Kind/name."""

    driver_uid: str = field(name="driverUID")
    objects: tuple[str, ...] = ()
    requests: Requests | None = None


class Attempt(_Stored, frozen=True, kw_only=True):
    """One run, or one failure to start it. It has no end and no outcome while it lasts."""

    number: int
    submission_id: str = field(name="submissionID")
    start_time: datetime
    end_time: datetime | None = None
    outcome: str = ""
    message: str = ""
    usage: Usage | None = None


class Reconciliation(_Stored, frozen=True, kw_only=True):
    """What a pass that somebody asked for came to, and which actor made it."""

    token: str = ""
    time: datetime
    state: State
    actions: tuple[str, ...] = ()
    next_wake_up: datetime | None = None
    wake_reason: str = ""
    shard: int
    placement: str


class Status(_Stored, frozen=True, kw_only=True):
    # These two have no default so that they are always written: clients index them unguarded.
    application_state: ApplicationState
    driver_info: DriverInfo
    spark_application_id: str = ""
    submission_id: str = field(default="", name="submissionID")
    last_submission_attempt_time: datetime | None = None
    termination_time: datetime | None = None
    submission_attempts: int = 0
    execution_attempts: int = 0
    executor_state: Annotated[dict[str, str], _ATOMIC_MAP] = {}

    observed_generation: int = 0
    spec_hash: str = ""
    # Unlike the attempt counters this is never reset, so it orders all runs of the application.
    run_number: int = 0
    run: Run | None = None
    consecutive_failures: int = 0
    executor_counts: ExecutorCounts | None = None
    executor_health: ExecutorHealth | None = None
    history_url: str = field(default="", name="historyURL")
    last_failure: Failure | None = None
    archives: tuple[Archived, ...] = ()
    conditions: tuple[Condition, ...] = ()
    attempt_history: tuple[Attempt, ...] = ()
    rerun_token: str = ""
    reconcile: Reconciliation | None = None

    @property
    def state(self) -> State:
        return self.application_state.state

    def condition(self, condition_type: str) -> Condition | None:
        return next((each for each in self.conditions if each.type == condition_type), None)

    def holds(self, condition_type: str) -> bool:
        condition = self.condition(condition_type)
        return condition is not None and condition.status == "True"


NO_STATUS = Status(application_state=ApplicationState(state=State.NEW), driver_info=DriverInfo())
