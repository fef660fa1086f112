"""The runs of a schedule share any fixed name in its template, so a finished one must give it up.

The new run only ends the old one's retention. The old one's own actor archives and deletes, as ever (G5).
"""

import msgspec

from ray_operator.engine.effects import Call, Effect, Lane, Outcome, Verb, send, send_all
from ray_operator.kinds.application.api import Application, application_from
from ray_operator.kinds.application.observed import ObservedApplication
from ray_operator.kinds.schedule.api import owning_schedule
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.model.status.fields import State
from ray_operator.model.wire import WireObject, decode_object
from ray_operator.run.create.refusals import RefusedError, Severity
from ray_operator.run.ownership import claimed_by

_NO_RETENTION = "0s"


def wait_for_earlier_run(observed: ObservedApplication, kind: Kind, holder: WireObject) -> Effect[None]:
    """Raises RefusedError if the object belongs to another run of the same schedule."""
    if (earlier := (yield from _run_of_same_schedule(observed, kind, holder))) is None:
        return
    namespace, name, _ = earlier.key
    option = "keep-succeeded-driver" if earlier.status.state is State.COMPLETED else "keep-failed-driver"
    finished = earlier.status.state.final and not earlier.superseded
    if finished and earlier.options.get(option) != _NO_RETENTION:
        # The version keeps this from a run that has been started again meanwhile.
        metadata = {
            "resourceVersion": str(earlier.version),
            "annotations": {labels.OURS + option: _NO_RETENTION},
        }
        body = msgspec.json.encode({"metadata": metadata})
        result = yield from send(Call(Verb.PATCH, Kind.APPLICATION, namespace, name, body, lane=Lane.SUBMIT))
        if result.error and result.outcome not in (Outcome.GONE, Outcome.CONFLICT):
            raise _waiting(f"cannot end the retention of {name}: {result.error}")
    raise _waiting(
        f"waiting for {name}, another run of this schedule, to give up {kind.lower()} {holder.metadata.name}"
    )


def _run_of_same_schedule(
    observed: ObservedApplication, kind: Kind, holder: WireObject
) -> Effect[Application | None]:
    # Kubeflow's drivers lack our labels.
    owners = (each for each in holder.metadata.owner_references if each.kind == Kind.APPLICATION)
    owner = claimed_by(kind, holder.metadata, Kind.APPLICATION) or next(owners, None)
    if owner is None or not (observed.resource and labels.SCHEDULE_NAME in observed.resource.labels):
        return None
    calls = tuple(
        Call(Verb.GET, Kind.APPLICATION, observed.key.namespace, name, lane=Lane.SUBMIT)
        for name in (observed.key.name, owner.name)
    )
    bodies = [result.unwrap_if_found() for result in (yield from send_all(calls))]
    ours, theirs = (decode_object(body) if body else WireObject() for body in bodies)
    schedule = owning_schedule(ours.metadata)
    same = schedule and schedule == owning_schedule(theirs.metadata) and theirs.metadata.uid == owner.uid
    return application_from(theirs) if same else None


def _waiting(message: str) -> RefusedError:
    return RefusedError(Severity.BLOCKED, "NameTaken", message)
