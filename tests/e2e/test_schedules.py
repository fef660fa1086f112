"""Schedules on a real API server, with runs that hash to either shard."""

import pytest

from ray_operator import Client, InvalidError, NoOperatorError
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.support.applications import merged, scheduled_application, simulated, spark_application
from tests.support.command_line import call


def create(scene, name, schedule, run_time=0, **spec):
    template = {"driver": {"annotations": simulated(run_time=run_time)}, "executor": {"instances": 1}}
    manifest = merged(scheduled_application(name, schedule, **spec), {"spec": {"template": template}})
    return scene.kube.create(manifest, scene.namespace)


def status(scene, name):
    return scene.kube.get(Kind.SCHEDULE, scene.namespace, name)["status"]


def edit(scene, name, **spec):
    scene.kube.patch(Kind.SCHEDULE, scene.namespace, name, {"spec": spec})


def applications(scene):
    return {each["metadata"]["name"] for each in scene.kube.list(Kind.APPLICATION, scene.namespace)}


def run_now(scene, name, token):
    annotations = {labels.OURS + "run-now": token}
    scene.kube.patch(Kind.SCHEDULE, scene.namespace, name, {"metadata": {"annotations": annotations}})
    scene.wait(lambda: status(scene, name)["runNow"]["token"] == token, "the token to be answered")
    return status(scene, name)["runNow"]


def test_a_corrected_schedule_with_a_long_name_ticks_and_prunes_only_its_own(scene):
    name = "nightly-" + "x" * 55
    foreign = spark_application("foreign", executors=1, run_time=0, labels={labels.SCHEDULE_NAME: name})
    scene.kube.create(foreign, scene.namespace)
    create(scene, name, "@every 1s", timeZone="Europe/Berlim", concurrencyPolicy="Forbid")
    scene.wait(lambda: status(scene, name)["scheduleState"] == "FailedValidation", "the typo to be found")
    assert status(scene, name)["reason"].startswith("spec.timeZone: 'Europe/Berlim'")
    scene.reaches("COMPLETED", "foreign")

    edit(scene, name, timeZone="Europe/Berlin")
    (first,) = scene.wait(lambda: status(scene, name)["pastSuccessfulRunNames"], "a run to succeed")
    scene.wait(lambda: first not in applications(scene), "the oldest run to be pruned")
    edit(scene, name, suspend=True)

    assert "foreign" in applications(scene)
    assert scene.runs(first) == [1]
    scene.emptied(first)
    scene.wait(lambda: {"FailedValidation", "RunStarted"} <= set(scene.reasons(name)), "the events")
    assert not scene.requests(verb="list")


def test_lost_responses_start_one_driver_and_replace_stops_the_last(scene):
    create(scene, "job", "@yearly", run_time="forever", concurrencyPolicy="Replace")
    first = run_now(scene, "job", "1")["runName"]
    scene.running(first, executors=1)

    writes = [("create", "sparkapplications"), ("update", "scheduledsparkapplications/status")]
    writes += [("delete", "sparkapplications"), ("patch", "sparkapplications")]
    faults = [
        scene.proxy.lose_response(verb=verb, resource=resource, namespace=scene.namespace)
        for verb, resource in writes
    ]
    second = run_now(scene, "job", "2")["runName"]
    scene.running(second, executors=1)
    scene.wait(lambda: applications(scene) == {second}, "only the new run to be left")

    assert [fault.hits for fault in faults] == [1, 1, 1, 1]
    drivers = scene.requests(verb="create", resource="pods", where=lambda each: "dryRun" not in each.query)
    assert {each.name for each in drivers} == {f"{first}-driver", f"{second}-driver"}
    scene.emptied(first)


def test_run_now_from_the_command_line_and_from_python(scene, control_plane, capsys):
    create(scene, "job", "@yearly", run_time="forever", concurrencyPolicy="Forbid", suspend=True)
    flags = ("-n", scene.namespace, "--kubeconfig", control_plane.kubeconfig, "--timeout=90")

    printed = call(capsys, "run-now", "job", *flags)

    (first,) = applications(scene)
    assert (printed.code, printed.out) == (0, f"{scene.namespace}/{first} started\n")
    assert "not found" in call(capsys, "run-now", "absent", *flags).err
    with Client(scene.namespace, kubeconfig=control_plane.kubeconfig) as spark:
        with pytest.raises(InvalidError, match=f"{first} has not finished"):
            spark.run_now("job", timeout=90)
        edit(
            scene,
            "job",
            concurrencyPolicy="Allow",
            template={"driver": {"annotations": simulated(run_time=0)}},
        )
        assert spark.wait(spark.run_now("job", timeout=90), timeout=90).name != first

        outage = scene.proxy.refuse(
            503, times=None, verb="create", resource="sparkapplications", namespace=scene.namespace
        )
        with outage, pytest.raises(NoOperatorError, match="the request stands"):
            spark.run_now("job", timeout=0.2)
    scene.wait(lambda: len(applications(scene)) == 3, "the request to be met after all")


@pytest.mark.parametrize(("exit_code", "state"), [(1, "FAILED"), (0, "COMPLETED")])
def test_a_finished_driver_gives_its_fixed_name_to_the_next_run(scene, exit_code, state):
    driver = {"podName": "nightly-driver", "annotations": simulated(run_time="forever")}
    schedule = merged(scheduled_application("nightly", "@yearly"), {"spec": {"template": {"driver": driver}}})
    scene.kube.create(schedule, scene.namespace)
    first = run_now(scene, "nightly", "1")["runName"]
    scene.reaches("RUNNING", first)

    second = run_now(scene, "nightly", "2")["runName"]
    scene.waits_for(f"{first}, another run of this schedule, to give up pod nightly-driver", second)
    assert scene.state(first) == "RUNNING"
    scene.end("nightly", exit_code)

    scene.reaches("RUNNING", second)
    assert scene.state(first) == state


def test_a_finished_driver_of_another_owner_keeps_its_name(scene):
    fixed = {"driver": {"podName": "nightly-driver"}}
    scene.submit(spec=fixed, labels={labels.SCHEDULE_NAME: "nightly"}, run_time=0)
    scene.reaches("COMPLETED")
    scene.kube.create(
        merged(scheduled_application("nightly", "@yearly"), {"spec": {"template": fixed}}), scene.namespace
    )

    scene.waits_for("another owner's pod nightly-driver", run_now(scene, "nightly", "1")["runName"])

    assert "annotations" not in scene.find(Kind.APPLICATION, "job")["metadata"]
