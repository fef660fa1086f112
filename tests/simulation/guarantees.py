"""G1 to G6 and G13, checked against the API server's truth at every request, change and decision."""

from collections import Counter
from collections.abc import Callable

import msgspec

from ray_operator.engine.effects import Call, Verb
from ray_operator.engine.plan import Plan
from ray_operator.kinds.application.api import Application
from ray_operator.kinds.profile.api import PROFILE
from ray_operator.model import labels
from ray_operator.model.durations import NEVER
from ray_operator.model.kinds import POD_GROUPS, Kind, Manifest
from ray_operator.run.settings import RunSettings
from tests.simulation.api_server import OPERATOR, USER, ApiServer, Change, Stored, seconds
from tests.simulation.cluster import HISTORY, is_driver, is_executor
from tests.simulation.limits import can_start
from tests.simulation.store import Store

FINAL = ("COMPLETED", "FAILED")
_OWN_ENDS = ("DriverError", "DriverForbidden", "InitContainerFailed", "OutOfMemory", "OutOfDisk", "Evicted")
FOLLOWED = ("SUBMITTED", "RUNNING")


def recorded_driver(application: Stored) -> str | None:
    return application.status.get("run", {}).get("driverUID")


def _missed_a_deadline(application: Stored) -> bool:
    """Then its pods are removed, even if the driver happens to end at that moment."""
    last = application.status.get("attemptHistory", [{}])[-1]
    return application.state == "FAILED" and last.get("cause") not in _OWN_ENDS


def _what_runs(application: Stored) -> Manifest:
    rerun = application.metadata.get("annotations", {}).get(labels.OURS + "rerun")
    return {"rerun": rerun} | {
        key: each for key, each in application.spec.items() if key not in ("suspend", "timeToLiveSeconds")
    }


def _generation_in_force(application: Stored) -> int:
    return application.status.get("observedGeneration", 0)


