"""A run's place in the queue, as its status stores it."""

from datetime import datetime
from enum import StrEnum

from ray_operator.model.stored import Stored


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
    # Under a quota's names: the objects that come with it, and what a full quota said that it requests.
    charges: dict[str, str] = {}
    # Those that have refused it, and so cover it whatever their scopes seem to say.
    quotas: tuple[str, ...] = ()


class Stage(StrEnum):
    """How far an admitted run has come."""

    NO_DRIVER = ""
    PENDING = "Pending"
    RUNNING = "Running"
    # It has had an executor.
    WORKING = "Working"


class Ticket(Stored, frozen=True, kw_only=True):
    """A place in the queue, and once admitted a reservation. With no driver, it keeps only an age."""

    since: datetime
    # Breaks ties within a second.
    order: int = 0
    priority: int = 0
    # Hashes of what the user asked for, and of the pods that this came to.
    basis: str = ""
    size: str = ""
    driver: PodShape | None = None
    executor: PodShape | None = None
    # Whether the API server has shown both pods as it would make them.
    measured: bool = False
    # How many it waits for, and once admitted how many are reserved.
    executors: int = 0
    # The fewest that it starts with if that is more than one, and the most that Spark would ask for.
    least: int = 0
    most: int = 0
    # Whether it keeps its room between attempts, and whether another attempt would follow a disruption.
    permanent: bool = False
    retryable: bool = False
    # Another system orders it, so only the caps of policies hold it back.
    external: bool = False
    # For viewers who may not read policies: the caps that it is under, and `shareBy` as label=value.
    caps: tuple[str, ...] = ()
    group: str = ""
    stage: Stage = Stage.NO_DRIVER

    # The queue writes the rest, and changes `executors`.
    note: str = ""
    # Since when it is first in line, and since when room has stood idle for it or in its reservation.
    next_since: datetime | None = None
    idle_since: datetime | None = None
    # How often younger runs went ahead because of `shareBy`, and how many times its patience ran out.
    passed: int = 0
    overtaken: int = 0
    # Set for as long as others may go ahead.
    overtaken_at: datetime | None = None
    # A write that gives it room may be on its way.
    offered: bool = False
    admitted: bool = False
    admitted_at: datetime | None = None
    # What the reservation grows to, if it is less.
    wanted: int = 0
    # The most executors that Spark is told of, under the cap of a policy.
    limit: int | None = None
    # How many executors it had when the rest of its reservation was lent out.
    lent_above: int | None = None
    # Since when a quota has had no room for its next pod.
    refused_since: datetime | None = None
    # Until then, executors beyond this many are deleted. With no number, others' are deleted for it.
    keep: int = 0
    keep_until: datetime | None = None
    # Why its driver must stop.
    stop: str = ""

    def first_in_line_for(self, now: float) -> float:
        """In seconds, which is how long its line has not moved. Zero for any other ticket."""
        return now - self.next_since.timestamp() if self.next_since and not self.admitted else 0.0
