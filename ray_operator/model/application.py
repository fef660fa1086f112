"""A SparkApplication as the operator holds it."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct

from ray_operator.model import labels, triggers
from ray_operator.model.keys import Key, key_of
from ray_operator.model.kinds import Manifest
from ray_operator.model.managers import other_manager
from ray_operator.model.meaning import hash_as_written, hash_of, meaning_of, without_blanks
from ray_operator.model.same_run import written_over
from ray_operator.model.status import NO_STATUS, RestartPolicy, State, Status, share_strings
from ray_operator.model.wire import WireObject, shallow


class Control(Struct, frozen=True, rename="camel"):
    """The fields of the spec that steer the lifecycle. They stay readable when the rest is malformed."""

    suspend: bool = False
    time_to_live_seconds: int | None = None
    retry_interval: int = 5
    restart_policy: RestartPolicy = RestartPolicy()
    spark_config_map: str = ""


_CONTROLS = Control.__struct_encode_fields__
_LARGE = 16 * 1024


class Application(Struct, frozen=True, kw_only=True):
    key: Key
    version: int
    generation: int
    labels: dict[str, str]
    # Our annotations, without their prefix.
    options: dict[str, str]
    finalizers: tuple[str, ...]
    created_at: float
    deleting: bool
    # JSON, which is a tenth the size of its parsed form and is needed only to submit.
    spec: bytes
    # Of what the spec means, however it is spelt.
    spec_hash: str
    control: Control
    status: Status
    # Why the stored status makes no sense to us, if so. Guessing could run a job twice.
    status_problem: str = ""
    # The controller that runs it, if that is not this operator.
    manager: str = ""
    # Whether an edit has written a default of ours where the run has a policy's.
    overrules_policy: bool = False

    @property
    def edited(self) -> bool:
        """Compares levels, so an edit made while the operator was down counts like any other."""
        changed = self.status.spec_hash not in ("", self.spec_hash)
        unseen = changed and self.status.observed_generation != self.generation
        return unseen and (
            self.overrules_policy or self.status.spec_hash != hash_as_written(msgspec.json.decode(self.spec))
        )

    @property
    def rerun_pending(self) -> str:
        """The token, if status has not acknowledged it."""
        token = triggers.token_in(self.options, triggers.RERUN)
        return "" if token == self.status.rerun_token else token

    @property
    def reconcile_pending(self) -> str:
        """The token, if status has not acknowledged it."""
        token = triggers.token_in(self.options, triggers.RECONCILE)
        return "" if self.status.reconcile and token == self.status.reconcile.token else token

    @property
    def restored(self) -> bool:
        """Whether it came from a backup, with the status of a run that began before."""
        submitted = self.status.last_submission_attempt_time
        return labels.RESTORE_NAME in self.labels and bool(
            submitted and submitted.timestamp() <= self.created_at
        )

    @property
    def superseded(self) -> bool:
        """Whether the user has asked for another run than the one that status describes."""
        return self.edited or bool(self.rerun_pending)


def application_from(wire: WireObject) -> Application:
    metadata = wire.metadata
    spec_json = shallow(bytes(wire.spec))
    spec = msgspec.json.decode(spec_json) or {}
    status, status_problem = status_from(wire.status)
    if status.state is not State.NEW and not status.spec_hash:
        # Kubeflow's controller or CRD has dropped our fields, so an old token would look like a new one.
        token = triggers.token_in(labels.options_in(metadata.annotations), triggers.RERUN)
        status = msgspec.structs.replace(status, rerun_token=token)
    share_strings(status)
    spec_hash = _hash_of_large(spec_json) if len(spec_json) > _LARGE else hash_of(meaning_of(spec))
    overruled: list[str] = []
    if status.policies and status.observed_generation != metadata.generation:
        supplied = {field for field, origin in status.policies.fields.items() if origin.startswith("default")}
        overruled = list(written_over(spec, supplied))
    return Application(
        key=key_of(metadata),
        version=int(metadata.resource_version),
        generation=metadata.generation,
        labels=metadata.labels,
        options=labels.options_in(metadata.annotations),
        finalizers=metadata.finalizers,
        created_at=metadata.creation_timestamp.timestamp() if metadata.creation_timestamp else 0.0,
        deleting=metadata.deletion_timestamp is not None,
        spec=spec_json,
        spec_hash=hash_of({spec_hash: overruled}) if overruled else spec_hash,
        overrules_policy=bool(overruled),
        control=control_from(without_blanks({name: spec.get(name) for name in _CONTROLS}) or {}),
        manager=other_manager(spec),
        status=status,
        status_problem=status_problem,
    )


def edited_fields(old_spec: bytes, new_spec: bytes) -> Iterator[str]:
    """The paths at which two specs describe different runs. Never the values, which may be secret."""
    old, new = (meaning_of(msgspec.json.decode(spec)) for spec in (old_spec, new_spec))
    return _differences(old, new, "spec")


def _differences(old: Any, new: Any, path: str) -> Iterator[str]:
    if old == new:
        return
    if not (isinstance(old, dict | None) and isinstance(new, dict | None)):
        yield path
        return
    old, new = old or {}, new or {}
    for name in sorted(old.keys() | new.keys()):
        yield from _differences(
            old.get(name), new.get(name), path + (f".{name}" if name.isidentifier() else f"[{name}]")
        )


def hash_of_spec(spec_json: bytes) -> str:
    return hash_of(meaning_of(msgspec.json.decode(spec_json)))


# Each write of its status brings the spec again, and the largest take half a second.
_hash_of_large = lru_cache(maxsize=32)(hash_of_spec)


def control_from(spec: Manifest) -> Control:
    try:
        return msgspec.convert(spec, Control, strict=False)
    except msgspec.ValidationError:
        # The submission will fail and name the field.
        return Control(suspend=spec.get("suspend") is True)


def status_from(raw: msgspec.Raw) -> tuple[Status, str]:
    """With what makes it unreadable, if anything does."""
    try:
        return msgspec.json.decode(raw, type=Status), ""
    except (msgspec.ValidationError, RecursionError):
        stored = without_blanks(msgspec.json.decode(shallow(bytes(raw))))
    if not stored:
        return NO_STATUS, ""
    try:
        return msgspec.convert({**msgspec.to_builtins(NO_STATUS), **stored}, Status), ""
    except msgspec.ValidationError as error:
        return NO_STATUS, str(error)
