"""A working run, or the result of one, is replaced only by a run that can start (G2, G13).

An edit or a rerun that cannot start is held. Status then keeps the hash, generation and token of what is in
force, and the rest of the controller sees the resource as it was before.
"""

from collections.abc import Callable

from msgspec.structs import replace

from ray_operator.engine.backoff import Backoff
from ray_operator.engine.effects import Call, Effect, Lane, Verb, send
from ray_operator.engine.messages import Retry
from ray_operator.model import triggers
from ray_operator.model.kinds import Kind
from ray_operator.model.status import conditions
from ray_operator.model.status.fields import HeldEdit
from ray_operator.model.status.merge_patch import undo_patch, undone
from ray_operator.model.wire import decode_object
from ray_operator.model.workload import Workload
from ray_operator.run.check.preflight import check_run
from ray_operator.run.create.refusals import RefusedError, Severity, name_taken
from ray_operator.run.facts import EarlierSpec, EditCheck
from ray_operator.run.observed import ObservedRun
from ray_operator.run.step import RunStep

_BACKOFF = Backoff(1.0, 300.0)
# A check that passed longer ago than this stops no run.
_GOOD_FOR = 30.0
_AFTER_UPGRADE = (
    "an earlier release refused it, and an upgrade restarts nothing; `ray-operator rerun` applies it"
)


def settle_edit(step: RunStep, protects: Callable[[bool], bool]) -> bool:
    """Holds what the user has asked for, or lets it through. False while a check has to come first.

    `protects` says whether there is anything to lose. It is told whether the spec in force is known.
    """
    resource = step.resource
    if resource.has_pending_request and protects((earlier := _in_force(resource, step.observed)) is not None):
        check = step.observed.finding(EditCheck, _basis(resource))
        if check is None or _is_due(step, check):
            step.do(_check(step, check.times if check else 0))
            return False
        if not check.severity and resource.refused_before_upgrade:
            check = replace(check, severity=Severity.BLOCKED, reason="AwaitsRerun", message=_AFTER_UPGRADE)
        if check.severity:
            _hold(step, check, earlier)
            return True
    step.update(held_edit=None)
    step.set_condition(conditions.EDIT_NOT_IN_FORCE, False, "InForce")
    return True


def accept_edit(step: RunStep) -> bool:
    """Puts the spec and the rerun token in force, unless they are held. True if they ask for a new run."""
    resource = step.resource
    if step.status.held_edit:
        return False
    # The token goes in the same write as its effect, so that no crash can lose it or count it twice.
    step.update(
        spec_hash=resource.spec_hash,
        observed_generation=resource.generation,
        rerun_token=resource.rerun_pending or step.status.rerun_token,
    )
    return resource.superseded


def _in_force(resource: Workload, observed: ObservedRun) -> Workload | None:
    """The resource as it was before. None if no operator saw that spec, or status could not keep it."""
    status = resource.status
    options = {name: text for name, text in resource.options.items() if name != triggers.RERUN}
    earlier = replace(resource, options=options)
    if not resource.changed:
        return earlier
    spec = observed.spec_in_force(resource)
    if not spec and status.held_edit and status.held_edit.undo:
        spec = undone(resource.spec, status.held_edit.undo)
    earlier = earlier.with_spec(spec) if spec else earlier
    return None if earlier.edited else earlier


def _basis(resource: Workload) -> object:
    return resource.generation, resource.labels, resource.options


def _is_due(step: RunStep, check: EditCheck) -> bool:
    if check.severity is None:
        return step.now > check.at + _GOOD_FOR
    # Only another spec or policy mends an invalid run, and either brings a new check.
    return check.severity is not Severity.INVALID and step.due(
        check.at + _BACKOFF.doubled(check.times), "check the edit again"
    )


def _hold(step: RunStep, check: EditCheck, earlier: Workload | None) -> None:
    resource = step.resource
    message = f"the {'edit' if resource.changed else 'rerun'} is not in force: {check.message}"
    stored = step.status.condition(conditions.EDIT_NOT_IN_FORCE)
    if not (stored and stored.status == "True" and stored.message == message):
        step.warn("EditNotInForce", message)
    step.set_condition(conditions.EDIT_NOT_IN_FORCE, True, check.reason, message)
    held = step.status.held_edit
    if held and held.generation == resource.generation:
        undo = held.undo
    else:
        undo = undo_patch(resource.spec, earlier.spec) if earlier and resource.changed else ""
    # The check passes a pod that only has to wait for room, so this quota is one that someone must raise.
    refused = check.severity in (Severity.INVALID, Severity.REJECTED) or check.reason == "QuotaExceeded"
    step.update(
        held_edit=HeldEdit(
            generation=resource.generation,
            rerun_token=resource.rerun_pending,
            refused=refused,
            undo=undo,
        )
    )
    if earlier:
        step.resource = earlier


def _check(step: RunStep, times: int) -> Effect[EditCheck]:
    observed, resource = step.observed, step.resource
    if resource.changed and (earlier := _in_force(resource, observed)):
        # Status has it only as a difference from this spec, which the next edit changes.
        yield EarlierSpec(resource.version_in_force, earlier.spec)
    try:
        if resource.superseded:
            rules = list(observed.rules.values())
            run = yield from check_run(observed.settings, rules, resource, observed.builder)
            yield from _check_name(observed, resource, run.driver_info.pod_name)
        yield from step.begin_edit()
    except RefusedError as error:
        if error.severity is not Severity.INVALID:
            yield Retry(error.reason, f"checking the next run: {error.message}")
        outcome = times + 1, error.severity, error.reason, error.message
        return EditCheck(_basis(resource), observed.now, *outcome)
    return EditCheck(_basis(resource), observed.now)


def _check_name(observed: ObservedRun, resource: Workload, name: str) -> Effect[None]:
    if name == observed.driver_name(resource.status):
        return
    call = Call(Verb.GET, Kind.POD, resource.key.namespace, name, lane=Lane.CHECKS)
    if body := (yield from send(call)).body:
        holder = decode_object(body)
        if all(owner.uid != resource.key.uid for owner in holder.metadata.owner_references):
            raise name_taken((Kind.POD, name), holder)
