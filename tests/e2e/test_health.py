"""An operator that cannot work says so, and carries on by itself once it can (G2, G3, G10)."""

import copy
import re
from contextlib import ExitStack, contextmanager

import pytest

from ray_operator.kinds.registry import custom_resource_definitions
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.client import CRD
from ray_operator.sandbox.operator_process import OperatorProcess
from ray_operator.sandbox.proxy import FaultProxy
from tests.support.chart_account import chart_account
from tests.support.metrics import Scrape
from tests.support.operators import OperatorWithoutRay
from tests.support.scene import Scene
from tests.support.waiting import stays_true

ROLE = ("rbac.authorization.k8s.io/v1", "Role")
WRITES = ("create", "update", "patch", "delete")
KUBEFLOWS_STATUS = (
    *("applicationState", "driverInfo", "executionAttempts", "executorState", "lastSubmissionAttemptTime"),
    *("sparkApplicationId", "submissionAttempts", "submissionID", "terminationTime"),
)


@pytest.fixture
def confined(control_plane, kube, namespace, simulator, operators):
    """Starts an operator that has roles in the given namespaces only, and returns a scene for each."""
    operators.close()
    with ExitStack() as stack:

        def start(*namespaces, **settings):
            settings |= {"namespaces": namespaces, "leader_election_namespace": namespace, "shards": 1}
            account = chart_account(control_plane, namespace, **settings)
            proxy = stack.enter_context(FaultProxy(control_plane, account))
            operator = stack.enter_context(OperatorWithoutRay(proxy.kubeconfig, **settings))
            return [Scene(kube, name, simulator, operator, proxy, patience=45) for name in namespaces]

        yield start


def readiness_says(scene, code, words):
    def says_so():
        answer = scene.operator.get("/readyz")
        assert answer[0] == code and words in answer[1], answer
        return answer[1]

    return scene.wait(says_so, f"/readyz to answer {code} with {words!r}")


def is_well(scene):
    scene.wait(lambda: scene.operator.get("/readyz") == (200, "ok\n"), "/readyz to name no problem")
    return problems(scene) == set()


def problems(scene):
    samples = Scrape(scene.operator.get("/metrics")[1]).samples
    gauges = [each for each in samples if each.name == "ray_operator_problem"]
    assert gauges
    return {(each.labels["cause"], each.labels["job_namespace"]) for each in gauges if each.value}


@contextmanager
def without_verbs(scene, *verbs):
    def set_rules(rules):
        scene.kube.patch(ROLE, scene.namespace, role["metadata"]["name"], {"rules": rules})

    roles = scene.kube.list(ROLE, scene.namespace)
    (role,) = (each for each in roles if "takeover" not in each["metadata"]["name"])
    narrowed = [
        rule | {"verbs": [each for each in rule["verbs"] if each not in verbs]} for rule in role["rules"]
    ]
    set_rules([rule for rule in narrowed if rule["verbs"]])
    yield
    set_rules(role["rules"])


def test_g10_lost_permissions_show_and_one_namespace_takes_no_other_along(confined, kube, namespace, request):
    other = f"{namespace}-other"
    kube.create_namespace(other)
    request.addfinalizer(lambda: kube.delete(Kind.NAMESPACE, None, other))
    request.addfinalizer(lambda: kube.request("DELETE", Kind.APPLICATION.path(other)))
    first, second = confined(namespace, other)
    assert is_well(first)

    with without_verbs(first, *WRITES):
        first.submit(run_time=0)
        body = readiness_says(first, 200, "warning: missing permission to ")
        (verbs,) = re.findall(rf"([a-z, ]+) sparkapplications in namespace {namespace};", body)
        assert set(re.findall(r"\w+", verbs)) >= {"create", "patch", "delete"}
        assert problems(first) == {("permissions", namespace)}
        second.submit(run_time=0)
        second.cleaned()

        with without_verbs(second, "watch"):
            second.proxy.cut_watches(namespace=other)
            readiness_says(second, 503, f"missing permission to watch sparkapplications in namespace {other}")
            assert ("permissions", "") in problems(second)
            assert second.operator.get("/healthz")[0] == 200

    assert is_well(first)
    first.cleaned()


