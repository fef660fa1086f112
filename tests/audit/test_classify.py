"""G5 for the audit: what counts as proof."""

import itertools
import random
import time

import msgspec
import pytest

from ray_operator.audit.classify import Retention, classify, owners_to_read
from ray_operator.audit.findings import Leak, Spared
from ray_operator.audit.inventory import Inventory, item_from, may_belong_to_spark, summary_from
from ray_operator.model import labels
from ray_operator.model.durations import NEVER
from ray_operator.model.kinds import Kind
from ray_operator.model.status.fields import State
from ray_operator.model.wire import decode_object
from tests.audit.planting import (
    DAY,
    MINUTE,
    ago,
    application,
    driver,
    ended,
    executor,
    executor_config,
    kubeflow_job,
    owner,
    plant_bystanders,
    run_labels,
    spark_id,
    thing,
)


class World:
    def __init__(self):
        self.objects = []
        self._uids = itertools.count()

    def add(self, manifest, namespace="etl", **metadata):
        uid = f"uid-{next(self._uids)}"
        manifest["metadata"] |= {"namespace": namespace, "uid": uid, "resourceVersion": "1", **metadata}
        self.objects.append(manifest)
        return manifest

    def remove(self, manifest):
        self.objects.remove(manifest)

    def reasons(self, *retention, applications=True, reads=True):
        """By name. Pods without Spark's role are found only by a direct read, as in the scan."""
        wires = [(Kind(each["kind"]), decode_object(msgspec.json.encode(each))) for each in self.objects]
        items = [item_from(kind, wire) for kind, wire in wires if kind is not Kind.APPLICATION]
        listed = [
            each for each in items if (each.role if each.kind is Kind.POD else may_belong_to_spark(each))
        ]
        by_uid = {each.uid: each for each in items}
        inventory = Inventory(
            listed,
            [summary_from(wire) for kind, wire in wires if kind is Kind.APPLICATION]
            if applications
            else None,
            {uid: by_uid.get(uid) for uid in owners_to_read(listed) if reads},
        )
        return {
            each.item.name: each.reason for each in classify(inventory, Retention(*retention), time.time())
        }

    def leaks(self, *retention, **options):
        return {
            name for name, reason in self.reasons(*retention, **options).items() if isinstance(reason, Leak)
        }


@pytest.fixture
def world():
    return World()


def test_all_of_a_finished_kubeflow_job_has_leaked(world):
    kubeflow_job(world.add, "a", "COMPLETED", ended())

    assert world.reasons() == {
        "a-driver": Leak.RetentionOver,
        "a-exec-1": Leak.DriverFinished,
        "a-driver-svc": Leak.DriverFinished,
        "spark-drv-a-conf-map": Leak.DriverFinished,
        "spark-exec-a-1-conf-map": Leak.DriverFinished,
        "a-prom-conf": Leak.ApplicationFinished,
        "a-ui-svc": Leak.ApplicationFinished,
        "a-ui-ingress": Leak.ApplicationFinished,
    }


def test_bystanders_are_left_and_the_doubtful_ones_say_why(world):
    plant_bystanders(world.add)

    reasons = world.reasons()

    assert world.leaks() == world.leaks(applications=False) == world.leaks(reads=False) == set()
    assert reasons["laptop-exec-1"] is reasons["spark-exec-scaled-to-zero-1-conf-map"] is Spared.NoProof
    assert reasons["ended-orphan-driver"] is reasons["ended-orphan-ui-svc"] is Spared.Orphaned
    assert reasons["undecided-driver"] is Spared.AwaitingVerdict
    assert reasons["ours-driver"] is reasons["spark-drv-ours-conf-map"] is Spared.OperatorRetains
    assert reasons["managed-driver"] is Spared.ForeignOwner
    assert not [name for name in reasons if any(word in name for word in ("running", "notebook", "sql"))]


