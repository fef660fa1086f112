"""Work outside the API server that a controller asks of its shard: task names, arguments and results."""

from typing import NamedTuple

from ray_operator.model.pods.records import Record
from ray_operator.model.pods.web_ui import WebUi
from ray_operator.model.status.fields import Archived
from ray_operator.model.workload import Workload

# Takes an Invocation, and runs real spark-submit to its end.
SPARK_SUBMIT = "spark-submit"

# Takes an Archive, returns at once, and posts ArchiveNews.
ARCHIVE = "archive"

# Takes a Page, and gives its body. An ApiError's message never quotes the pod.
READ_PAGE = "read-page"


class Page(NamedTuple):
    """A GET of something that a pod's web UI serves."""

    namespace: str
    pod: str
    ui: WebUi
    # With its query, and quoted.
    path: str
    # It is a further request of a reading that has had its turn.
    follows: bool = False
    # The seconds by which it may be put off while many drivers are read.
    slack: float = 0.0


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
