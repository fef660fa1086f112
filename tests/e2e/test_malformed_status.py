"""G8: a status that the CRD accepts and that makes no sense, as a script or a bad restore may leave it."""

from ray_operator.model.kinds import Kind
from tests.support.scene import Scene

MALFORMED = {
    "unknown-kind": {"run": {"objects": ["Nonsense/x"]}},
    "no-kind": {"run": {"objects": ["x"]}},
    "no-name": {"run": {"objects": ["Pod/"]}},
    "path": {"run": {"objects": ["ConfigMap/../pods/x"]}},
    "unknown-state": {"applicationState": {"state": "PAUSED"}},
    "first-year": {"lastSubmissionAttemptTime": "0001-01-01T00:00:00Z"},
    "last-year": {"lastSubmissionAttemptTime": "9999-12-31T23:59:59Z"},
    "negative": {"runNumber": -1, "executionAttempts": -1, "consecutiveFailures": -5000},
    "odd-executor": {"executorState": {"": "", "job-exec-x": "LOST"}},
}


def test_g8_a_malformed_status_crashes_nothing_and_can_be_mended(
    kube, namespace, simulator, operators, proxy
):
    scene = Scene(kube, namespace, simulator, operators.use(), proxy)
    for name in MALFORMED:
        scene.submit(name, run_time="forever", executors=1, leave_executors=True)
    good = {name: scene.running(name, executors=1) for name in MALFORMED}

    for name, change in MALFORMED.items():
        kube.patch_status(Kind.APPLICATION, namespace, name, change)
        scene.end(name)

    def errors(name):
        return [
            line["message"] for line in scene.operator.logs(application=f"{namespace}/{name}", level="error")
        ]

    for name in MALFORMED:
        scene.wait(lambda name=name: errors(name) or scene.state(name) == "COMPLETED", f"{name} to be seen")
        if errors(name):
            kube.patch_status(Kind.APPLICATION, namespace, name, good[name])
    for name in MALFORMED:
        assert [each for each in errors(name) if "its status is unreadable" not in each] == [], name
        scene.cleaned(name=name)
        assert scene.runs(name) == [1]
        assert scene.objects(name, (Kind.POD, Kind.SERVICE, Kind.INGRESS)) == [f"Pod/{name}-driver"]
    assert "applicationState.state" in errors("unknown-state")[0]