@pytest.mark.parametrize("seed", range(20))
def test_g5_no_leftover_beside_a_live_job_puts_that_job_in_doubt(world, seed):
    chance = random.Random(seed)
    states = [chance.choice(list(State)) for _ in range(12)]
    for number, state in enumerate(states):
        kubeflow_job(world.add, f"dead{number}", state, ended(exit_code=chance.randrange(2)))
        kubeflow_job(
            world.add, f"live{number}", state, {"phase": chance.choice(["Pending", "Running", "Unknown"])}
        )
    live_drivers = {f"live{number}-driver" for number in range(len(states))}
    world.objects = [
        each for each in world.objects if each["metadata"]["name"] in live_drivers or chance.random() < 0.7
    ]
    chance.shuffle(world.objects)
    applications = {each["metadata"]["name"] for each in world.objects if each["kind"] == Kind.APPLICATION}

    leaks = world.leaks(0, 0)

    # The monitoring ConfigMap names only its application, without which the collector takes it anyway.
    collected = {f"live{number}-prom-conf" for number in range(12) if f"live{number}" not in applications}
    assert {name for name in leaks if "live" in name} <= collected
    assert any("dead" in name for name in leaks)


def test_executors_with_two_owners_have_leaked_once_the_driver_is_gone(world):
    app, pod = kubeflow_job(world.add, "a", "RUNNING")
    world.remove(pod)
    # What the collector leaves: it drops the dangling owner, and keeps the pod for the other.
    world.add(executor("a", run_labels("a"), [owner(app, controller=False)], number=2))

    reasons = world.reasons()

    assert reasons["a-exec-1"] is reasons["a-exec-2"] is Leak.DriverGone
    assert "a-ui-svc" not in reasons


def test_a_successor_of_the_same_name_does_not_shelter_the_last_runs_executors(world):
    app, pod = kubeflow_job(world.add, "a", "RUNNING", submissionID="a-2")
    world.remove(pod)
    second = run_labels("a", 2) | {labels.SPARK_APP_ID: spark_id("second")}
    successor = world.add(driver("a", second, [owner(app)]))
    world.add(executor("a", second, [owner(successor)], number=2))

    assert world.leaks() == {"a-exec-1", "a-driver-svc", "spark-exec-a-1-conf-map"}


def test_a_recreated_application_is_not_taken_for_its_predecessor(world):
    app, _ = kubeflow_job(world.add, "a", "RUNNING", ended(MINUTE))
    world.remove(app)
    world.add(application("a", "RUNNING"))
    world.add(thing(Kind.SERVICE, "ours", run_labels("a") | {labels.APP_UID: app["metadata"]["uid"]}))
    world.add(thing(Kind.SERVICE, "a-driver-80", run_labels("a")))

    reasons = world.reasons()

    assert reasons["a-driver"] is reasons["a-ui-svc"] is reasons["ours"] is Leak.ApplicationGone
    assert "a-driver-80" not in reasons


def test_a_service_of_an_earlier_run_still_serves_an_orphaned_driver(world):
    world.add(thing(Kind.SERVICE, "a-driver-80", run_labels("a")))
    assert world.reasons() == {"a-driver-80": Leak.ApplicationGone}

    world.add(driver("a", run_labels("a", 2)))
    assert world.reasons() == {}


@pytest.mark.parametrize("state", [state for state in State if not state.final] + ["NO_SUCH_STATE"])
def test_a_finished_driver_stays_until_its_application_is_final(world, state):
    kubeflow_job(world.add, "a", state, ended())

    assert world.leaks(0, 0) == {"a-exec-1", "a-driver-svc"}


@pytest.mark.parametrize(
    ("state", "age", "ours", "told", "annotation", "reason"),
    [
        ("COMPLETED", 9 * MINUTE, False, (), None, Spared.Retained),
        ("COMPLETED", 11 * MINUTE, False, (), None, Leak.RetentionOver),
        ("FAILED", DAY / 2, False, (0,), None, Spared.Retained),
        ("FAILED", 2 * DAY, False, (), None, Leak.RetentionOver),
        ("FAILED", 2 * DAY, False, (0, NEVER), None, Spared.Retained),
        ("COMPLETED", 2 * DAY, True, (), None, Spared.OperatorRetains),
        ("COMPLETED", 2 * DAY, True, (DAY,), None, Leak.RetentionOver),
        ("COMPLETED", 2 * DAY, True, (), "1d", Leak.RetentionOver),
        ("COMPLETED", 2 * DAY, True, (0,), "3d", Spared.Retained),
        ("COMPLETED", 2 * DAY, True, (0,), "a typo", Spared.Retained),
    ],
)
def test_retention_counts_from_the_verdict(world, state, age, ours, told, annotation, reason):
    app, _ = kubeflow_job(world.add, "a", state, ended(9 * DAY), age, specHash="1" if ours else "")
    if annotation:
        app["metadata"]["annotations"] = {labels.OURS + "keep-succeeded-driver": annotation}

    assert world.reasons(*told)["a-driver"] is reason
    assert ("spark-drv-a-conf-map" in world.leaks(*told)) == isinstance(reason, Leak)
    assert world.leaks(*told) >= {"a-exec-1", "a-ui-svc", "a-driver-svc"}


