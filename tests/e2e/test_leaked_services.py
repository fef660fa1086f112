"""The second fault: services and ingresses that outlive their run (G4, G5, G7)."""

import pytest

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.support.waiting import stays_true

FRONTS = (Kind.SERVICE, Kind.INGRESS)
THEIRS = {"team": "etl", labels.APP_NAME: "other", labels.SUBMISSION_ID: "other", labels.APP_UID: "other"}
EXPOSED = {
    "sparkUIOptions": {"serviceLabels": THEIRS},
    "driverIngressOptions": [
        {"servicePort": 9000, "servicePortName": "api", "ingressURLFormat": "{{$appName}}.example.com/api"}
    ],
}


def service(name, service_labels):
    metadata = {"name": name, "labels": service_labels}
    return {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"ports": [{"port": 80}]}}


@pytest.mark.parametrize(("exit_code", "state"), [(0, "COMPLETED"), (1, "FAILED")])
def test_g4_every_service_and_ingress_goes_but_the_users_own(placed, exit_code, state):
    placed.kube.create(service("mine", {labels.APP_NAME: "job"}), placed.namespace)
    status = placed.start(spec=EXPOSED, labels=THEIRS)
    ui = placed.find(Kind.SERVICE, "job-ui-svc")
    assert len(placed.objects("job", FRONTS)) == 6
    assert ui["metadata"]["labels"]["team"] == "etl"
    assert ui["metadata"]["labels"][labels.SUBMISSION_ID] == status["submissionID"]
    assert status["driverInfo"]["webUIAddress"] == f"{ui['spec']['clusterIP']}:4040"
    assert [pod["spec"]["enableServiceLinks"] for pod in placed.kube.list(Kind.POD, placed.namespace)] == [
        False
    ] * 3

    placed.end(exit_code=exit_code)

    placed.cleaned(state)
    assert placed.objects(kinds=FRONTS) == ["Service/mine"]


def test_g4_services_go_even_if_status_does_not_name_them(placed):
    with placed.proxy.lose_response(verb="update", namespace=placed.namespace) as lost:
        placed.start(spec=EXPOSED)
    forgotten = dict.fromkeys(("webUIServiceName", "webUIIngressName", "webUIAddress"))
    placed.kube.patch_status(
        Kind.APPLICATION, placed.namespace, "job", {"driverInfo": forgotten, "run": {"objects": None}}
    )

    placed.end(exit_code=1)

    placed.cleaned("FAILED")
    assert lost.hits == 1
    assert placed.objects(kinds=FRONTS) == []
    assert placed.runs() == [1]


def test_g5_a_users_service_in_the_way_blocks_nothing_and_survives(placed):
    mine = placed.kube.create(service("job-ui-svc", {labels.APP_NAME: "job"}), placed.namespace)
    placed.start()
    placed.waits_for("service job-ui-svc does not belong to this resource")

    placed.end()

    placed.cleaned()
    assert placed.find(Kind.SERVICE, "job-ui-svc") == mine


def test_g5_a_recreated_application_keeps_all_that_is_its_own(placed):
    placed.start()
    placed.hold(Kind.POD, "job-driver")
    placed.delete(Kind.APPLICATION, "job")
    uid = placed.submit(run_time="forever")["metadata"]["uid"]
    assert placed.waits_for("pod job-driver (held by finalizer")["applicationState"]["state"] == "SUBMITTED"

    placed.hold(Kind.POD, "job-driver", held=False)

    assert placed.running()["submissionAttempts"] == 1
    placed.wait(lambda: len(placed.objects("job")) == 7, "the new run to have all its objects")
    new = {
        each["metadata"]["uid"]
        for kind in (Kind.POD, *FRONTS)
        for each in placed.kube.list(kind, placed.namespace, {labels.APP_UID: uid})
    }
    deleted = {request.body["preconditions"]["uid"] for request in placed.requests(verb="delete")}
    assert len(new) == 6 and not new & deleted


def test_g7_a_cleaned_application_is_silent_and_nothing_was_listed(placed):
    placed.submit()
    placed.cleaned()
    placed.wait(lambda: "SparkApplicationCompleted" in placed.reasons(), "the last event")
    placed.wait(lambda: "SUCCEEDING -> COMPLETED" in placed.logs(), "the last log line")
    requests, lines = len(placed.requests()), len(placed.logs())

    placed.kube.patch(
        Kind.POD, placed.namespace, "job-driver", {"metadata": {"labels": {"already_checked": "True"}}}
    )

    stays_true(lambda: (len(placed.requests()), len(placed.logs())) == (requests, lines), "silence", 3)
    assert placed.requests(verb=("list", "deletecollection")) == []
