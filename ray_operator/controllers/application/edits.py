"""A working run, or the result of one, gives way only to a run that can start (G2, G13).

An edit or a rerun that cannot start is held. Status then keeps the hash, generation and token of what is in
force, and the rest of the controller sees the application as it was before.
"""

import msgspec
from msgspec.structs import replace

from ray_operator.controllers.application.inputs import control_under
from ray_operator.controllers.application.observed import ObservedApplication
from ray_operator.controllers.application.progress import EarlierSpec, EditCheck
from ray_operator.controllers.application.states import FOLLOWING_DRIVER
from ray_operator.controllers.application.step import ApplicationStep
from ray_operator.core.backoff import Backoff
from ray_operator.core.effects import Call, Effect, Lane, Verb, send
from ray_operator.core.messages import Retry
from ray_operator.core.preflight import check_run
from ray_operator.core.refusals import RefusedError, Severity, name_taken
from ray_operator.model import conditions, triggers
from ray_operator.model.application import Application, control_from, hash_of_spec
from ray_operator.model.kinds import Kind
from ray_operator.model.meaning import without_blanks
from ray_operator.model.status import HeldEdit, State
from ray_operator.model.undo import undo_patch, undone
from ray_operator.model.wire import decode_object

_BACKOFF = Backoff(1.0, 300.0)
# A check that passed longer ago than this stops no run.
_GOOD_FOR = 30.0
_ENDED = (State.SUCCEEDING, State.FAILING, State.COMPLETED, State.FAILED)


def settle_edit(step: ApplicationStep, stopping: bool) -> bool:
    """Holds what the user has asked for, or lets it through. False while a check has to come first.

    `stopping` says that the run is about to be suspended, which leaves nothing to protect.
    """
    application = step.application
    earlier = _in_force(application, step.observed) if application.superseded else None
    if application.superseded and not stopping and _protects(step, earlier):
        check = step.observed.edit_check
        check = check if check and check.basis == _basis(application) else None
        if check is None or _is_due(step, check):
            step.do(_check(step.observed, application, check.times if check else 0))
            return False
        if check.severity:
            _hold(step, check, earlier)
            return True
    step.update(held_edit=None)
    step.set_condition(conditions.EDIT_NOT_IN_FORCE, False, "InForce")
    return True


def _protects(step: ApplicationStep, earlier: Application | None) -> bool:
    status = step.status
    if status.state in FOLLOWING_DRIVER and status.submission_id:
        return True
    succeeded = status.state in (State.SUCCEEDING, State.COMPLETED)
    if step.application.edited and (succeeded or (status.state in _ENDED and status.execution_attempts)):
        # With the result gone, undoing a typo would do the work again.
        return True
    if not status.holds(conditions.EDIT_NOT_IN_FORCE):
        return False
    # The verdict stands. A retry needs the earlier spec, and is itself the rerun that was asked for.
    return status.state in _ENDED or (earlier is not None and step.application.edited)


def _in_force(application: Application, observed: ObservedApplication) -> Application | None:
    """The application as it was before. None if no operator saw that spec, or status could not keep it."""
    status = application.status
    options = {name: text for name, text in application.options.items() if name != triggers.RERUN}
    if not application.edited:
        return replace(application, options=options)
    remembered_hash, remembered = observed.edited_spec
    spec = remembered if remembered_hash == status.spec_hash else None
    if not spec and status.held_edit and status.held_edit.undo:
        spec = undone(application.spec, status.held_edit.undo)
    if not spec:
        return None
    # These two are no part of the run, and take effect at once.
    control = replace(
        control_from(without_blanks(msgspec.json.decode(spec)) or {}),
        suspend=application.control.suspend,
        time_to_live_seconds=application.control.time_to_live_seconds,
    )
    earlier = replace(application, spec=spec, spec_hash=hash_of_spec(spec), control=control, options=options)
    return None if earlier.edited else earlier


def _basis(application: Application) -> object:
    return application.generation, application.labels, application.options


def _is_due(step: ApplicationStep, check: EditCheck) -> bool:
    if check.severity is None:
        return step.now > check.at + _GOOD_FOR
    # Only another spec or policy mends an invalid run, and either brings a new check.
    return check.severity is not Severity.INVALID and step.due(
        check.at + _BACKOFF.doubled(check.times), "check the edit again"
    )


def _hold(step: ApplicationStep, check: EditCheck, earlier: Application | None) -> None:
    application = step.application
    message = f"the {'edit' if application.edited else 'rerun'} is not in force: {check.message}"
    stored = step.status.condition(conditions.EDIT_NOT_IN_FORCE)
    if not (stored and stored.status == "True" and stored.message == message):
        step.announce("SparkApplicationEditNotInForce", message, warning=True)
    step.set_condition(conditions.EDIT_NOT_IN_FORCE, True, check.reason, message)
    held = step.status.held_edit
    if held and held.generation == application.generation:
        undo = held.undo
    else:
        undo = undo_patch(application.spec, earlier.spec) if earlier and application.edited else ""
    step.update(
        held_edit=HeldEdit(
            generation=application.generation,
            rerun_token=application.rerun_pending,
            refused=check.severity in (Severity.INVALID, Severity.REJECTED),
            undo=undo,
        )
    )
    if earlier:
        step.application, step.control = earlier, control_under(earlier)


def _check(observed: ObservedApplication, application: Application, times: int) -> Effect[EditCheck]:
    if application.edited and (earlier := _in_force(application, observed)):
        # Status has it only as a difference from this spec, which the next edit changes.
        yield EarlierSpec(application.status.spec_hash, earlier.spec)
    try:
        run = yield from check_run(observed.policy, list(observed.rules.values()), application)
        yield from _check_name(application, run.driver_info.pod_name)
    except RefusedError as error:
        if error.severity is not Severity.INVALID:
            yield Retry(error.reason, f"checking the next run: {error.message}")
        outcome = times + 1, error.severity, error.reason, error.message
        return EditCheck(_basis(application), observed.now, *outcome)
    return EditCheck(_basis(application), observed.now)


def _check_name(application: Application, name: str) -> Effect[None]:
    if name == application.status.driver_info.pod_name:
        return
    call = Call(Verb.GET, Kind.POD, application.key.namespace, name, lane=Lane.CHECKS)
    if body := (yield from send(call)).body:
        holder = decode_object(body)
        if all(owner.uid != application.key.uid for owner in holder.metadata.owner_references):
            raise name_taken((Kind.POD, name), holder)
