"""`ray-operator audit` on a real API server, with no operator and no simulated nodes."""

import json
import os
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest

from ray_operator.cli.main import main
from ray_operator.kinds.registry import custom_resource_definitions
from ray_operator.model.kinds import GROUP, Kind
from ray_operator.sandbox.proxy import FaultProxy
from tests.audit.planting import (
    application,
    driver,
    ended,
    executor,
    executor_config,
    kubeflow_job,
    owner,
    plant_bystanders,
    run_labels,
    thing,
)
from tests.support.applications import merged, scheduled_application, spark_application
from tests.support.scene import RUN_KINDS
from tests.support.waiting import wait_for
from tests.upgrade.definitions import released_definitions

pytestmark = pytest.mark.server

# Each leaks 50 objects, and these need more than one page of a list. `make test-bench` plants 100.
JOBS = int(os.environ.get("AUDITED_JOBS", 16))


@pytest.fixture
def plane(bare_plane):
    return bare_plane.with_crds(custom_resource_definitions())


@pytest.fixture
def proxy(plane):
    with FaultProxy(plane) as started:
        yield started


class Site:
    def __init__(self, plane, capsys):
        self.plane, self.kube, self._capsys = plane, plane.client, capsys
        self.namespace = f"audit-{secrets.token_hex(3)}"
        self.kube.create_namespace(self.namespace)

    def add(self, manifest):
        created = self.kube.create(manifest, self.namespace)
        if status := manifest.get("status"):
            self.kube.patch_status(
                Kind(manifest["kind"]), self.namespace, manifest["metadata"]["name"], status
            )
        return created

    def names(self):
        """Of all that exists and is not being deleted."""
        found = (each["metadata"] for kind in RUN_KINDS for each in self.kube.list(kind, self.namespace))
        return {each["name"] for each in found if "deletionTimestamp" not in each} - {"kube-root-ca.crt"}

    def run(self, *words, kubeconfig=None):
        kubeconfig = str(kubeconfig or self.plane.operator_kubeconfig)
        code = main(["audit", "--kubeconfig", kubeconfig, "-n", self.namespace, *words])
        return code, *self._capsys.readouterr()

    def report(self, *words, code=0, **options):
        exited, out, err = self.run("-o", "json", *words, **options)
        assert exited == code, err
        return json.loads(out)

    def account(self, *resources, verbs=("get", "list", "delete")):
        rules = [{"apiGroups": ["*"], "resources": list(resources), "verbs": list(verbs)}]
        kubeconfig = self.plane.service_account_kubeconfig(self.namespace, f"a{secrets.token_hex(3)}", rules)
        wait_for(lambda: "cannot list pods" not in self.run(kubeconfig=kubeconfig)[2], "RBAC to take effect")
        return kubeconfig


@pytest.fixture
def site(plane, capsys):
    return Site(plane, capsys)


def leftovers(report, **match):
    return {each["name"] for each in report["leftovers"] if match.items() <= each.items()}


def before(proxy, action, **match):
    """Runs the action once, just before the first such request goes on."""
    pending = [action]

    def never(_):
        while pending:
            pending.pop()()

    proxy.refuse(500, where=never, **match)


@pytest.mark.timeout(900)
def test_g5_delete_clears_a_heap_of_leftovers_and_every_bystander_survives(site):
    plant_bystanders(site.add)
    bystanders = site.names()

    def plant_fifty(number):
        job = f"job{number}"
        app, _ = kubeflow_job(site.add, job, ("COMPLETED", "FAILED")[number % 2], ended())
        for index in range(2, 12):
            site.add(executor(f"{job}-earlier", run_labels(job, 0), [owner(app, controller=False)], index))
        for index in range(2, 32):
            site.add(executor_config(job, number=index))
        site.add(thing(Kind.SERVICE, f"gone{number}-ui-svc", run_labels(f"gone{number}")))
        site.add(thing(Kind.INGRESS, f"gone{number}-ui-ingress", run_labels(f"gone{number}")))

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(plant_fifty, range(JOBS)))

    code, out, err = site.run("--delete")

    total = 50 * JOBS
    by_kind = f"configmaps {33 * JOBS}, ingresses {2 * JOBS}, pods {12 * JOBS}, services {3 * JOBS}"
    assert (code, len(out.splitlines())) == (0, 1 + total), err
    assert f"Leftovers: {total} ({by_kind})" in err
    assert f"Deleting: 0/{total}\n" in err and err.endswith(f"Deleted {total} of {total}\n")
    assert site.names() == bystanders
    assert site.report()["leftovers"] == []


