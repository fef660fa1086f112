"""Starting where the Kubeflow operator ran. Its objects are restated here as it lays them out."""

from datetime import UTC, datetime, timedelta

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.child import free_port
from tests.support.applications import spark_application
from tests.support.migration import patch_webhooks
from tests.support.operators import OperatorWithoutRay
from tests.support.pods import config_map, plain_pod, wait_for_phase
from tests.support.scene import Scene, on_failure

WEBHOOKS = ("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration")


def stamp(ago=timedelta()):
    return f"{datetime.now(UTC) - ago:%Y-%m-%dT%H:%M:%S.%fZ}"


def owner(manifest, controller=True):
    metadata = manifest["metadata"]
    reference = {"apiVersion": manifest["apiVersion"], "kind": manifest["kind"], "controller": controller}
    return reference | {"name": metadata["name"], "uid": metadata["uid"]}


class Kubeflow:
    def __init__(self, kube, namespace):
        self.kube, self.namespace = kube, namespace

    def create(self, manifest, tags, owners):
        manifest["metadata"] |= {"labels": tags, "ownerReferences": owners}
        return self.kube.create(manifest, self.namespace)

    def service(self, name, tags, owners):
        spec = {"ports": [{"port": 80}]}
        self.create(
            {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec}, tags, owners
        )

    def pod(self, name, application, role, submission, owners, **behaviour):
        pod = plain_pod(name, **behaviour)
        pod["spec"]["containers"][0]["name"] = f"spark-kubernetes-{role}"
        tags = {labels.APP_NAME: application, labels.SUBMISSION_ID: submission, labels.LAUNCHED: "true"}
        return self.create(
            pod, tags | {labels.SPARK_ROLE: role, labels.SPARK_APP_ID: f"spark-{submission}"}, owners
        )

    def run(self, name, state, ended=None):
        application = self.kube.create(
            spark_application(name, self.namespace, spec=on_failure(), run_time="forever")
        )
        ours, run = [owner(application)], {labels.APP_NAME: name, labels.SUBMISSION_ID: f"{name}-2"}
        driver = self.pod(
            f"{name}-driver", name, "driver", f"{name}-2", ours, run_time=0 if ended else "forever"
        )
        second_owner = owner(application, controller=False)
        self.pod(f"{name}-exec-1", name, "executor", f"{name}-2", [owner(driver), second_owner])
        self.pod(f"{name}-exec-2", name, "executor", f"{name}-2", [owner(driver)])
        self.pod(f"{name}-stale-exec-1", name, "executor", f"{name}-1", [second_owner])
        self.service(f"{name}-ui-svc", {labels.CREATED: "true", "replaced": "by-the-user"}, ours)
        self.service(f"{name}-driver-9000", run | {labels.SUBMISSION_ID: f"{name}-1"}, ours)
        self.service(f"{name}-0123-driver-svc", {labels.SPARK_APP_ID: f"spark-{name}-2"}, [owner(driver)])
        backend = {"defaultBackend": {"service": {"name": "ui", "port": {"number": 80}}}}
        ingress = {"apiVersion": Kind.INGRESS.api_version, "kind": "Ingress", "spec": backend}
        self.create(ingress | {"metadata": {"name": f"{name}-ui-ingress"}}, run, ours)
        self.create(config_map(f"{name}-prom-conf"), {labels.CREATED: "true"}, ours)
        status = {
            "applicationState": {"state": state},
            "driverInfo": {"podName": f"{name}-driver"},
            "submissionID": f"{name}-2",
            "submissionAttempts": 1,
            "executionAttempts": 1,
            "lastSubmissionAttemptTime": stamp(timedelta(days=3)),
            "terminationTime": ended and stamp(ended),
            "executorState": {f"{name}-exec-1": "RUNNING"},
        }
        if state == "PENDING_RERUN":
            status["submissionID"] = f"{name}-1"
        if state:
            self.kube.patch_status(Kind.APPLICATION, self.namespace, name, status)
        wait_for_phase(self.kube, self.namespace, f"{name}-driver", "Succeeded" if ended else "Running")
        return driver["metadata"]["uid"]

    def webhook(self, request, kubeconfig):
        """Its pod webhook, pointing at a closed port, so that it refuses every pod that it matches."""
        hook = {
            "name": "pods.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "clientConfig": {"url": f"https://127.0.0.1:{free_port()}/"},
            "rules": [
                {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}
            ],
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": self.namespace}},
            "objectSelector": {"matchLabels": {labels.LAUNCHED: "true"}},
        }
        metadata = {"name": self.namespace}
        self.kube.create(
            {"apiVersion": WEBHOOKS[0], "kind": WEBHOOKS[1], "metadata": metadata, "webhooks": [hook]}
        )
        request.addfinalizer(lambda: self.kube.delete(WEBHOOKS, None, self.namespace))
        patch_webhooks(kubeconfig, self.namespace)


