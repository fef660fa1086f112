"""G1 across `kubectl replace --force`: a new resource waits for the pods of the one it replaces."""

from ray_operator.engine.effects import Effect
from ray_operator.model.kinds import Kind
from ray_operator.model.pods.records import Record, Role, record_from
from ray_operator.model.wire import WireObject
from ray_operator.run.create.refusals import held_by_predecessor
from ray_operator.run.facts import PredecessorsLeft
from ray_operator.run.observed import ObservedRun
from ray_operator.run.ownership import claimed_by
from ray_operator.run.searches import list_pods

_READ_AT_ONCE = 32


def wait_for_predecessors(observed: ObservedRun) -> Effect[None]:
    """Raises RefusedError while one of them lives. Their own actor deletes them; this one only looks."""
    while (left := observed.last(PredecessorsLeft)) and (names := left.names) is not None:
        if not names:
            # Also after the last has gone, since their driver may have made more meanwhile.
            yield PredecessorsLeft((yield from _list(observed)) or None)
            continue
        batch = names[:_READ_AT_ONCE]
        for wire in (yield from observed.read_objects((Kind.POD, name) for name in batch)):
            if wire and _is_predecessors(observed, wire) and _is_on_its_way_out(record_from(Kind.POD, wire)):
                raise held_by_predecessor(Kind.POD, wire)
        yield PredecessorsLeft(names[_READ_AT_ONCE:])


def _list(observed: ObservedRun) -> Effect[list[str]]:
    pods: list[Record] = []

    def take(wire: WireObject) -> None:
        if _is_predecessors(observed, wire):
            pods.append(record_from(Kind.POD, wire))

    yield from list_pods(observed, take)
    # An orphan delete asks for a run to go on, and nothing would ever end the wait for it.
    orphaned = {each.submission_id for each in pods if each.role is Role.DRIVER and not each.owner}
    return [each.name for each in pods if each.submission_id not in orphaned and _is_on_its_way_out(each)]


def _is_predecessors(observed: ObservedRun, wire: WireObject) -> bool:
    key = claimed_by(Kind.POD, wire.metadata, observed.kind)
    return key is not None and key.name == observed.key.name and key.uid != observed.key.uid


def _is_on_its_way_out(pod: Record) -> bool:
    return not pod.ending and bool(pod.owner or pod.deletion)