def test_without_delete_it_only_reads(site, proxy):
    kubeflow_job(site.add, "a", "COMPLETED", ended())
    site.add(executor("laptop"))

    code, out, err = site.run(kubeconfig=proxy.kubeconfig)
    report = site.report(kubeconfig=proxy.kubeconfig)

    assert code == 0
    assert out.splitlines()[0].split() == ["KIND", "NAME", "REASON"]
    assert "Pod a-exec-1 its driver has finished" in [" ".join(line.split()) for line in out.splitlines()]
    assert "Left alone: 1 (no driver was found, but it may run in client mode)" in err
    assert report["totals"]["byKind"] == {"ConfigMap": 3, "Ingress": 1, "Pod": 2, "Service": 2}
    assert [(each["name"], each["reason"]) for each in report["leftAlone"]] == [("laptop-exec-1", "NoProof")]
    assert {(each.verb, each.query.get("limit")) for each in proxy.requests()} == {("list", "500")}


def test_a_selector_narrows_the_leftovers_and_hides_no_driver(site, capsys):
    team, other = {"team": site.namespace}, Site(site.plane, capsys)
    site.add(driver("live", run_labels("live")))
    site.add(executor("live", run_labels("live") | team))
    site.add(executor("unselected", run_labels("unselected")))
    site.add(executor("here", run_labels("here") | team))
    other.add(executor("there", run_labels("there") | team))
    selector = f"team in ({site.namespace})"

    assert leftovers(site.report("-l", selector)) == {"here-exec-1"}
    assert leftovers(site.report("-A", "-l", selector, "--delete")) == {"here-exec-1", "there-exec-1"}
    assert site.names() == {"live-driver", "live-exec-1", "unselected-exec-1"}


@pytest.mark.parametrize("words", [("-l", "a in b"), ("--context", "nowhere"), ("-n", "a/b")])
def test_bad_input_is_one_line_and_deletes_nothing(site, words):
    site.add(executor("a", run_labels("a")))

    code, out, err = site.run("--delete", *words)

    assert (code, out, len(err.splitlines())) == (1, "", 1)
    assert site.names() == {"a-exec-1"}


@pytest.mark.parametrize("resource", ["services", "configmaps", "pods", "sparkapplications"])
def test_a_job_submitted_between_two_lists_is_no_leftover(site, proxy, resource):
    before(proxy, lambda: kubeflow_job(site.add, "a", "SUBMITTED"), verb="list", resource=resource)

    assert site.report("--delete", kubeconfig=proxy.kubeconfig)["leftovers"] == []
    assert len(site.names()) == 8


def test_g5_what_changes_after_the_lists_is_left(site, proxy):
    for job in ("recreated", "relabelled"):
        site.add(thing(Kind.SERVICE, f"{job}-ui-svc", run_labels(job)))
    site.add(executor("recreated", run_labels("recreated")))
    app = site.add(application("rerun", "COMPLETED"))
    site.add(thing(Kind.SERVICE, "rerun-driver-80", run_labels("rerun"), [owner(app)]))
    names = site.names()

    def change():
        for manifest in (thing(Kind.SERVICE, "recreated-ui-svc"), executor("recreated")):
            site.kube.delete(Kind(manifest["kind"]), site.namespace, manifest["metadata"]["name"])
            site.add(manifest)
        taken_over = {"metadata": {"labels": run_labels("relabelled", 2)}}
        site.kube.patch(Kind.SERVICE, site.namespace, "relabelled-ui-svc", taken_over)
        site.kube.patch(Kind.APPLICATION, site.namespace, "rerun", {"spec": {"arguments": ["again"]}})

    before(proxy, change, verb=("get", "delete"))

    assert leftovers(site.report("--delete", kubeconfig=proxy.kubeconfig), outcome="changed") == names
    assert site.names() == names


