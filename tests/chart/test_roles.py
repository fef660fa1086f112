"""The chart grants the operator what it checks for at start, and nothing else."""

import pytest

from ray_operator.runtime.permissions import needs
from tests.chart.rendering import of_kind, settings_of
from tests.support.helm import RELEASE, render
from tools.generate import feature_choices

HOME = "operator"
SCOPES = {
    "listed": {"jobNamespaces": ["a", HOME, "a"]},
    "all": {"jobNamespaces": ["", "a"], "jobNamespaceSelector": "ignored"},
    "empty": {"jobNamespaces": []},
    "selected": {"jobNamespaces": ["a"], "jobNamespaceSelector": "spark in (yes, true)"},
}


def granted_to(account, manifests):
    def key(manifest, kind, name):
        return kind, manifest["metadata"].get("namespace"), name

    roles = {key(each, each["kind"], each["metadata"]["name"]): each for each in manifests}
    return {
        (binding["metadata"].get("namespace"), group, resource, verb, name)
        for binding in of_kind(manifests, "RoleBinding", "ClusterRoleBinding")
        if {"kind": "ServiceAccount", "name": account, "namespace": HOME} in binding["subjects"]
        for rule in roles[key(binding, binding["roleRef"]["kind"], binding["roleRef"]["name"])]["rules"]
        for group in rule["apiGroups"]
        for resource in rule["resources"]
        for verb in rule["verbs"]
        for name in rule.get("resourceNames", [""])
    }


def needed_by(manifests):
    return {
        (namespace, need.kind.group, f"{need.kind.plural}/{need.subresource}".rstrip("/"), verb, need.name)
        for need, namespace in needs(settings_of(manifests), HOME)
        for verb in need.verbs
    }


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize(("finalizer", "election"), [(False, True), (True, False), (True, True)])
def test_the_roles_equal_the_operators_needs(scope, finalizer, election):
    values = {
        "spark": SCOPES[scope],
        "settings": {"finalizer": finalizer},
        "controller": {"leaderElection": {"enable": election}},
    }
    manifests = render(values, HOME)

    assert granted_to(f"{RELEASE}-controller", manifests) == needed_by(manifests)


@pytest.mark.parametrize("scope", ["listed", "selected"])
def test_the_roles_equal_the_needs_with_every_feature_switched(scope):
    manifests = render({"spark": SCOPES[scope], "settings": dict(feature_choices())}, HOME)

    assert granted_to(f"{RELEASE}-controller", manifests) == needed_by(manifests)


def test_kubeflows_switches_bring_their_roles():
    scheduler = {"enable": True, "kubeSchedulerNames": ["packer"], "default": "packer"}
    controller = {"batchScheduler": scheduler, "driverPodDisruptionBudget": {"enable": True}}

    manifests = render({"controller": controller}, HOME)

    granted = granted_to(f"{RELEASE}-controller", manifests)
    assert granted == needed_by(manifests)
    assert {"policy", "scheduling.volcano.sh", "scheduling.x-k8s.io"} < {group for _, group, *_ in granted}
    assert settings_of(manifests).default_batch_scheduler == "packer"


@pytest.mark.parametrize("scope", ["listed", "all"])
@pytest.mark.parametrize(
    "leases", ["none", "old/lock, bare", ["old/one", "old/two", f"{HOME}/three", "bare"]]
)
def test_the_roles_follow_the_names_of_kubeflows_leases(scope, leases):
    manifests = render({"spark": SCOPES[scope], "settings": {"kubeflow_leases": leases}}, HOME)

    assert granted_to(f"{RELEASE}-controller", manifests) == needed_by(manifests)


@pytest.mark.parametrize(
    ("scope", "served"),
    [("listed", (("a", HOME), "")), ("all", ((), "")), ("selected", (("a",), "spark in (yes, true)"))],
)
def test_the_scope_reaches_the_operator(scope, served):
    settings = settings_of(render({"spark": SCOPES[scope]}, HOME))

    assert (settings.namespaces, settings.namespace_selector) == served


def test_by_default_no_role_is_cluster_wide():
    assert of_kind(render({}, HOME), "ClusterRole", "ClusterRoleBinding") == []


def test_releases_of_one_name_in_two_namespaces_share_no_object():
    def identities(home):
        values = {"spark": {"jobNamespaces": [""]}, "settings": {"finalizer": True}}
        return {
            (m["kind"], m["metadata"].get("namespace"), m["metadata"]["name"]) for m in render(values, home)
        }

    assert not identities("one") & identities("two")


@pytest.mark.parametrize("settings", [{"finalizer": True}, {"archive_url": "s3://logs"}])
def test_the_uninstall_hook_releases_what_this_operator_held(settings):
    manifests = render({"settings": settings}, HOME)

    assert granted_to(f"{RELEASE}-controller", manifests) == needed_by(manifests)
    hook = settings_of(manifests, "release").connected_to("", "other")
    assert hook.installation == settings_of(manifests).connected_to("", HOME).installation
