"""G2: today's operator takes over what a release wrote, in every state, and runs nothing a second time."""

import pytest

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.model.status.fields import State
from tests.support.scene import RUN_KINDS, Scene
from tests.upgrade.loading import Release

COMMIT = "7faa755"
# These go on as they are. The rest of their status, and each of their objects, must stay too.
AT_REST = {
    "blocked": "SUBMITTED",
    "pulling": "SUBMITTED",
    "retried": "RUNNING",
    "unknown": "UNKNOWN",
    "pausing": "FAILING",
    "suspended": "SUSPENDED",
    "completed": "COMPLETED",
    "expired": "COMPLETED",
    "repeated": "COMPLETED",
    "failed": "FAILED",
    "invalid": "FAILED",
}
# The stored state; then the run that must start, its execution attempts, and whether its driver is there.
STARTING = {
    "new": ("", 1, 1, False),
    "unrecorded": ("", 1, 1, True),
    "recorded": ("SUBMITTED", 1, 1, True),
    "refused": ("SUBMISSION_FAILED", 2, 1, False),
    "restarting": ("SUCCEEDING", 2, 2, False),
    "retrying": ("FAILING", 2, 2, False),
    "rerunning": ("PENDING_RERUN", 2, 2, False),
    "edited": ("INVALIDATING", 2, 1, False),
    "resuming": ("RESUMING", 2, 2, False),
}
# The stored state, and the next.
ENDING = {
    "succeeding": ("SUCCEEDING", "COMPLETED"),
    "uncleaned": ("COMPLETED", "COMPLETED"),
    "failing": ("FAILING", "FAILED"),
    "suspending": ("SUSPENDING", "SUSPENDED"),
}
KEPT_FIELDS = (
    *("specHash", "submissionID", "sparkApplicationId", "runNumber", "run", "driverInfo", "executorState"),
    *("submissionAttempts", "executionAttempts", "lastSubmissionAttemptTime", "terminationTime"),
    *("lastFailure", "rerunToken"),
)


@pytest.fixture(scope="module")
def release():
    return Release(COMMIT)


@pytest.fixture(scope="module")
def scene(release, kube, simulator, operators, proxy):
    operators.close()
    release.load(kube)
    scene = Scene(kube, release.namespace, simulator, operators.use(**release.settings), proxy)
    yield scene
    errors = scene.operator.logs(level="error")
    for kind in (Kind.SCHEDULE, Kind.CONNECT, Kind.POLICY, Kind.APPLICATION):
        kube.request("DELETE", kind.path(scene.namespace))
    scene.wait(lambda: not scene.objects(kinds=[Kind.APPLICATION]), "the release's finalizers to be dropped")
    scene.emptied()
    assert errors == []


def state_of(application):
    return application.get("status", {}).get("applicationState", {}).get("state", "")


def after_a_pass(scene, name):
    scene.annotate(name, {labels.OURS + "reconcile": "upgraded"})
    return scene.wait(lambda: (status := scene.status(name))["reconcile"] and status, f"a pass over {name}")


def drivers_made(scene, name):
    made = scene.requests(verb="create", resource="pods", name=f"{name}-driver")
    return [each for each in made if each.code == 201 and not each.dry_run]


def assert_at_rest(scene, release, name):
    stored = release.of_kind(Kind.APPLICATION)[name]
    status = after_a_pass(scene, name)
    assert status["applicationState"] == stored["status"]["applicationState"]
    assert [status.get(field) for field in KEPT_FIELDS] == [
        stored["status"].get(field) for field in KEPT_FIELDS
    ]
    # A failed attempt gets the verdict that was not stored then.
    verdict = {"cause": "InvalidSpec" if name == "invalid" else "DriverError"}
    assert status.get("attemptHistory", []) == [
        each | verdict if each.get("outcome") in ("Failed", "SubmissionFailed") else each
        for each in stored["status"].get("attemptHistory", [])
    ]
    finalizers = scene.find(Kind.APPLICATION, name)["metadata"].get("finalizers")
    assert finalizers == stored["metadata"].get("finalizers")
    assert not drivers_made(scene, name)
    for kind in RUN_KINDS:
        before = [each["metadata"] for each in release.of_kind(kind).values()]
        now = [each["metadata"] for each in scene.kube.list(kind, scene.namespace, {labels.APP_NAME: name})]
        assert {each["uid"] for each in now if "deletionTimestamp" not in each} == {
            each["uid"] for each in before if each["labels"].get(labels.APP_NAME) == name
        }


