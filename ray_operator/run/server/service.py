"""A service that belongs to the resource, and so keeps its address from one run to the next."""

from collections.abc import Callable

from ray_operator.engine.effects import Effect, require
from ray_operator.engine.freshness import Freshness
from ray_operator.model import labels
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.pods.records import Record, Role, name_of
from ray_operator.model.wire import WireObject, decode_object
from ray_operator.run.create.effects import create
from ray_operator.run.create.refusals import RefusedError, Severity, name_taken, refusing
from ray_operator.run.step import RunStep
from ray_operator.run.teardown import remove
from ray_operator.spark.services.patches import service_patch


def is_service(record: Record) -> bool:
    return record.kind is Kind.SERVICE and record.role is Role.FRONT


def is_as_wanted(known: Record | None, wanted: Manifest) -> bool:
    return known is not None and known.details.spec_hash == _hash_of(wanted)


def keep_service(step: RunStep, wanted: Manifest, note: str = "") -> Record | None:
    """Creates it or patches it in place, and deletes one of an earlier name. Returns it once it exists."""
    known = step.objects.get(name_of(wanted))
    if known and known.deletion:
        step.wait_for("Deletion", f"waiting for the deletion of service {known.name}, to make it anew")
        step.due(step.now + 30, "look at the service again")
        return None
    if not is_as_wanted(known, wanted):
        step.attempt("service", _hash_of(wanted), _apply(step, wanted), note)
    others = (each for each in step.objects.others.values() if each is not known and each.owner)
    if known and (renamed := list(filter(is_service, others))):
        if step.observed.freshness is Freshness.CONFIRMED:
            remove(step, step.observed, renamed, step.teardown_rules)
        else:
            # Our copy of the resource may have the older spec.
            step.do(step.observed.read())
    return known


def change_service(step: RunStep, wanted: Manifest, field: str) -> Effect[None]:
    """For an edit. It is no dry run, since that would pass a node port that is out of range."""
    known = step.objects.get(name_of(wanted))
    if is_as_wanted(known, wanted) or (known and known.deletion):
        return
    try:
        with refusing("cannot read the service"):
            yield from _apply(step, wanted)
    except RefusedError as error:
        raise RefusedError(error.severity, error.reason, f"{field}: {error.message}") from None


def _hash_of(service: Manifest) -> str:
    return str(service["metadata"]["annotations"][labels.SPEC_HASH_ANNOTATION])


def _apply(step: RunStep, wanted: Manifest) -> Effect[None]:
    observed, name = step.observed, name_of(wanted)
    # If the watch is late with the resource's deletion, the collector would undo each create at once.
    yield from observed.read()
    if not (now := observed.resource) or now.deleting or now.generation != step.resource.generation:
        return
    yield from create_or_patch(step, wanted, service_patch)
    if (known := observed.objects.get(name)) and not is_as_wanted(known, wanted):
        message = f"an admission webhook replaces the metadata of service {name[1]}; it must only add to it"
        raise RefusedError(Severity.BLOCKED, "PodRewritten", message)


def create_or_patch(
    step: RunStep, wanted: Manifest, patch_for: Callable[[Manifest, WireObject], Manifest | None]
) -> Effect[int | None]:
    """Returns the version that is right, if known. What a webhook makes of our write counts as that."""
    observed, name = step.observed, name_of(wanted)
    if (stored := (yield from observed.read_object(name))) is None:
        if not (yield from create(step, wanted)):
            return None
    elif observed.objects.get(name) is None:
        raise name_taken(name, stored)
    elif changes := patch_for(wanted, stored):
        with refusing(f"cannot change {name[0].lower()} {name[1]}"):
            patched = decode_object((yield from require(observed.patch(name, changes))))
        yield from observed.read_object(name)
        return int(patched.metadata.resource_version)
    return known.version if (known := observed.objects.get(name)) else None
