"""Reads what a failed driver or server said last, and makes it fit to store: redacted first, and then cut."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import msgspec

from ray_operator.core.effects import Call, Effect, Lane, Outcome, Verb, send
from ray_operator.core.workload import LONGEST_LOG_TAIL, ObservedWorkload
from ray_operator.model import labels
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.records import Record
from ray_operator.model.redaction import Redactor, secrets_in
from ray_operator.model.root_cause import LINES_TO_SEARCH, RootCause, root_cause
from ray_operator.spark.given import config_maps_of, secrets_given

_LONGEST_MESSAGE = 600
_LONGEST_EXCEPTION = 400
_LONGEST_FRAME = 200


class Written(NamedTuple):
    """The spec and the policies as they are now."""

    documents: list[Any]
    # Whether the run was built from just these.
    unchanged: bool


class LastWords(NamedTuple):
    termination_message: str = ""
    log_tail: str = ""
    cause: RootCause | None = None


def read_last_words(
    observed: ObservedWorkload[Any], driver: Record, lines: int, written: Written, insist: bool = False
) -> Effect[LastWords]:
    """Keeps no text if `lines` is 0, or if the run's secrets cannot be known.

    With `insist`, a request that gets no answer ends the pass, so that it is tried again.
    """
    exists = observed.objects.get(driver.object_name) is not None
    log = (yield from _read_log(observed, driver, max(lines, LINES_TO_SEARCH), insist)) if exists else ""
    cause = root_cause(log)
    wordless = LastWords(cause=cause and cause._replace(exception="", lines=()))
    if not (lines and (log or (driver.ending and driver.ending.message))):
        return wordless
    pod = yield from _read(observed, Kind.POD, driver.name, insist)
    if pod.get("metadata", {}).get("uid") != driver.uid:
        pod = {}
    config_maps = []
    for name in config_maps_of(pod):
        config_maps.append((yield from _read(observed, Kind.CONFIG_MAP, name, insist)))
    if not (written.unchanged or (config_maps and all(config_maps))):
        return wordless
    hide = Redactor(chain(secrets_in(written.documents), secrets_given(pod, config_maps))).hide
    if cause:
        trace = tuple(_cut(each, _LONGEST_FRAME) for each in hide("\n".join(cause.lines)).split("\n"))
        cause = cause._replace(exception=_cut(hide(cause.exception), _LONGEST_EXCEPTION), lines=trace)
    tail = "\n".join(log.split("\n")[-lines - log.endswith("\n") :])
    recorded = driver.ending.message if driver.ending else ""
    message = next(_termination_messages(pod), recorded if len(recorded) < _LONGEST_MESSAGE else "")
    return LastWords(hide(message)[:_LONGEST_MESSAGE], hide(tail)[-LONGEST_LOG_TAIL:], cause)


def _read_log(observed: ObservedWorkload[Any], driver: Record, lines: int, insist: bool) -> Effect[str]:
    """The limit on bytes cuts off the end, which matters most. So long lines are read in smaller numbers."""
    while True:
        call = observed.read_log(driver, lines)
        log = yield from _body(call, insist)
        if len(log) < int(call.params["limitBytes"]):
            return log.decode(errors="replace")
        if lines == 1:
            # Its last line may end in half a secret.
            return log.rpartition(b"\n")[0].decode(errors="replace")
        lines = max(lines // 5, 1)


def _read(observed: ObservedWorkload[Any], kind: Kind, name: str, insist: bool) -> Effect[Manifest]:
    body = yield from _body(Call(Verb.GET, kind, observed.key.namespace, name, lane=Lane.CLEANUP), insist)
    return msgspec.json.decode(body or b"{}", type=Manifest)


def _body(call: Call, insist: bool) -> Effect[bytes]:
    result = yield from send(call)
    return result.unwrap() if insist and result.outcome is Outcome.UNKNOWN else result.body


def _termination_messages(pod: Manifest) -> Iterator[str]:
    """From the pod itself, because a record's long one is already cut."""
    status = pod.get("status", {})
    spark = (e for e in status.get("containerStatuses", ()) if e["name"] == labels.DRIVER_CONTAINER)
    for container in chain(spark, status.get("initContainerStatuses", ())):
        if message := container.get("state", {}).get("terminated", {}).get("message"):
            yield message


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"
