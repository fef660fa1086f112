"""Which objects have leaked. Pure.

A leak needs two proofs: that Spark or an operator made the object, and that its run is over. Absence is a
proof only because owners are listed after what they own: see `scan`. Any sign of life wins.
"""

import re
from dataclasses import dataclass

from ray_operator.audit.findings import Finding, Leak, Spared
from ray_operator.audit.inventory import Finish, Inventory, Item, OwnerKind, Summary
from ray_operator.model.kinds import Kind
from ray_operator.model.status.fields import State
from ray_operator.run.settings import RunSettings

# In client mode a user may give every job the same id, so only a generated one stands for one run.
_GENERATED_ID = re.compile(r"spark-[0-9a-f]{32}")
# Kubeflow's names, after the application's. Its serviceLabels can replace all of its own labels.
_KUBEFLOW_NAMES = {
    Kind.SERVICE: re.compile(r".+-(ui-svc|driver-\d+)"),
    Kind.INGRESS: re.compile(r".+-(ui-ingress|ing-\d+)"),
    Kind.CONFIG_MAP: re.compile(r".+-prom-conf"),
}

# A namespace, and a submission id or a Spark application id.
_RunKey = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Retention:
    """Seconds that a finished driver stays, or None if the user did not say."""

    succeeded: float | None = None
    failed: float | None = None


def classify(inventory: Inventory, retention: Retention, now: float) -> list[Finding]:
    """Objects that are in use, or are not Spark's, have no finding."""
    classifier = _Classifier(inventory, retention, now)
    findings = [finding for item in inventory.items if (finding := classifier.finding(item))]
    for finding in findings:
        if finding.item.deleting:
            finding.reason = Spared.Terminating
    return findings


def owners_to_read(items: list[Item]) -> dict[str, tuple[str, str]]:
    """The namespace and name, by UID, of each owning pod that lacks Spark's labels, such as a notebook."""
    listed = {item.uid for item in items}
    return {
        owner.uid: (item.namespace, owner.name)
        for item in items
        if _has_spark_labels(item)
        for owner in item.owned_by(OwnerKind.POD)
        if owner.uid not in listed
    }


