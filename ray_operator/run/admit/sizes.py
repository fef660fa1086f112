"""What a run's pods are charged, as the API server shows it: by a dry run, and then by the real ones."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal

from msgspec.structs import replace

from ray_operator.engine.effects import Effect, send
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.quantities import is_quantity, quantity_text, quantity_value
from ray_operator.model.quota import (
    CLAIMS,
    CONFIG_MAPS,
    ONE,
    STORAGE,
    STORAGE_CLASS,
    charge,
    chargeable_amounts,
    is_object,
)
from ray_operator.model.run import RunIdentity
from ray_operator.model.status.ticket import PodShape, Ticket
from ray_operator.run.check.dry_runs import DryRun, dry_run, dry_run_pods
from ray_operator.run.create.refusals import refused
from ray_operator.spark.conf.properties import K8S
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.sizing import shape_of

_COMPUTED_PRIORITY = re.compile(r"priority admission controller computed (-?\d+)")


def objects_of_driver(inputs: RunInputs) -> dict[str, str]:
    """All that it cannot work without. Raises InvalidApplicationError."""
    run, counts = inputs.build(), Counter[str]()
    # Ours, and the one that the driver makes for its executors.
    counts[CONFIG_MAPS] = (2 - inputs.sizing.conf.flag(f"{K8S}executor.disableConfigMap")) * ONE
    if run.invocation:
        # spark-submit keeps the executors' template in one more.
        counts[CONFIG_MAPS] += (1 + run.invocation.needs_our_config_map) * ONE
    required = {Kind.of(each.manifest) for each in run.attachments if each.required}
    for manifest in (each.manifest for each in run.attachments):
        if (kind := Kind.of(manifest)) is Kind.VOLUME_CLAIM:
            spec = manifest["spec"]
            counts += _claim(spec.get("storageClassName", ""), spec["resources"]["requests"]["storage"])
        elif kind in required:
            counts[f"count/{kind.plural}.{kind.group}" if kind.group else kind.plural] += ONE
    return _quantities({name: each for name, each in counts.items() if is_object(name)})


def objects_of_executor(inputs: RunInputs) -> dict[str, str]:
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


def needs_more(new: Ticket, old: Ticket, resources: Iterable[str]) -> bool:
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
    amounts = {CLAIMS: ONE, STORAGE: int(quantity_value(size) * ONE)}
    return Counter(amounts | {storage_class + STORAGE_CLASS + name: each for name, each in amounts.items()})


def _quantities(amounts: Mapping[str, int]) -> dict[str, str]:
    return {name: quantity_text(Decimal(amount) / ONE) for name, amount in amounts.items()}
