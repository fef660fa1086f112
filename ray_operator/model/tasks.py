"""Work outside the API server that a controller asks of its shard: task names, arguments and results."""

from typing import NamedTuple

from ray_operator.model.pods.records import Record
from ray_operator.model.status.fields import Archived
from ray_operator.model.workload import Workload

# Takes an Invocation, and runs real spark-submit to its end.
SPARK_SUBMIT = "spark-submit"

# Takes an Archive, returns at once, and posts ArchiveNews.
ARCHIVE = "archive"


class Archive(NamedTuple):
    """Copies a run's log, and the application as it is now, to the store."""

    application: Workload
    run_number: int
    driver: Record | None
    timeout: float
    # The failed executors that were kept.
    executors: tuple[Record, ...] = ()


class ArchiveNews(NamedTuple):
    run_number: int
    problem: str = ""
    # None while it is still being tried.
    result: Archived | None = None
