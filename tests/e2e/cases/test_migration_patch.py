"""The migration guide's patch finds each pod webhook wherever it stands, and changes nothing else."""

from ray_operator.model import labels
from ray_operator.sandbox.child import free_port
from ray_operator.sandbox.client import RequestError
from tests.support.migration import patch_webhooks
from tests.support.pods import plain_pod
from tests.support.waiting import wait_for

WEBHOOKS = ("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration")


def test_our_pods_pass_every_pod_webhook_and_kubeflows_still_go_to_them(
    control_plane, kube, namespace, request
):
    def hook(name, group, resource, **more):
        """It points at a closed port, and so refuses all that it matches."""
        rule = {"apiGroups": [group], "apiVersions": ["*"], "operations": ["CREATE"], "resources": [resource]}
        return more | {
            "name": f"{name}.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "clientConfig": {"url": f"https://127.0.0.1:{free_port()}/"},
            "rules": [rule],
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
        }

    def is_admitted(tags):
        pod = plain_pod("pod")
        pod["metadata"]["labels"] = {labels.LAUNCHED: "true", **tags}
        try:
            return bool(kube.create(pod, namespace, dryRun="All"))
        except RequestError as error:
            assert "failed calling webhook" in str(error)
            return False

    launched = {"matchExpressions": [{"key": labels.LAUNCHED, "operator": "Exists"}]}
    hooks = [
        hook("applications", "sparkoperator.k8s.io", "sparkapplications"),
        hook("pods", "", "pods", objectSelector=launched),
        hook("more-pods", "", "pods", matchConditions=[{"name": "theirs", "expression": "true"}]),
    ]
    configuration = {"apiVersion": WEBHOOKS[0], "kind": WEBHOOKS[1], "metadata": {"name": namespace}}
    before = kube.create(configuration | {"webhooks": hooks})["webhooks"]
    request.addfinalizer(lambda: kube.delete(WEBHOOKS, None, namespace))
    wait_for(lambda: not is_admitted({labels.APP_UID: "ours"}), "the webhooks to refuse our pod")

    for _ in range(2):
        patch_webhooks(control_plane.kubeconfig, namespace)

    wait_for(lambda: is_admitted({labels.APP_UID: "ours"}), "our pod to pass")
    assert not is_admitted({})
    after = kube.get(WEBHOOKS, None, namespace)["webhooks"]
    assert [len(each.get("matchConditions", ())) for each in after] == [0, 1, 2]
    assert [each | {"matchConditions": []} for each in after] == [e | {"matchConditions": []} for e in before]