def test_g2_takeover_adopts_what_runs_reruns_nothing_and_cleans_up(
    control_plane, kube, namespace, simulator, proxy, operators, request
):
    operators.close()
    kubeflow = Kubeflow(kube, namespace)
    live = kubeflow.run("live", "RUNNING")
    kubeflow.run("retried", "RUNNING")
    kubeflow.run("recent", "COMPLETED", ended=timedelta(seconds=1))
    kubeflow.run("old", "FAILED", ended=timedelta(days=2))
    # Its controller stopped between spark-submit and the status write.
    kubeflow.run("unrecorded", "", ended=timedelta(seconds=1))
    second = kubeflow.run("second", "PENDING_RERUN")
    kubeflow.service("mine", {labels.APP_NAME: "old", labels.SUBMISSION_ID: "unknown"}, [])
    other = {"apiVersion": "spark.apache.org/v1", "kind": "SparkApplication", "name": "old", "uid": "theirs"}
    kubeflow.service("another-operators", {labels.SPARK_APP_ID: "theirs"}, [other])
    kubeflow.webhook(request, control_plane.kubeconfig)
    held = {"holderIdentity": "kubeflow", "leaseDurationSeconds": 3600, "renewTime": stamp()}
    lease = {"apiVersion": Kind.LEASE.api_version, "kind": "Lease", "spec": held}
    kube.create(lease | {"metadata": {"name": "spark-operator-controller-lock"}}, namespace)

    with OperatorWithoutRay(proxy.kubeconfig, autostart=False) as operator:
        operator.start(wait=False)
        assert operator.wait_for_exit() == 1
        assert f"still holds the lease {namespace}/spark-operator-controller-lock" in operator.output()
        expired = {"spec": {"renewTime": stamp(timedelta(hours=2))}}
        kube.patch(Kind.LEASE, namespace, "spark-operator-controller-lock", expired)
        operator.start()
        scene = Scene(kube, namespace, simulator, operator, proxy)

        def objects_of(name):
            return [each for each in scene.objects() if f"/{name}-" in each]

        scene.cleaned("COMPLETED", "recent")
        scene.cleaned("FAILED", "old")
        assert (objects_of("recent"), objects_of("old")) == (["Pod/recent-driver"], ["Pod/old-driver"])
        scene.annotate("old", {labels.OURS + "keep-failed-driver": "1s"})
        scene.wait(lambda: not objects_of("old"), "the retention to end")

        assert scene.cleaned("COMPLETED", "unrecorded")["executionAttempts"] == 1
        assert scene.running("second")["executionAttempts"] == 2
        assert scene.find(Kind.POD, "second-driver")["metadata"]["uid"] == second

        assert scene.running("live")["executionAttempts"] == 1
        scene.wait(lambda: not scene.find(Kind.POD, "live-stale-exec-1"), "the earlier run's executor to go")
        assert len(objects_of("live")) == 8
        scene.end("live")
        scene.cleaned(name="live")
        assert objects_of("live") == ["Pod/live-driver"]
        assert scene.find(Kind.POD, "live-driver")["metadata"]["uid"] == live

        scene.end("retried", exit_code=1)
        assert scene.running("retried", run=1)["executionAttempts"] == 2
        assert set(objects_of("retried")) < set(scene.objects("retried")), "something inherited is left"

        assert [each.name for each in scene.requests(verb="create", resource="pods")] == ["retried-driver"]
        assert scene.find(Kind.SERVICE, "mine") and scene.find(Kind.SERVICE, "another-operators")
        assert operator.logs(level="error") == []
