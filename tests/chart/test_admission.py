"""A real API server takes all that the chart renders, in a namespace that enforces `restricted`."""

import pytest

from ray_operator.model.kinds import Kind
from ray_operator.sandbox.client import RequestError
from tests.chart.rendering import SHAPES, pod_templates
from tests.support.helm import RESTRICTED, render

DRY_RUN = {"dryRun": "All", "fieldValidation": "Strict"}


@pytest.fixture
def restricted(kube, namespace):
    kube.patch(Kind.NAMESPACE, None, namespace, {"metadata": {"labels": RESTRICTED}})
    return namespace


def admit_pods(kube, namespace, manifests):
    """The level is enforced on pods only, and not on the workloads that would create them."""
    for template in pod_templates(manifests):
        account = {"name": template["spec"]["serviceAccountName"]}
        kube.ensure({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": account}, namespace)
        metadata = {**template["metadata"], "name": "pod"}
        kube.create(
            {**template, "apiVersion": "v1", "kind": "Pod", "metadata": metadata}, namespace, **DRY_RUN
        )


@pytest.mark.parametrize("shape", SHAPES)
def test_the_chart_passes_a_server_side_dry_run(kube, restricted, shape):
    manifests = render({**SHAPES[shape], "spark": {"jobNamespaces": [restricted]}}, restricted)

    for manifest in manifests:
        kube.create(manifest, **DRY_RUN)
    admit_pods(kube, restricted, manifests)


def test_the_dry_run_would_refuse_a_pod_below_the_level(kube, restricted):
    manifests = render({"controller": {"securityContext": {"allowPrivilegeEscalation": True}}}, restricted)

    with pytest.raises(RequestError, match='violates PodSecurity "restricted'):
        admit_pods(kube, restricted, manifests)
