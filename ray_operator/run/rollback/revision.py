"""The good spec's ControllerRevision. A resource has at most one, since its name is fixed (G4)."""

import hashlib

import msgspec

from ray_operator.engine.effects import Call, Effect, Outcome, Verb, send
from ray_operator.engine.messages import Retry
from ray_operator.model import labels
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.run import LABEL_SCHEMES
from ray_operator.model.status.rollback import GoodSpec
from ray_operator.model.wire import Metadata, Wire
from ray_operator.model.workload import Workload
from ray_operator.run.facts import Finding
from ray_operator.run.observed import ObservedRun
from ray_operator.run.step import RunStep

_RETRY_INTERVAL = 60.0


class Kept(Finding, frozen=True):
    """Its basis is the good spec's digest."""

    at: float
    # None if neither the revision nor the resource has it.
    spec: bytes | None
    # Why the revision could not be made.
    problem: str = ""


class Dropped(Finding, frozen=True):
    """Its basis is the resource's version."""


class _Revision(Wire):
    metadata: Metadata
    data: object = None


def as_good(resource: Workload, generation: int) -> GoodSpec:
    name = resource.key.name
    return GoodSpec(
        revision=f"{name[:200].rstrip('.-')}-good-{_digest([resource.kind, name])[:8]}",
        generation=generation,
        spec_hash=resource.spec_hash,
        digest=_digest(_data(resource.spec)),
    )


def good_spec_of(observed: ObservedRun, resource: Workload) -> bytes | None:
    good = resource.status.good_spec
    kept = good and observed.finding(Kept, good.digest)
    return kept.spec if kept else None


def revision_problems(step: RunStep) -> list[str] | None:
    """Why the good spec is not kept, as a problem of its option. None until that has been tried."""
    if not (good := step.status.good_spec):
        return []
    if (kept := step.observed.finding(Kept, good.digest)) is None:
        return None
    return [f"metadata.annotations[{labels.OURS}rollback]: {kept.problem}"] if kept.problem else []


def keep_revision(step: RunStep, good: GoodSpec, in_force: Workload | None) -> bool:
    """Reads it, and makes or mends it. False until that has been tried once."""
    kept = step.observed.finding(Kept, good.digest)
    if (
        kept is None
        or kept.at < step.observed.rechecked_at
        or (kept.problem and step.due(kept.at + _RETRY_INTERVAL, "keep the good spec"))
    ):
        at_hand = (kept and kept.spec) or (in_force.spec if in_force else None)
        step.do(_keep(step.observed, step.resource, good, at_hand))
    return kept is not None


def drop_revision(step: RunStep, good: GoodSpec) -> bool:
    """False until it is gone. Status forgets it only then."""
    if dropped := step.observed.finding(Dropped, step.resource.version) is not None:
        step.update(good_spec=None, trial=None)
    else:
        step.do(_drop(step.observed, step.resource, good), f"delete controllerrevision {good.revision}")
    return dropped


def _keep(observed: ObservedRun, resource: Workload, good: GoodSpec, spec: bytes | None) -> Effect[Kept]:
    stored = yield from _read(resource, good)
    if stored and (held := _spec_in(stored, good)):
        spec = held
        if _is_owned(resource, stored):
            return Kept(good.digest, observed.now, spec)
    if spec is None or _digest(_data(spec)) != good.digest:
        return Kept(good.digest, observed.now, None)
    # A deposed leader must not undo its successor's work, nor make what the collector has just deleted.
    yield from observed.read()
    if not (now := observed.resource) or now.deleting or now.status.good_spec != good:
        return Kept(good.digest, 0.0, spec)
    try:
        # The data of a revision cannot be changed. One from a backup has lost its owner.
        if stored and _is_ours(resource, stored):
            (yield from send(_deletion(stored))).unwrap_if_found()
        (yield from send(observed.create(_manifest(resource, good, spec)))).unwrap()
    except ApiError as error:
        # A deposed leader may have been first, or only the answer was lost.
        made = yield from _read(resource, good)
        if made and _spec_in(made, good) and _is_owned(resource, made):
            return Kept(good.digest, observed.now, spec)
        problem = f"cannot keep the good spec in controllerrevision {good.revision}: {error}"
        yield Retry("RevisionRefused", problem)
        return Kept(good.digest, observed.now, spec, problem)
    return Kept(good.digest, observed.now, spec)


def _drop(observed: ObservedRun, resource: Workload, good: GoodSpec) -> Effect[Dropped | None]:
    stored = yield from _read(resource, good)
    yield from observed.read()
    if not observed.resource or observed.resource.version != resource.version:
        return None
    # If the delete is refused, the revision still goes with its owner.
    if stored and _is_ours(resource, stored):
        result = yield from send(_deletion(stored))
        if result.outcome is Outcome.UNKNOWN:
            result.unwrap()
    # A later good spec may have the same digest, and has to be stored again.
    yield Kept(None, observed.now, None)
    return Dropped(resource.version)


def _read(resource: Workload, good: GoodSpec) -> Effect[_Revision | None]:
    """None also if we may not read it."""
    result = yield from send(Call(Verb.GET, Kind.REVISION, resource.key.namespace, good.revision))
    body = result.unwrap() if result.outcome is Outcome.UNKNOWN else result.body
    try:
        return msgspec.json.decode(body, type=_Revision) if body else None
    except RecursionError:
        return None


def _deletion(stored: _Revision) -> Call:
    body = msgspec.json.encode({"preconditions": {"uid": stored.metadata.uid}})
    return Call(Verb.DELETE, Kind.REVISION, stored.metadata.namespace, stored.metadata.name, body)


def _is_owned(resource: Workload, stored: _Revision) -> bool:
    return any(owner.uid == resource.key.uid for owner in stored.metadata.owner_references)


def _spec_in(stored: _Revision, good: GoodSpec) -> bytes | None:
    """None unless it is the good spec."""
    if isinstance(stored.data, dict) and _digest(stored.data) == good.digest:
        return msgspec.json.encode(stored.data["spec"])
    return None


def _is_ours(resource: Workload, stored: _Revision) -> bool:
    """Or was made for an earlier resource of this kind and name (G5)."""
    label, tags = LABEL_SCHEMES[resource.kind].name, resource.recorded_identity.resource_labels()
    return _is_owned(resource, stored) or stored.metadata.labels.get(label) == tags[label]


def _manifest(resource: Workload, good: GoodSpec, spec: bytes) -> Manifest:
    identity = resource.recorded_identity
    return {
        "apiVersion": Kind.REVISION.api_version,
        "kind": Kind.REVISION.value,
        "metadata": {
            "name": good.revision,
            "labels": identity.resource_labels(),
            "ownerReferences": [identity.owner_reference()],
        },
        "revision": good.generation,
        "data": _data(spec),
    }


def _data(spec: bytes) -> Manifest:
    return {"spec": msgspec.json.decode(spec)}


def _digest(data: object) -> str:
    return hashlib.sha256(msgspec.json.encode(data, order="sorted")).hexdigest()[:32]
