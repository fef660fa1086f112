"""Kueue's manager with its CRDs and webhooks, from a built checkout, listening on loopback only."""

import base64
import os
import shutil
import socket
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest
import yaml

from ray_operator.sandbox.child import LOOPBACK, Child, environment_with, free_port

VARIABLE = "KUEUE_CHECKOUT"
GROUP, VERSION = "kueue.x-k8s.io", "v1beta2"
_HOME = "kueue-system"
_WANTED = "a checkout of kubernetes-sigs/kueue, 0.19 or newer, that has been built to bin/manager"


def checkout() -> Path:
    if not (named := os.environ.get(VARIABLE)):
        pytest.skip(f"Kueue is missing: set {VARIABLE} to {_WANTED}")
    folder = Path(named).expanduser().absolute()
    if not os.access(folder / "bin/manager", os.X_OK):
        pytest.fail(f"{folder} has no bin/manager: {VARIABLE} must name {_WANTED}", pytrace=False)
    return folder


@contextmanager
def running_kueue(source: Path, control_plane, folder: Path):
    kube, certificates, port = control_plane.client, control_plane.certificates, free_port()
    authority = base64.b64encode(certificates.authority.read_bytes()).decode()

    def address(path):
        return {"url": f"https://{LOOPBACK}:{port}{path}", "caBundle": authority}

    control_plane.install_crds([*_definitions(source, address)])
    kube.create_namespace(_HOME)
    # Kueue insists on filling this Secret, but serves what it finds in its folder.
    kube.create({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "unused"}}, _HOME)
    shutil.copy(certificates.serving_certificate, folder / "tls.crt")
    shutil.copy(certificates.serving_key, folder / "tls.key")
    (folder / "config.yaml").write_text(yaml.safe_dump(_configuration(port, folder)))
    command = [source / "bin/manager", f"--config={folder / 'config.yaml'}"]
    environment = environment_with({"KUBECONFIG": str(control_plane.kubeconfig)})
    with closing(Child("Kueue", command, folder / "kueue.log", environment=environment)) as manager:
        manager.wait_until(lambda: _accepts(port), 180)
        sockets = psutil.Process(manager.pid).net_connections()
        assert {each.laddr for each in sockets if each.status == psutil.CONN_LISTEN} == {(LOOPBACK, port)}
        for configuration in _webhooks(source, address):
            kube.create(configuration)
        yield manager
        manager.check()


def _configuration(port, folder):
    return {
        "apiVersion": f"config.{GROUP}/{VERSION}",
        "kind": "Configuration",
        "namespace": _HOME,
        "webhook": {"host": LOOPBACK, "port": port, "certDir": str(folder)},
        "metrics": {"bindAddress": "0"},
        "health": {"healthProbeBindAddress": "0"},
        "leaderElection": {"leaderElect": False},
        "internalCertManagement": {"enable": True, "webhookSecretName": "unused"},
        "integrations": {"frameworks": ["sparkoperator.k8s.io/sparkapplication"]},
        "waitForPodsReady": {"timeout": "10m", "blockAdmission": False},
        # The second would open a port on every address.
        "featureGates": {"SparkApplicationIntegration": True, "VisibilityOnDemand": False},
    }


def _definitions(source, address):
    for path in sorted(source.glob("config/components/crd/bases/*.yaml")):
        definition = yaml.load(path.read_bytes(), yaml.CSafeLoader)
        spec = definition["spec"]
        spec["versions"] = [version for version in spec["versions"] if version["name"] == VERSION]
        # With one version it is never called, but Kueue does not start without it.
        webhook = {"clientConfig": address("/convert"), "conversionReviewVersions": ["v1"]}
        spec["conversion"] = {"strategy": "Webhook", "webhook": webhook}
        yield definition


def _webhooks(source, address):
    for configuration in yaml.safe_load_all(
        (source / "config/components/webhook/manifests.yaml").read_text()
    ):
        configuration["webhooks"] = [
            webhook | {"clientConfig": address(webhook["clientConfig"]["service"]["path"])}
            for webhook in configuration["webhooks"]
            if webhook["rules"][0]["apiGroups"] in ([GROUP], ["sparkoperator.k8s.io"])
        ]
        yield configuration


def _accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
