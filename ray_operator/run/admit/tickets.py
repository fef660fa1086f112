"""A run's ticket for the queue. Its size is what the API server shows: by a dry run, then by real pods."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal

import msgspec
from msgspec.structs import replace

from ray_operator.engine.effects import Effect, send
from ray_operator.model import quota
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.quantities import is_quantity, quantity_text, quantity_value
from ray_operator.model.quota import ONE, RUNNING, charge, chargeable_amounts, group_of, in_words, is_object
from ray_operator.model.run import RunIdentity
from ray_operator.model.status.ticket import PodShape, Stage, Ticket
from ray_operator.run.builder import refusing_invalid
from ray_operator.run.check.dry_runs import DryRun, dry_run, dry_run_pods
from ray_operator.run.create.refusals import refused
from ray_operator.spark.conf.properties import K8S
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.sizing import shape_of

# By the name of a quota or a policy.
Caps = dict[str, dict[str, int]]

_SPARKS_MOST_EXECUTORS = 2**31 - 1
_COMPUTED_PRIORITY = re.compile(r"priority admission controller computed (-?\d+)")


def sized(ticket: Ticket, inputs: RunInputs, fewest: int | None, caps: Caps) -> Ticket:
    """By the pods as they are built. `fewest` is the option min-executors."""
    with refusing_invalid():
        sizing = inputs.sizing
        most = executors = sizing.least_executors
        if sizing.maximum_key:
            most = sizing.counts.get(sizing.maximum_key, _SPARKS_MOST_EXECUTORS)
        of_driver, of_executor = _objects_of_driver(inputs), _objects_of_executor(inputs)
    executors = executors if fewest is None else min(executors, max(fewest, 1))
    driver, executor = shape_of(sizing.pods["driver"]), shape_of(sizing.pods["executor"])
    # A reservation stays good for as long as this does. What Spark is told depends on a policy's caps.
    told = [(most, caps[str(each)]) for each in inputs.policies if str(each) in caps]
    return replace(
        ticket,
        size=digest((driver, executor, executors, *told)),
        driver=replace(driver, charges=of_driver),
        executor=replace(executor, charges=of_executor),
        executors=executors,
        least=0 if fewest is None else executors,
        most=most,
        caps=tuple(sorted(caps)),
        group=group_of(inputs.labels, inputs.policies),
    )


def next_ticket(
    stored: Ticket | None, blank: Ticket, inputs: RunInputs, caps: Caps, blocked_by: str
) -> Effect[Ticket | None]:
    """None if the run may create its driver. `blocked_by` is why its last try failed, if it did."""
    if not (stored and stored.size == blank.size and stored.external == blank.external):
        return (yield from measured(blank, inputs))
    if stored.admitted and is_lent(stored) and blocked_by not in ("", "QuotaExceeded"):
        # Something else blocks it, so it tries first. If that works, the pod goes and the run queues.
        return None
    holds = stored.admitted and not is_lent(stored)
    if holds and stored.measured:
        return None
    # What a full quota has said before still holds.
    ticket = yield from measured(replace(blank, driver=stored.driver, executor=stored.executor), inputs)
    if holds and not _needs_more(ticket, stored, {name for hard in caps.values() for name in hard}):
        return None
    return replace(
        ticket,
        note="" if stored.admitted else stored.note,
        next_since=stored.next_since,
        passed=stored.passed,
        # A run that has already waited for queue_patience does not wait that long again.
        overtaken=max(stored.overtaken, int(holds and stored.executors < blank.executors)),
        overtaken_at=stored.overtaken_at,
    )


def is_lent(ticket: Ticket | None) -> bool:
    """Whether its room has been lent to others. It must then queue again before it records a driver."""
    return bool(ticket and ticket.lent_above is not None)


def only_age(ticket: Ticket) -> Ticket:
    return Ticket(since=ticket.since, order=ticket.order)


def between_attempts(ticket: Ticket) -> Ticket:
    """A run that is meant to last keeps its room, unless the queue has stopped it to get that."""
    if not (ticket.admitted and ticket.permanent) or ticket.stop:
        return only_age(ticket)
    return replace(ticket, stage=Stage.NO_DRIVER, keep=0, keep_until=None)


def why_queued(ticket: Ticket, caps: Mapping[str, Mapping[str, int]]) -> str:
    """Nothing in these words changes as the queue moves, so nor does the status."""
    needs, of_executor = charge(ticket.driver or PodShape()), charge(ticket.executor or PodShape())
    needs.update({name: each * ticket.executors for name, each in of_executor.items()})
    needs[RUNNING] = ONE
    names = sorted(name for name, hard in caps.items() if hard)
    if not names:
        return "queued: its quota or cap is gone, and it starts shortly unless that is replaced"
    capped = {name: each for name, each in needs.items() if any(name in caps[cap] for cap in names)}
    return "queued: " + (ticket.note or f"it needs {in_words(capped) or 'room'} in {' and '.join(names)}")


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:12]


def _objects_of_driver(inputs: RunInputs) -> dict[str, str]:
    """All that it cannot work without. Raises InvalidApplicationError."""
    run, counts = inputs.build(), Counter[str]()
    # Ours, and the one that the driver makes for its executors.
    counts[quota.CONFIG_MAPS] = (2 - inputs.sizing.conf.flag(f"{K8S}executor.disableConfigMap")) * ONE
    if run.invocation:
        # spark-submit keeps the executors' template in one more.
        counts[quota.CONFIG_MAPS] += (1 + run.invocation.needs_our_config_map) * ONE
    required = {Kind.of(each.manifest) for each in run.attachments if each.required}
    for manifest in (each.manifest for each in run.attachments):
        if (kind := Kind.of(manifest)) is Kind.VOLUME_CLAIM:
            spec = manifest["spec"]
            counts += _claim(spec.get("storageClassName", ""), spec["resources"]["requests"]["storage"])
        elif kind in required:
            counts[f"count/{kind.plural}.{kind.group}" if kind.group else kind.plural] += ONE
    return _quantities({name: each for name, each in counts.items() if is_object(name)})


def _objects_of_executor(inputs: RunInputs) -> dict[str, str]:
    options = inputs.sizing.conf.under(f"{K8S}executor.volumes.persistentVolumeClaim.")
    counts = Counter[str]()
    for key, claim_name in options.items():
        volume = key.removesuffix("claimName")
        storage_class, size = options.get(f"{volume}storageClass"), options.get(f"{volume}sizeLimit", "")
        if key.endswith(".options.claimName") and claim_name and storage_class and is_quantity(size):
            counts += _claim(storage_class, size)
    return _quantities(counts)


def measured(ticket: Ticket, inputs: RunInputs) -> Effect[Ticket]:
    """A full quota refuses a dry run. It then tells what the pod requests of the resources that are short."""
    assert ticket.driver and ticket.executor
    answers = yield from dry_run_pods(inputs, inputs.sizing.pods)
    driver = answers["driver"]
    priority = driver.pod["spec"].get("priority", 0)
    if driver.refusal:
        priority = yield from _priority_of(inputs.identity, driver.pod)
    return replace(
        ticket,
        driver=_shown(ticket.driver, driver),
        executor=_shown(ticket.executor, answers["executor"]),
        measured=not any(each.refusal for each in answers.values()),
        priority=priority if isinstance(priority, int) else 0,
    )


def with_real_pods(ticket: Ticket, driver: PodShape | None, executor: PodShape | None) -> Ticket:
    """A webhook may pass over dry runs, and a run may have begun before there was a queue."""
    assert ticket.driver and ticket.executor
    real_driver = _as_made(ticket.driver, driver) if driver else ticket.driver
    if executor:
        return replace(ticket, driver=real_driver, executor=_as_made(ticket.executor, executor))
    # Until there is one, executors are taken to get whatever was added to the driver.
    added, so_far = charge(real_driver) - charge(ticket.driver), charge(ticket.executor)
    more = _quantities({name: so_far[name] + amount for name, amount in added.items()})
    presumed = replace(ticket.executor, charges=ticket.executor.charges | more)
    return replace(ticket, driver=real_driver, executor=presumed)


def _needs_more(new: Ticket, old: Ticket, resources: Iterable[str]) -> bool:
    """Of these, or under other quotas."""
    for after, before in ((new.driver, old.driver), (new.executor, old.executor)):
        assert after and before
        if after.priority_class_name != before.priority_class_name or set(after.quotas) - set(before.quotas):
            return True
        if not (charge(after) - charge(before)).keys().isdisjoint(resources):
            return True
    return False


def _shown(known: PodShape, answer: DryRun) -> PodShape:
    if not answer.refusal:
        return _with_objects(shape_of(answer.pod), known)
    if (said := answer.shortfall) is None:
        return known
    covered = tuple(sorted({*known.quotas, said.quota}))
    charges = known.charges | _quantities(chargeable_amounts(said.requested))
    return replace(known, charges=charges, quotas=covered)


def _as_made(known: PodShape, real: PodShape) -> PodShape:
    real = _with_objects(real, known)
    same = charge(real) == charge(known) and real.priority_class_name == known.priority_class_name
    return known if same else real


def _with_objects(shape: PodShape, known: PodShape) -> PodShape:
    return replace(shape, charges={name: each for name, each in known.charges.items() if is_object(name)})


def _priority_of(identity: RunIdentity, driver: Manifest) -> Effect[int]:
    """A pod that misstates its priority is told the right one, before any quota is asked."""
    pod = {**driver, "spec": {**driver["spec"], "priority": -(2**31)}}
    error = (yield from send(dry_run(identity.namespace, pod, metadata_only=True))).error
    if error and error.passing:
        raise refused(error, "cannot learn the driver's priority")
    # Any other refusal is one that the real pod will meet, and is told of then.
    return int(found[1]) if error and (found := _COMPUTED_PRIORITY.search(error.message)) else 0


def _claim(storage_class: str, size: str) -> Counter[str]:
    amounts = {quota.CLAIMS: ONE, quota.STORAGE: int(quantity_value(size) * ONE)}
    return Counter(
        amounts | {storage_class + quota.STORAGE_CLASS + name: each for name, each in amounts.items()}
    )


def _quantities(amounts: Mapping[str, int]) -> dict[str, str]:
    return {name: quantity_text(Decimal(amount) / ONE) for name, amount in amounts.items()}