class Guarantees:
    """Violations are collected, not raised: the operator would catch an exception and carry on."""

    def __init__(
        self, server: ApiServer, store: Store, settings: RunSettings, clock: Callable[[], float]
    ) -> None:
        self.violations: list[str] = []
        self.started: list[Stored] = []
        self.users_own: set[str] = set()
        # The last state of each application that was deleted without its dependents.
        self.orphaning: dict[str, Stored] = {}
        self._server = server
        self._store = store
        self._settings = settings
        self._clock = clock
        self._recorded: set[str] = set()
        self._failed_unrecorded: set[str] = set()
        self._gives_back_until: dict[str, float] = {}
        self._runs: Counter[str] = Counter()
        self._edits: Counter[str] = Counter()
        self._suspensions: Counter[str] = Counter()
        self._restart_policies: dict[str, Manifest] = {}
        self._in_force: dict[str, Manifest] = {}
        server.listeners.append(self._changed)
        server.admission.append(self._requested)

    def require(self, holds: object, violation: str) -> None:
        if not holds:
            self.violations.append(violation)

    def decided(self, application: Application | None, plan: Plan, now: float) -> None:
        if application and not application.deleting and not application.status.state.final:
            soon = plan.wake_at <= now + 1.25 * self._settings.recheck_interval
            self.require(plan.status or plan.effects or soon, f"G3: {application.key} waits without a timer")
            waiting = application.status.condition("Waiting")
            if waiting and (waiting.status, waiting.reason) == ("True", "Deletion"):
                polls = plan.status or plan.effects or plan.wake_at <= now + 31
                self.require(polls, f"G3: {application.key} waits for a deletion and does not poll")

    def policy_of(self, application: Stored) -> RunSettings:
        options = application.metadata.get("annotations", {})
        return self._settings.overridden({key.removeprefix(labels.OURS): options[key] for key in options})[0]

    def retention(self, application: Stored) -> float:
        settings = self.policy_of(application)
        return (
            settings.keep_succeeded_driver
            if application.state == "COMPLETED"
            else settings.keep_failed_driver
        )

    def _changed(self, change: Change) -> None:
        old, new = change.old, change.new
        if new.kind is PROFILE:
            return
        of_a_server = labels.CONNECT_NAME in new.labels or HISTORY.name in new.labels
        if of_a_server or new.kind in (Kind.CONNECT, Kind.HISTORY):
            # See servers.py.
            return
        if is_driver(new) and new.phase == "Failed" and new.uid not in self._recorded:
            self._failed_unrecorded.add(new.uid)
        if old is None:
            if change.by == USER and new.kind is not Kind.APPLICATION:
                self.users_own.add(new.uid)
            elif new.kind is not Kind.APPLICATION:
                self._created(new)
        elif new.kind is Kind.APPLICATION:
            if change.by == OPERATOR:
                self._application_written(old, new)
            self._edits[new.uid] += _what_runs(old) != _what_runs(new)
            # A rollback gives the good spec its attempts anew.
            self._edits[new.uid] += _generation_in_force(new) < _generation_in_force(old)
            self._suspensions[new.uid] += bool(new.spec.get("suspend") and not old.spec.get("suspend"))
            if "orphan" in new.finalizers:
                self.orphaning[new.uid] = new
        elif new.kind in (Kind.CONFIG_MAP, Kind.POLICY) and change.by == USER:
            # New defaults are an edit of a run whose driver has yet to start, and of no other.
            for each in self._server.all(Kind.APPLICATION):
                unstarted = recorded_driver(each) not in (driver.uid for driver in self.started)
                self._edits[each.uid] += unstarted and (
                    new.kind is Kind.POLICY or each.spec.get("sparkConfigMap") == new.name
                )
        elif is_driver(new) and (old.phase, new.phase) == ("Pending", "Running"):
            if new.uid not in self.users_own:
                self._driver_started(new)
        elif is_driver(new) and (old.phase, new.phase) == ("Pending", "Failed") and "reason" in new.status:
            # Its kubelet has turned it away, so it was no run.
            self._runs[new.labels.get(labels.APP_UID, "")] -= 1
        elif change.by == OPERATOR and new.deleting and not old.deleting:
            self._deleted(old)

    def _requested(self, call: Call) -> None:
        body = msgspec.json.decode(call.body) if call.verb in (Verb.DELETE, Verb.PATCH) else {}
        if call.verb is Verb.DELETE:
            self.require("uid" in body.get("preconditions", {}), f"G5: {call.name} deleted by name alone")
            may_force = any(
                self.policy_of(each).force_delete_after < NEVER for each in self._server.all(Kind.APPLICATION)
            )
            self.require(
                may_force or "gracePeriodSeconds" not in body, f"G5: {call.name} lost its grace period"
            )
        if call.verb is Verb.PATCH and labels.FINALIZER in body["metadata"].get("finalizers", ()):
            self.require(self._settings.uses_finalizer, "G6: a finalizer that nobody asked for")

    def _created(self, new: Stored) -> None:
        owners = [owner["kind"] for owner in new.metadata.get("ownerReferences", ())]
        front = new.kind is Kind.INGRESS or (new.kind is Kind.SERVICE and labels.CREATED in new.labels)
        of_resource = is_driver(new) or front or new.kind in (*POD_GROUPS, Kind.REVISION)
        expected = Kind.APPLICATION if of_resource else Kind.POD
        self.require(owners == [expected] and not new.finalizers, f"G6: {new} is owned by {owners}")

    def _driver_started(self, driver: Stored) -> None:
        others = [pod for pod in self._pods_of(driver.labels[labels.APP_UID]) if pod.uid != driver.uid]
        self.require(not others, f"G1: {driver} started beside {others}")
        self.require(driver.uid in self._recorded, f"G2: {driver} started without a record")
        for earlier in self.started:
            same = all(
                earlier.labels[key] == driver.labels[key] for key in (labels.APP_UID, labels.RUN_NUMBER)
            )
            self.require(not same, f"G2: {driver} repeats the attempt of {earlier}")
        self.started.append(driver)

    def _application_written(self, old: Stored, new: Stored) -> None:
        if "keep" in (ticket := new.status.get("queue", {})):
            # A delete may still be on its way then.
            self._gives_back_until[new.uid] = seconds(ticket["keepUntil"]) + 10
        driver = recorded_driver(new)
        if driver and driver not in self._recorded:
            self._recorded.add(driver)
            self._run_recorded(new)
        if new.state == "INVALIDATING" != old.state and old.status.get("run", {}).get("historyServer"):
            # A driver that its event log kept from starting was no run.
            self._runs[new.uid] -= driver not in (each.uid for each in self.started)
        if old.state in FINAL and new.state != old.state:
            edited = self._in_force.get(new.uid) != _what_runs(new)
            self.require(edited, f"G2: {old} became {new.state} without an edit")
        if old.state == "COMPLETED" and new.state == "INVALIDATING":
            in_force = self._in_force.get(new.uid, {}) | {"rerun": _what_runs(new)["rerun"]}
            only_rerun = in_force == _what_runs(new)
            self.require(
                only_rerun or can_start(new), f"G2: {old} lost its result to a run that cannot start"
            )
        if old.state == "RUNNING" and new.state == "INVALIDATING" and not new.spec.get("suspend"):
            self.require(can_start(new), f"G13: {old} gave way to a run that cannot start")
        if new.status.get("observedGeneration") == new.metadata["generation"]:
            token = {"rerun": new.status.get("rerunToken")} if _what_runs(new)["rerun"] else {}
            self._in_force[new.uid] = _what_runs(new) | token
        elif _generation_in_force(new) < _generation_in_force(old):
            self.require(new.condition("RolledBack"), f"{new} went back to an earlier spec without a word")
            self.require(old.state not in (*FINAL, "RUNNING"), f"G2, G13: {old} was rolled back")
            self._in_force.pop(new.uid, None)
        if new.state in FINAL and new.state != old.state:
            self.require("terminationTime" in new.status, f"{new} has no terminationTime")
        if new.condition("CleanedUp") and not old.condition("CleanedUp"):
            keeps = new.spec["executor"].get("deleteOnTermination") is False
            pods = self._pods_of(new.uid)
            executors = [pod for pod in pods if is_executor(pod) and not (keeps and _has_failed(pod))]
            self.require(not executors, f"G4: {new} is called clean beside {executors}")
        if new.deleting and not old.deleting:
            usual = new.status.get("policies", {}).get("defaultTimeToLiveSeconds")
            ttl = new.spec.get("timeToLiveSeconds", usual or self._settings.default_time_to_live)
            expired = new.state in FINAL and self._since_end(new) >= ttl
            self.require(expired, f"G5: {new} was deleted before its time to live was over")

    def _run_recorded(self, application: Stored) -> None:
        uid = application.uid
        self.require(not application.spec.get("suspend"), f"G2: {application} got a run while suspended")
        self._runs[uid] += 1
        given = application.status.get("policies", {}).get("restartPolicy")
        settings = self._restart_policies[uid] = given or self._restart_policies.get(uid, {})
        settings = settings or application.spec.get("restartPolicy", {})
        if settings.get("type") != "Always":
            retries = settings.get("onFailureRetries", 0) + settings.get("onSubmissionFailureRetries", 0)
            options = self.policy_of(application)
            retries += options.oom_retries + options.disruption_retries + (options.right_size == "on")
            allowed = (1 + self._edits[uid]) * (1 + retries) + self._suspensions[uid]
            self.require(self._runs[uid] <= allowed, f"G2: {application} got run {self._runs[uid]}")

    def _deleted(self, target: Stored) -> None:
        self.require(target.uid not in self.users_own, f"G5: the user's {target} was deleted")
        if target.kind is Kind.REVISION:
            return
        if target.uid in self._failed_unrecorded:
            # It never ran and has no log, so nothing is lost if one leader deletes it as another records it.
            return
        uid = target.labels.get(labels.APP_UID, "")
        application = self.orphaning.get(uid) or next((e for e in self._server.all() if e.uid == uid), None)
        if (
            application
            and self._settings.archive_url
            and target.uid in self._recorded
            and uid not in self.orphaning
        ):
            run = (uid, int(target.labels[labels.RUN_NUMBER]))
            tried = {(each.application.key.uid, each.run_number) for each in self._store.tried}
            self.require(run in tried, f"{target} was deleted with no attempt to archive it")
        if application is None or (application.deleting and uid not in self.orphaning):
            return
        # A finished pod goes at once, so the target may no longer be among the pods.
        pods = (target, *self._pods_of(uid))
        driver = next((pod for pod in pods if pod.uid == recorded_driver(application)), None)
        if driver is None or driver.labels[labels.SUBMISSION_ID] != target.labels[labels.SUBMISSION_ID]:
            return
        if uid in self.orphaning and driver.owners:
            return
        if is_executor(target) and self._clock() < self._gives_back_until.get(uid, 0):
            # The queue takes back what was not reserved, and teams.py checks that it takes no more.
            return
        self.require(application.state not in FOLLOWED, f"G5: {target} was deleted under {application}")
        if (
            target.uid == driver.uid
            and application.state in FINAL
            and driver.phase in ("Succeeded", "Failed")
            and not _missed_a_deadline(application)
        ):
            kept = self._since_end(application) >= self.retention(application)
            self.require(kept, f"G4: {driver} was deleted before its retention time was over")

    def _since_end(self, application: Stored) -> float:
        return self._clock() - seconds(application.status["terminationTime"])

    def _pods_of(self, uid: str) -> list[Stored]:
        return [pod for pod in self._server.all(Kind.POD) if pod.labels.get(labels.APP_UID) == uid]


def _has_failed(pod: Stored) -> bool:
    ends = (each["state"].get("terminated", {}) for each in pod.status.get("containerStatuses", ()))
    return pod.phase == "Failed" or any(each.get("exitCode") for each in ends)