def test_g5_a_running_executor_keeps_its_grace_period(site):
    site.add(executor("a", run_labels("a"), nodeName="node", terminationGracePeriodSeconds=77))

    assert leftovers(site.report("--delete"), outcome="deleted") == {"a-exec-1"}
    assert site.kube.get(Kind.POD, site.namespace, "a-exec-1")["metadata"]["deletionGracePeriodSeconds"] == 77
    assert [each["reason"] for each in site.report()["leftAlone"]] == ["Terminating"]


def test_it_waits_when_throttled_and_survives_passing_faults(site, proxy):
    site.add(executor("a", run_labels("a")))
    proxy.refuse(429, retry_after=1, verb="list", resource="services")
    proxy.refuse(410, verb="list", resource="pods")
    proxy.refuse(429, retry_after=2, verb="delete")
    proxy.lose_response(verb="delete")

    assert leftovers(site.report("--delete", kubeconfig=proxy.kubeconfig), outcome="deleted") == {"a-exec-1"}
    throttled, repeated, *_ = proxy.requests(verb="delete")
    assert repeated.time - throttled.time >= 1.9
    assert site.names() == set()


def test_missing_permissions_narrow_the_audit_and_are_named(site):
    kubeflow_job(site.add, "a", "COMPLETED", ended())
    notebook = site.add(thing(Kind.POD, "notebook"))
    site.add(executor("notebook", owners=[owner(notebook)]))
    names = site.names()

    code, _, err = site.run("--delete", kubeconfig=site.plane.unprivileged_kubeconfig)
    report = site.report("--delete", code=1, kubeconfig=site.account("pods", "services", verbs=["list"]))

    assert code == 1 and err.startswith("error: cannot list pods: pods is forbidden")
    assert leftovers(report) == leftovers(report, outcome="failed") == {"a-exec-1", "a-driver-svc"}
    for words in (
        "ingresses were not",
        "configmaps were not",
        "count as live",
        "sparkapp",
        "cannot delete pod",
    ):
        assert any(words in error for error in report["errors"])
    assert site.names() == names


def test_kinds_whose_values_could_not_be_checked_are_named(site):
    account = site.account("pods", "services", "configmaps", "ingresses", "sparkapplications", verbs=["list"])

    code, _, err = site.run(kubeconfig=account)

    assert code == 0 and "you may not list sparkconnects or scheduledsparkapplications" in err


def test_a_cluster_without_the_crd_has_no_applications(site):
    site.add(thing(Kind.SERVICE, "a-ui-svc", run_labels("a")))
    site.add(driver("plain", status=ended()))
    site.plane.with_crds([])
    wait_for(lambda: site.kube.send("GET", f"/apis/{GROUP}")[0] == 404, "the group to go", timeout=120)

    assert leftovers(site.report("--delete"), outcome="deleted") == {"a-ui-svc", "plain-driver"}


def test_it_names_stored_resources_with_values_of_the_wrong_type_and_deletes_none(site, plane):
    site.add(spark_application("quoted", spec={"arguments": ["07"], "executor": {"instances": 2}}))
    volumes = [{"name": "scratch", "emptyDir": {"sizeLimit": "10GB"}}]
    changes = {"metadata": {"labels": {"team": "a"}}, "spec": {"template": {"sparkVersion": 3.5}}}
    with released_definitions(plane.client):
        site.add(spark_application("bare", spec={"arguments": ["--day", 7]}))
        site.add(spark_application("sized", spec={"volumes": volumes}))
        site.add(merged(scheduled_application("nightly", "@daily"), changes))

    def named(*words):
        return {each["name"]: each["fields"] for each in site.report(*words)["unquoted"]}

    code, out, err = site.run("--delete")

    assert (code, out) == (0, "") and f"SparkApplication {site.namespace}/bare: spec.arguments[1]" in err
    assert named() == {"bare": ["spec.arguments[1]"], "nightly": ["spec.template.sparkVersion"]}
    assert list(named("-l", "team=a")) == ["nightly"]
    assert f"SparkApplication {site.namespace}/sized: spec.volumes[0].emptyDir.sizeLimit" in err
    assert [each["name"] for each in site.report()["malformed"]] == ["sized"]
