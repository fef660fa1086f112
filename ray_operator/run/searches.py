"""Lists that find what no watch has shown of a run."""

from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from ray_operator.engine.effects import Call, Effect, Lane, Verb, list_each
from ray_operator.model import labels
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import EXECUTOR_SETS, Kind
from ray_operator.model.pods.records import Origin, Record
from ray_operator.model.run import LABEL_SCHEMES, app_name_label
from ray_operator.model.wire import WireObject
from ray_operator.run.facts import Found, PodsListed, Searched
from ray_operator.run.observed import ObservedRun


def list_pods(
    observed: ObservedRun, not_ours: Callable[[WireObject], object] = lambda _: None
) -> Effect[None]:
    """Makes up for a pod watch that is behind."""
    unlisted = set(observed.objects.executors)

    def take(wire: WireObject) -> Found | None:
        if record := observed.record_if_ours(Kind.POD, wire):
            unlisted.discard(record.name)
            return Found(record)
        not_ours(wire)
        return None

    scheme, name = LABEL_SCHEMES[observed.kind], app_name_label(observed.key.name)
    selector = f"{scheme.name}={name},{labels.SPARK_ROLE} in ({','.join(scheme.roles)})"
    yield from _list(observed, Kind.POD, selector, take)
    yield PodsListed(sorted(unlisted))


def list_orphans(observed: ObservedRun, sibling: Record) -> Effect[Searched]:
    """Finds what Spark made, without our labels, for a driver that was deleted without its dependents."""
    run = f"{labels.SPARK_APP_ID}={sibling.spark_application_id}"
    selectors = {Kind.CONFIG_MAP: f"{run},{labels.SPARK_ROLE}=executor", Kind.VOLUME_CLAIM: run}
    for kind, selector in selectors.items():

        def take(wire: WireObject, kind: Kind = kind) -> Found | None:
            if wire.metadata.owner_references:
                return None
            return Found(replace(observed.record_of(kind, wire), submission_id=sibling.submission_id))

        yield from _list(observed, kind, selector, take)
    return Searched("orphans", sibling.spark_application_id)


def unsearched_kinds(observed: ObservedRun, driver: Record) -> list[Kind]:
    kinds = dict.fromkeys((*driver.creates, *observed.objects.set_kinds))
    return [kind for kind in kinds if Searched(kind, driver.uid) not in observed.teardown.searched]


def list_made_by(observed: ObservedRun, driver: Record, is_kept: bool) -> Effect[None]:
    """Finds the sets and claims that a driver, which has stopped, made for its executors."""
    pod = (yield from observed.read_object(driver.object_name, Lane.CLEANUP)) if is_kept else None
    volumes = msgspec.json.decode(pod.spec).get("volumes", ()) if pod else ()
    its_own = {each.get("persistentVolumeClaim", {}).get("claimName") for each in volumes}
    for kind in unsearched_kinds(observed, driver):

        def take(wire: WireObject, kind: Kind = kind) -> Found | None:
            metadata, is_claim = wire.metadata, kind is Kind.VOLUME_CLAIM
            owners = [owner.uid for owner in metadata.owner_references]
            # A StatefulSet's claims have no owner, but they have the labels of its pods.
            of_a_set = is_claim and not owners and metadata.labels.get(labels.SPARK_ROLE) == "executor"
            if (driver.uid in owners or of_a_set) and not (is_claim and metadata.name in its_own):
                record = observed.record_of(kind, wire)
                return Found(replace(record, origin=Origin.SPARK, submission_id=driver.submission_id))
            return None

        # Spark gives its sets no label at all.
        selector = "" if kind in EXECUTOR_SETS else f"{labels.SPARK_APP_ID}={driver.spark_application_id}"
        try:
            yield from _list(observed, kind, selector, take)
        except ApiError as error:
            # Our right to sets is optional, and a driver that goes takes them along.
            if is_kept or error.code != 403:
                raise
        yield Searched(kind, driver.uid)


def _list(
    observed: ObservedRun, kind: Kind, selector: str, take: Callable[[WireObject], Found | None]
) -> Effect[None]:
    params = {"labelSelector": selector}
    return list_each(Call(Verb.LIST, kind, observed.key.namespace, params=params, lane=Lane.CLEANUP), take)