def runs_of(scene, schedule):
    runs = scene.kube.list(Kind.APPLICATION, scene.namespace, {labels.SCHEDULE_NAME: schedule})
    return sorted(each["metadata"]["name"] for each in runs)


def stored_runs_of(release, schedule):
    return sorted(name for name in release.of_kind(Kind.APPLICATION) if name.startswith(f"{schedule}-"))


def test_the_fixtures_hold_every_state_and_each_has_a_test(release):
    stored = release.of_kind(Kind.APPLICATION)
    expected = AT_REST | {name: row[0] for name, row in (STARTING | ENDING).items()}
    expected |= {"running": "RUNNING", "deleted": "RUNNING"}

    assert {name: state_of(each) for name, each in stored.items() if "-" not in name} == expected
    assert set(expected.values()) == set(State)


@pytest.mark.parametrize("name", AT_REST)
def test_g2_an_application_at_rest_is_left_as_it_is(scene, release, name):
    assert_at_rest(scene, release, name)


@pytest.mark.parametrize("name", STARTING)
def test_g2_a_run_that_was_due_starts_once(scene, name):
    _, run, attempts, had_driver = STARTING[name]

    status = scene.running(name, executors=1, run=run)

    assert (scene.runs(name), status["executionAttempts"]) == ([run], attempts)
    assert len(drivers_made(scene, name)) == (0 if had_driver else 1)
    assert {pod["metadata"]["labels"][labels.RUN_NUMBER] for pod in scene.executors(name)} == {str(run)}


@pytest.mark.parametrize("name", ENDING)
def test_g4_a_run_that_was_ending_is_cleaned_up(scene, name):
    status = scene.cleaned(ENDING[name][1], name)

    assert status["runNumber"] == 1 and not drivers_made(scene, name)
    kept = [] if name == "suspending" else [f"Pod/{name}-driver"]
    assert scene.objects(name, (Kind.POD, Kind.SERVICE, Kind.INGRESS)) == kept


def test_g4_a_deleted_application_is_swept_and_let_go(scene):
    scene.wait(lambda: not scene.find(Kind.APPLICATION, "deleted"), "the finalizer to be dropped")

    assert scene.objects("deleted") == []


def test_g2_a_schedule_keeps_its_history_and_its_next_tick(scene, release):
    for run in stored_runs_of(release, "history"):
        assert_at_rest(scene, release, run)

    assert runs_of(scene, "history") == stored_runs_of(release, "history")
    stored = release.of_kind(Kind.SCHEDULE)
    assert stored["history"]["status"].keys() >= {"pastSuccessfulRunNames", "pastFailedRunNames", "runNow"}
    for name in ("history", "mistyped"):
        assert scene.find(Kind.SCHEDULE, name)["status"].items() >= stored[name]["status"].items()


@pytest.mark.parametrize(("name", "token"), [("asked", "1"), ("holding", "1"), ("replacing", "2")])
def test_g2_a_schedule_that_was_starting_a_run_starts_one(scene, release, name, token):
    answer = scene.wait(lambda: scene.find(Kind.SCHEDULE, name)["status"]["runNow"], "an answer")
    run = answer["runName"]

    scene.running(run, executors=1)
    scene.wait(lambda: runs_of(scene, name) == [run], "only that run to be left")
    assert (answer["token"], scene.runs(run)) == (token, [1])
    assert stored_runs_of(release, name)[-1:] == ([] if name == "asked" else [run])
    stored, status = release.of_kind(Kind.SCHEDULE)[name]["status"], scene.find(Kind.SCHEDULE, name)["status"]
    assert (status["nextRun"], status["scheduleHash"]) == (stored["nextRun"], stored["scheduleHash"])


def test_g2_a_running_job_keeps_its_spec_hash_and_completes(scene, release):
    assert_at_rest(scene, release, "running")

    scene.end("running")

    status = scene.cleaned(name="running")
    assert (status["specHash"], status["executionAttempts"]) == ("f285c960e3e611d817ed", 1)
    assert not drivers_made(scene, "running")
    assert scene.objects("running", (Kind.POD, Kind.SERVICE, Kind.INGRESS)) == ["Pod/running-driver"]