class _Classifier:
    def __init__(self, inventory: Inventory, retention: Retention, now: float) -> None:
        self._retention = retention
        self._now = now
        self._applications_known = inventory.applications is not None
        applications = inventory.applications or []
        self._by_uid = {each.key.uid: each for each in applications}
        self._by_name = {(each.key.namespace, each.key.name): each for each in applications}
        self._by_spark_id = {(each.key.namespace, each.spark_id): each for each in applications}
        self._servers = inventory.servers
        self._server_names = {(key.namespace, key.name) for key in (inventory.servers or {}).values()}
        pods = [item for item in inventory.items if item.kind is Kind.POD]
        self._pods = inventory.read_owners | {pod.uid: pod for pod in pods}
        # A run lives while a pod other than an executor does, or the owner of one of its objects.
        alive = [pod for pod in pods if pod.role != "executor" and not pod.finish]
        alive += filter(self._has_live_owner, inventory.items)
        self._live_runs = {key for item in alive for key in _run_keys(item)}
        self._live_names = {(item.namespace, item.application_name) for item in alive}
        self._finished = {key: pod for pod in pods if pod.is_driver and pod.finish for key in _run_keys(pod)}

    def finding(self, item: Item) -> Finding | None:
        # An executor belongs to one pod, which the SparkConnect may have outlived.
        if item.server_name and item.role != "executor":
            return self._of_server(item)
        finding = self._of_run(item)
        return Finding(item, Spared.OtherManager) if finding and self._is_delegated(item) else finding

    def _is_delegated(self, item: Item) -> bool:
        """Whether another controller manages the item's application, perhaps found only via its driver."""
        owners = (self._pods.get(each.uid) for each in item.owned_by(OwnerKind.POD))
        drivers = (self._finished.get(key) for key in _run_keys(item))
        applications = [self._application_of(each) for each in (item, *owners, *drivers) if each]
        if item.spark_id:
            applications.append(self._by_spark_id.get((item.namespace, item.spark_id)))
        return any(each and each.delegated for each in applications)

    def _of_server(self, item: Item) -> Finding | None:
        """A server never ends by itself, so it is in use only if its SparkConnect exists."""
        if self._servers is None:
            return Finding(item, Spared.ServerUnknown) if item.server_uid else None
        if item.server_uid:
            return None if item.server_uid in self._servers else Finding(item, Leak.ServerGone)
        return None if (item.namespace, item.server_name) in self._server_names else self._of_run(item)

    def _of_run(self, item: Item) -> Finding | None:
        if not self._live_runs.isdisjoint(_run_keys(item)) or self._has_live_owner(item):
            return None
        if item.is_driver:
            return self._of_driver(item, item.finish) if item.finish and _has_spark_labels(item) else None
        if item.owned_by(OwnerKind.FOREIGN) or (item.kind is Kind.POD and item.role != "executor"):
            return None
        drivers = (self._finished[key] for key in _run_keys(item) if key in self._finished)
        driver = next(drivers, None)
        if owners := item.owned_by(OwnerKind.POD):
            return self._of_owned(item, next(filter(None, (self._pods[each.uid] for each in owners)), None))
        if driver and self._is_orphaned(driver):
            return Finding(item, Spared.Orphaned)
        if item.kind is not Kind.POD and _made_by_operator(item):
            return self._of_operator_object(item)
        if item.kind is Kind.POD and item.has_run_labels:
            # An operator's driver always has a pod, which is older than any executor.
            return Finding(item, Leak.DriverFinished if driver else Leak.DriverGone)
        return self._of_ownerless(item, driver) if _made_by_spark(item) else None

    def _has_live_owner(self, item: Item) -> bool:
        """An owner that could not be read counts as live."""
        return any(
            owner.uid not in self._pods or ((pod := self._pods[owner.uid]) is not None and not pod.finish)
            for owner in item.owned_by(OwnerKind.POD)
        )

    def _of_owned(self, item: Item, owner: Item | None) -> Finding | None:
        """Judges an item that a pod owns. An application as second owner only holds off the GC."""
        if owner is None or not (owner.is_driver and owner.finish and _has_spark_labels(owner)):
            reason = Leak.DriverFinished if owner else Leak.DriverGone
            return Finding(item, reason) if _has_spark_labels(item) else None
        if not _has_spark_labels(item) and (item.kind is Kind.POD or len(item.owners) > 1):
            return None
        if self._is_orphaned(owner):
            return Finding(item, Spared.Orphaned)
        is_kept = owner.keeps_executors and item.finish and not item.finish.succeeded
        if item.kind is not Kind.CONFIG_MAP and not is_kept:
            return Finding(item, Leak.DriverFinished)
        # ConfigMaps and kept executors stay as long as their driver does.
        if (fate := self.finding(owner)) is None:
            return None
        return Finding(
            item, Leak.DriverFinished if isinstance(fate.reason, Leak) else fate.reason, fate.witness
        )

    def _of_ownerless(self, item: Item, driver: Item | None) -> Finding:
        """Judges an object that Spark made and nothing owns, by its application id alone."""
        if driver:
            return Finding(item, Leak.DriverFinished)
        application = self._by_spark_id.get((item.namespace, item.spark_id))
        if application and application.state.final and _GENERATED_ID.fullmatch(item.spark_id):
            return Finding(item, Leak.ApplicationFinished, application)
        return Finding(item, Spared.NoProof)

    def _of_operator_object(self, item: Item) -> Finding | None:
        """Kubeflow reuses its objects across runs, so only the end of the application counts."""
        if not self._applications_known:
            return Finding(item, Spared.ApplicationUnknown)
        application = self._application_of(item)
        if application and not application.state.final:
            return None
        # Kubeflow's services select by name, and so serve any driver of that name.
        name = application.key.name if application else item.application_name
        if (application or not _application_uid(item)) and (item.namespace, name) in self._live_names:
            return None
        return Finding(item, Leak.ApplicationFinished if application else Leak.ApplicationGone, application)

    def _of_driver(self, driver: Item, finish: Finish) -> Finding:
        if driver.owned_by(OwnerKind.FOREIGN) or driver.owned_by(OwnerKind.POD):
            return Finding(driver, Spared.ForeignOwner)
        application = None
        if driver.application_name or _application_uid(driver):
            if not self._applications_known:
                return Finding(driver, Spared.ApplicationUnknown)
            if self._is_orphaned(driver):
                return Finding(driver, Spared.Orphaned)
            if (application := self._application_of(driver)) is None:
                return Finding(driver, Leak.ApplicationGone)
            if not application.state.final:
                # Without its driver, a run that succeeded would be taken for failed, and perhaps run again.
                return Finding(driver, Spared.AwaitingVerdict)
        seconds = self._seconds_to_keep(finish, application)
        if seconds is None:
            return Finding(driver, Spared.OperatorRetains)
        over = self._now >= max(finish.at, application.ended_at if application else 0.0) + seconds
        return Finding(driver, Leak.RetentionOver if over else Spared.Retained, application)

    def _seconds_to_keep(self, finish: Finish, application: Summary | None) -> float | None:
        succeeded = application.state is State.COMPLETED if application else finish.succeeded
        options = application.options if application else {}
        told = self._retention.succeeded if succeeded else self._retention.failed
        annotated = f"keep-{'succeeded' if succeeded else 'failed'}-driver" in options
        # The operator's own setting may be anything, up to never, so we assume no default for it.
        if not annotated and (told is not None or (application and application.ours)):
            return told
        settings, _ = RunSettings().overridden(options)
        return settings.keep_succeeded_driver if succeeded else settings.keep_failed_driver

    def _is_orphaned(self, driver: Item) -> bool:
        """An operator's driver without an owner. Kubeflow's never has one if its webhook is off."""
        if driver.owners or not driver.application_name:
            return False
        application = self._application_of(driver)
        recorded = application and driver.submission_id and application.submission_id == driver.submission_id
        return bool(driver.application_uid) or not recorded

    def _application_of(self, item: Item) -> Summary | None:
        """Looks up by UID if the item has one, so that a new application of the same name does not match."""
        if uid := _application_uid(item):
            return self._by_uid.get(uid)
        return self._by_name.get((item.namespace, item.application_name))


def _application_uid(item: Item) -> str:
    return next((owner.uid for owner in item.owned_by(OwnerKind.APPLICATION)), item.application_uid)


def _run_keys(item: Item) -> list[_RunKey]:
    generated = item.spark_id if _GENERATED_ID.fullmatch(item.spark_id) else ""
    return [(item.namespace, each) for each in (item.submission_id, generated) if each]


def _has_spark_labels(item: Item) -> bool:
    return bool(item.spark_id) or item.has_run_labels


def _made_by_spark(item: Item) -> bool:
    """The application id alone is no proof: users put it on their own objects too."""
    if item.kind is Kind.SERVICE:
        return bool(item.spark_id) and item.name.endswith("-driver-svc")
    return bool(item.spark_id) and item.role == "executor" and item.kind is not Kind.INGRESS


def _made_by_operator(item: Item) -> bool:
    """Ownership alone is no proof: users have an application own inputs that a rerun needs."""
    if item.has_run_labels:
        return True
    return any(owner.controller for owner in item.owned_by(OwnerKind.APPLICATION)) and bool(
        item.created_by_operator or _KUBEFLOW_NAMES[item.kind].fullmatch(item.name)
    )