def test_plain_spark_submit_needs_no_application(world):
    pod = world.add(driver("a", status=ended(phase="Running")))
    world.add(executor("a", owners=[owner(pod)]))
    world.add(executor_config("a"))
    world.add(executor_config("a", number=2), namespace="elsewhere")

    assert world.leaks(applications=False) == {"a-driver", "a-exec-1", "spark-exec-a-1-conf-map"}


def test_an_evicted_driver_is_retained_from_its_last_change(world):
    status = {"phase": "Failed", "conditions": [{"type": "Ready", "lastTransitionTime": ago(MINUTE)}]}
    world.add(driver("a", status=status), creationTimestamp=ago(9 * DAY))

    assert world.reasons() == {"a-driver": Spared.Retained}


def test_an_ownerless_config_map_is_proved_dead_by_its_applications_status(world):
    for job, state in (("done", "FAILED"), ("busy", "RUNNING")):
        world.add(application(job, state))
        world.add(executor_config(job))

    assert world.leaks() == {"spark-exec-done-1-conf-map"}


def test_an_id_that_a_user_chose_proves_nothing(world):
    chosen = {labels.SPARK_APP_ID: "nightly"}
    world.add(driver("last-night", chosen, status=ended(MINUTE)))
    world.add(application("a", "COMPLETED", sparkApplicationId="nightly"))
    world.add(executor("tonight", chosen))

    assert world.reasons()["tonight-exec-1"] is Spared.NoProof


def test_a_client_mode_job_ends_with_its_pod(world):
    pod = world.add(thing(Kind.POD, "notebook", status=ended()))
    world.add(executor("a", owners=[owner(pod)]))

    assert world.reasons() == {"a-exec-1": Leak.DriverFinished}
    assert world.reasons(reads=False) == {}


def test_another_operators_application_is_no_vanished_one(world):
    theirs = {"apiVersion": "spark.apache.org/v1", "kind": "SparkApplication", "name": "a", "uid": "theirs"}
    pod = world.add(driver("a", owners=[theirs], status=ended()))
    world.add(executor("a", owners=[owner(pod)]))
    world.add(thing(Kind.SERVICE, "a-ui-svc", owners=[theirs | {"controller": True}]))

    assert world.reasons() == {"a-driver": Spared.ForeignOwner, "a-exec-1": Leak.DriverFinished}


def test_kubeflows_objects_without_labels_or_owner(world):
    app = world.add(application("a", "COMPLETED"))
    world.add(thing(Kind.SERVICE, "a-ui-svc", {"replaced": "labels"}, [owner(app)]))
    world.add(driver("a", run_labels("a"), status=ended()))

    assert world.leaks() == {"a-ui-svc", "a-driver"}


def test_nothing_that_needs_an_application_leaks_when_they_cannot_be_listed(world):
    kubeflow_job(world.add, "a", "COMPLETED", ended())

    assert world.leaks(applications=False) == {"a-exec-1", "a-driver-svc"}
    assert world.reasons(applications=False)["a-driver"] is Spared.ApplicationUnknown


def test_what_is_being_deleted_is_not_deleted_again(world):
    world.add(executor("a", run_labels("a")), deletionTimestamp=ago(0))

    assert world.reasons() == {"a-exec-1": Spared.Terminating}


def test_g5_nothing_of_another_controllers_application_is_a_leak(world):
    app, _ = kubeflow_job(world.add, "a", "COMPLETED", ended(9 * DAY), 9 * DAY)
    leaks = world.leaks()

    app["spec"]["managedBy"] = "kueue.x-k8s.io/multikueue"

    assert leaks >= {"a-driver", "a-exec-1", "a-ui-svc", "spark-drv-a-conf-map"}
    assert world.reasons() == dict.fromkeys(leaks, Spared.OtherManager)
