"""Requests to the REST API of one driver."""

from datetime import datetime
from typing import Annotated, TypeVar
from urllib.parse import quote, urlencode

import msgspec
from msgspec import Meta, Struct

from ray_operator.engine.effects import Effect, Task, send
from ray_operator.model.pods.web_ui import WebUi
from ray_operator.model.tasks import READ_PAGE, Page

T = TypeVar("T")

# For the fields of a reply. Spark's counters can go below 0 when it drops events.
Number = Annotated[float, Meta(ge=-1e20, le=1e20)]
Id = Annotated[int, Meta(ge=0, lt=2**31)]
# For a list whose rows are gone through one by one.
BOUNDED = Meta(max_length=20_000)

_APPLICATIONS = "/api/v1/applications"
# Decoding takes time and memory by the object and by the value. 10,000 executors have about half of these.
_MOST_OBJECTS, _MOST_VALUES = 100_000, 1_000_000
_NOT_SPARK = "the reply is not what a running Spark sends"


class UnreadableError(Exception):
    """Its message is for status, and never quotes the driver."""


class _Application(Struct, gc=False):
    id: Annotated[str, Meta(pattern=r"^\w[-.\w]{0,127}\Z")]


class DriverApi:
    """Serves one reading. Its effects raise UnreadableError, and nothing else."""

    def __init__(self, namespace: str, pod: str, ui: WebUi, application_id: str, slack: float = 0.0) -> None:
        self.application_id = application_id
        self.bytes_read = 0
        self._page = Page(namespace, pod, ui, "", slack=slack)

    def identify(self, expected: str) -> Effect[None]:
        """Learns the application's id. `expected` is that of the pod's label, if it has one."""
        found = yield from self._fetch(_APPLICATIONS, tuple[_Application])
        if found is None:
            raise UnreadableError("the UI's port does not serve Spark's REST API")
        # A job that sets a local master gets an id of its own.
        if expected not in ("", found[0].id) and not found[0].id.startswith("local-"):
            raise UnreadableError("an application with another id answers on the UI's port")
        self.application_id = found[0].id

    def find(self, path: str, form: type[T], **query: object) -> Effect[T | None]:
        """`path` is within the application, and quoted. A value that is a list repeats its key."""
        within = f"{path}?{urlencode(query, doseq=True)}".removesuffix("?")
        return self._fetch(f"{_APPLICATIONS}/{quote(self.application_id, safe='')}/{within}", form)

    def get(self, path: str, form: type[T], **query: object) -> Effect[T]:
        if (found := (yield from self.find(path, form, **query))) is None:
            raise UnreadableError("HTTP 404")
        return found

    def _fetch(self, path: str, form: type[T]) -> Effect[T | None]:
        if not self._page.ui.port:
            raise UnreadableError("spark.ui.enabled is false")
        page, self._page = self._page._replace(path=path), self._page._replace(follows=True)
        body, error = yield from send(Task(READ_PAGE, page))
        if error and error.code == 404:
            return None
        if error:
            raise UnreadableError(error.message)
        self.bytes_read += len(body)
        return decoded(body, form)


def decoded(body: bytes, form: type[T]) -> T:
    if body.count(b"{") > _MOST_OBJECTS or body.count(b",") > _MOST_VALUES:
        raise UnreadableError("the reply has too many values")
    try:
        return msgspec.json.decode(body, type=form)
    except (msgspec.MsgspecError, RecursionError, ValueError):
        raise UnreadableError(_NOT_SPARK) from None


def parse_time(text: str) -> float:
    """Of a time such as 2027-01-01T07:50:21.992GMT, on the driver's clock."""
    try:
        return datetime.fromisoformat(text.removesuffix("GMT") + "Z").timestamp()
    except (ValueError, OverflowError):
        raise UnreadableError(_NOT_SPARK) from None
