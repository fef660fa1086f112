"""A run's place in the queue, as its status stores it."""

from datetime import datetime
from enum import StrEnum

from ray_operator.model.status.base import Stored


class ContainerShape(Stored, frozen=True, kw_only=True):
    requests: dict[str, str] = {}
    limits: dict[str, str] = {}
    # An init container that is no sidecar.
    ends_first: bool = False


class PodShape(Stored, frozen=True, kw_only=True):
    """All that a quota looks at."""

    containers: tuple[ContainerShape, ...] = ()
    # Of the pod as a whole, which take the place of its containers'.
    requests: dict[str, str] = {}
    limits: dict[str, str] = {}
    overhead: dict[str, str] = {}
    priority_class_name: str = ""
    has_deadline: bool = False
    cross_namespace_affinity: bool = False
    # By quota resource name: the pod's related objects, and requests that a quota's refusal revealed.
    charges: dict[str, str] = {}
    # Quotas that have refused the pod, and so cover it whatever their scopes seem to say.
    quotas: tuple[str, ...] = ()


class Stage(StrEnum):
    """How far an admitted run has come."""

    NO_DRIVER = ""
    PENDING = "Pending"
    RUNNING = "Running"
    # It has had an executor.
    WORKING = "Working"


class Ticket(Stored, frozen=True, kw_only=True):
    """A place in the queue, and once admitted a reservation. Without `driver`, it only keeps a run's age."""

    since: datetime
    # Breaks ties within a second.
    order: int = 0
    priority: int = 0
    # Hashes of what the user asked for, and of the resulting pod shapes.
    basis: str = ""
    size: str = ""
    driver: PodShape | None = None
    executor: PodShape | None = None
    # Whether the API server has shown both pods as it would make them.
    measured: bool = False
    # The executors that the run asks for, and once it is admitted, those that are reserved.
    executors: int = 0
    # The run's minimum of executors, if above one, and the most that Spark would ask for.
    least: int = 0
    most: int = 0
    # Whether the reservation lasts between attempts, and whether a disrupted attempt would be retried.
    permanent: bool = False
    retryable: bool = False
    # Kueue or a batch scheduler queues the run, so only the caps of policies hold it back here.
    external: bool = False
    # For viewers who may not read policies: the caps that apply, and the `shareBy` group as label=value.
    caps: tuple[str, ...] = ()
    group: str = ""
    stage: Stage = Stage.NO_DRIVER

    # The queue writes the fields from here on, and changes `executors`.
    note: str = ""
    # Since when the run is first in line, and since when capacity kept for it has been unused.
    next_since: datetime | None = None
    idle_since: datetime | None = None
    # How often younger runs went ahead because of `shareBy`, and how often queue_patience ran out for it.
    passed: int = 0
    overtaken: int = 0
    # Set for as long as others may go ahead.
    overtaken_at: datetime | None = None
    # Set before a write that grants capacity. Clearing it makes that write conflict, if still in flight.
    offered: bool = False
    admitted: bool = False
    admitted_at: datetime | None = None
    # The executors that the reservation should grow to, if `executors` is fewer.
    wanted: int = 0
    # The most executors that Spark is told of, under the cap of a policy.
    limit: int | None = None
    # Set while the unused part of the reservation is lent to other runs: the executors it had at that time.
    lent_above: int | None = None
    # Since when a quota has had no room for the run's next pod.
    refused_since: datetime | None = None
    # Until `keep_until`, executors beyond `keep` are deleted. With `keep` 0, other runs' are, for this one.
    keep: int = 0
    keep_until: datetime | None = None
    # If set, the run's actor must stop the driver, with this message.
    stop: str = ""

    def first_in_line_for(self, now: float) -> float:
        """Seconds for which the run has been first in line. Zero if it is not, or has been admitted."""
        return now - self.next_since.timestamp() if self.next_since and not self.admitted else 0.0
