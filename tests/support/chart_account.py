"""The operator's account with just the roles that the chart gives it."""

import functools
import json
from pathlib import Path

from ray_operator.sandbox.control_plane import ControlPlane
from tests.support.helm import render

# The chart names the lease after the release, and this is the setting's default.
_RELEASE = "ray-operator"
_ACCOUNT = f"{_RELEASE}-controller"
_OWN_VALUES = ("leader_election_namespace", "ray_listen", "ray_address", "http_port")
_GRANTS = ("Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding")


def chart_user(home: str) -> str:
    return f"system:serviceaccount:{home}:{_ACCOUNT}"


@functools.cache
def _grants(values: str, home: str) -> list[dict]:
    rendered = render(json.loads(values), home, _RELEASE)
    return [each for each in rendered if each["kind"] in _GRANTS and _ACCOUNT in each["metadata"]["name"]]


def chart_account(
    control_plane: ControlPlane,
    home: str,
    *,
    namespaces=(),
    namespace_selector="",
    leader_election=False,
    **settings: object,
) -> Path:
    """Grants the roles of a release in `home` that has these settings, and returns a kubeconfig."""
    values = {
        "spark": {"jobNamespaces": list(namespaces), "jobNamespaceSelector": namespace_selector},
        "controller": {"leaderElection": {"enable": leader_election}},
        "settings": {name: value for name, value in settings.items() if name not in _OWN_VALUES},
    }
    kube = control_plane.client
    for manifest in _grants(json.dumps(values, default=str), home):
        if not kube.ensure(manifest):
            kube.replace(manifest)
    kubeconfig = control_plane.service_account_kubeconfig(home, _ACCOUNT)
    # As in a pod, the account's namespace is the operator's own.
    config = json.loads(kubeconfig.read_text())
    config["contexts"][0]["context"]["namespace"] = home
    kubeconfig.write_text(json.dumps(config))
    return kubeconfig