def test_g10_a_watch_that_keeps_failing_shows_with_its_latest_cause(confined, namespace):
    (scene,) = confined(namespace)
    scene.proxy.refuse(403, verb="watch", resource="pods")

    with scene.proxy.refuse(500, times=None, verb="watch", resource="pods"):
        scene.wait(lambda: scene.proxy.cut_watches(resource="pods"), "a watch to cut")
        body = readiness_says(scene, 503, "/pods keeps failing: HTTP 500")
        # The one 403 was not for lack of a permission.
        assert problems(scene) == {("watch", "")}, body

    assert is_well(scene)


def test_g7_an_operator_that_is_well_checks_nothing(confined, namespace):
    (scene,) = confined(namespace, watch_timeout="1s")
    since = len(scene.proxy.requests())

    def renewals():
        return len(scene.requests(verb="watch", resource="sparkapplications"))

    scene.wait(lambda: renewals() > 3, "the watches to be renewed")

    assert {each.verb for each in scene.proxy.requests()[since:]} == {"watch"}


@contextmanager
def kubeflows_crd(kube):
    def install(definition):
        kube.patch(CRD, None, definition["metadata"]["name"], {"spec": definition["spec"]})

    ours = custom_resource_definitions()[0]
    theirs = copy.deepcopy(ours)
    status = theirs["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"]
    status["properties"] = {name: status["properties"][name] for name in KUBEFLOWS_STATUS}
    install(theirs)
    try:
        yield
    finally:
        install(ours)


def test_g2_a_crd_that_would_prune_status_holds_off_all_writes_until_ours_is_back(confined, namespace):
    (scene,) = confined(namespace)
    scene.submit("done", run_time=0)
    scene.submit("pruned", run_time=0, annotations={labels.OURS + "rerun": "served long ago"})
    done = scene.cleaned(name="done")
    scene.cleaned(name="pruned")
    scene.start()

    with kubeflows_crd(scene.kube):
        scene.wait(lambda: "specHash" not in scene.status("done"), "their CRD to be served")
        # Any write under their CRD removes our fields for good.
        scene.annotate("pruned", {"touched": "yes"})
        body = readiness_says(scene, 503, "the CRD sparkapplications.sparkoperator.k8s.io was replaced")
        assert "lacks status." in body and "ray-operator crds | kubectl apply" in body
        assert problems(scene) == {("crd", "")}
        scene.wait(lambda: "has stopped acting" in scene.operator.output(), "the shard to hold off")
        writes = len(scene.requests(verb=WRITES))
        scene.end()
        scene.submit("new", run_time=0)
        stays_true(lambda: len(scene.requests(verb=WRITES)) == writes, "no write")

    assert is_well(scene)
    for name in ("job", "new", "done", "pruned"):
        scene.cleaned(name=name)
        assert scene.runs(name) == [1]
    assert scene.status("done") == done
    assert sum("Holding off" in line["message"] for line in scene.operator.logs(level="error")) == 1


def test_g2_an_application_submitted_before_the_crd_is_noticed_runs_once(confined, namespace):
    (scene,) = confined(namespace)
    scene.submit("suspended", spec={"suspend": True})
    scene.cleaned("SUSPENDED", "suspended")

    with kubeflows_crd(scene.kube):
        scene.wait(lambda: "specHash" not in scene.status("suspended"), "their CRD to be served")
        scene.submit(run_time=0)
        readiness_says(scene, 503, "was replaced")
        scene.wait(lambda: "has stopped acting" in scene.operator.output(), "the shard to hold off")

    scene.cleaned()
    assert len(scene.runs()) == 1


@pytest.mark.parametrize("process", ["raylet", "gcs_server"])
def test_g3_the_operator_ends_when_its_private_ray_has_died(control_plane, namespace, operators, process):
    operators.close()
    settings = {"namespaces": [namespace], "shards": 1, "dedicated_actors": 0}
    with OperatorProcess(control_plane.operator_kubeconfig, **settings) as operator:
        (victim,) = operator.processes_named(process)

        victim.kill()

        assert operator.wait_for_exit(15) == 1
        assert f"error: the operator's Ray has lost its {process}" in operator.output()
