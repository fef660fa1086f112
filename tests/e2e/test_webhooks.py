"""Other people's admission webhooks, real ones: some hang (G8), and some undo what we write (G10)."""

import time
from dataclasses import replace

import pytest

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.client import NAMESPACE
from tests.support.waiting import stays_true
from tests.support.webhook import Webhook


@pytest.fixture
def elsewhere(scene):
    other = replace(scene, namespace=f"{scene.namespace}-b")
    scene.kube.create_namespace(other.namespace)
    yield other
    scene.kube.request("DELETE", Kind.APPLICATION.path(other.namespace))
    scene.kube.delete(NAMESPACE, None, other.namespace)


def wait_until_saturated(scene, webhook):
    """Until the operator has sent all the requests that it will let hang."""
    counts = []

    def steady():
        counts.append(len(webhook.calls))
        return counts[-1] and counts[-8] == counts[-1]

    scene.wait(steady, "the webhook to get no more calls")


def assert_starts_beside(webhook, scene, name):
    began = time.time()
    scene.submit(name, run_time="forever", executors=1)
    scene.wait(lambda: scene.runs(name) or webhook.abandoned, "the neighbour's driver to start")
    assert not webhook.abandoned, "the neighbour waited until a hung request had timed out"
    (start,) = scene.simulator.driver_starts(scene.namespace, f"{name}-driver")
    print(f"Beside {len(webhook.calls)} hung requests, a driver started after {start.time - began:.2f} s")
    assert start.time - began < 4
    scene.running(name, executors=1)
    assert not webhook.abandoned


def test_g8_a_webhook_that_hangs_in_one_namespace_holds_up_no_other(scene, elsewhere, control_plane):
    with Webhook(control_plane, elsewhere.namespace, Kind.POD) as webhook:
        for number in range(40):
            elsewhere.submit(f"job{number}", executors=1)
        wait_until_saturated(scene, webhook)

        assert_starts_beside(webhook, scene, "neighbour")

        scene.kube.request("DELETE", Kind.APPLICATION.path(elsewhere.namespace))


def test_g8_one_applications_hanging_ingresses_hold_up_no_other(scene, control_plane):
    ingresses = [
        {"servicePort": port, "servicePortName": f"p{port}", "ingressURLFormat": f"p{port}.example.com"}
        for port in range(9000, 9100)
    ]
    # In the same bucket, and so in the same shard however many there are.
    bucket = labels.bucket_of(scene.namespace, "job")
    names = (f"neighbour{number}" for number in range(10_000))
    neighbour = next(name for name in names if labels.bucket_of(scene.namespace, name) == bucket)
    with Webhook(control_plane, scene.namespace, Kind.INGRESS, labels={labels.APP_NAME: "job"}) as webhook:
        scene.submit(spec={"driverIngressOptions": ingresses})
        wait_until_saturated(scene, webhook)

        assert_starts_beside(webhook, scene, neighbour)

        scene.delete(Kind.APPLICATION, "job")
    scene.emptied("job")


def test_g10_a_webhook_that_replaces_annotations_causes_few_drivers_and_is_named(scene, control_plane):
    patch = [{"op": "add", "path": "/metadata/annotations", "value": {"example.com/mesh": "on"}}]

    def drivers():
        return [each for each in scene.requests(verb="create", resource="pods") if not each.dry_run]

    with Webhook(control_plane, scene.namespace, Kind.POD, patch=patch):
        scene.submit()
        scene.wait(drivers, "the first driver")

        stays_true(lambda: len(drivers()) <= 8, "at most 8 drivers", 12)

        print(f"{len(drivers())} drivers in 12 s")
        scene.waits_for("annotation")
        assert scene.runs() == []
