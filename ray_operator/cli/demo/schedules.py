"""The demo does not wait for a schedule's tick: it says when that would be, and tries one run now."""

import time
from datetime import UTC, datetime

from ray_operator.client.documents import Document
from ray_operator.client.rendering import first_run

_TICKS_SHOWN = 3


def with_schedules_as_runs(documents: list[Document]) -> tuple[list[Document], list[str]]:
    """Also returns a line about each schedule."""
    result, lines = [], []
    for document in documents:
        if document.is_schedule:
            at = time.time()
            manifest, timetable = first_run(document, document.namespace, "UTC", at)
            ticks = []
            for _ in range(_TICKS_SHOWN):
                at = timetable.after(at)
                ticks.append(f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M:%S}")
            lines.append(f"{document} is next due at {', '.join(ticks)} UTC; trying one run now")
            document = Document(document.source, manifest)
        result.append(document)
    return result, lines
