"""Runs a kubeconfig's `exec` credential plugin. A failure is an error, never an anonymous user."""

import base64
import os
import subprocess

import msgspec

from ray_operator.kube.kubeconfig import Cluster, Plugin

# Long enough for a login in a browser. Without a limit, one hung plugin would end all renewals.
_TIMEOUT = 600
_CLUSTER_EXTENSION = "client.authentication.k8s.io/exec"


class Issued(msgspec.Struct, rename="camel"):
    token: str | None = None
    client_certificate_data: str | None = None
    client_key_data: str | None = None


class _Answer(msgspec.Struct, rename="camel"):
    api_version: str
    status: Issued


def run_plugin(plugin: Plugin, cluster: Cluster, authority_pem: str) -> Issued:
    """Its standard error is ours, since that is where it asks the user to log in."""
    name = f"the credential plugin {plugin.command}"
    interactive = plugin.interactive_mode != "Never" and os.isatty(0)
    if plugin.interactive_mode == "Always" and not interactive:
        raise ValueError(f"{name} needs a terminal")
    spec: dict[str, object] = {"interactive": interactive}
    if plugin.provide_cluster_info:
        spec["cluster"] = _cluster_info(cluster, authority_pem)
    request = {"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec}
    variables = {each.name: each.value for each in plugin.env}
    try:
        done = subprocess.run(
            [plugin.command, *plugin.args],
            env={**os.environ, **variables, "KUBERNETES_EXEC_INFO": msgspec.json.encode(request).decode()},
            stdin=None if interactive else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            timeout=_TIMEOUT,
        )
    except OSError as error:
        hint = " ".join(filter(str.isprintable, plugin.install_hint.split()))
        raise ValueError(f"cannot run {name}: {error.strerror}. {hint}".removesuffix(". ")) from None
    except subprocess.TimeoutExpired:
        raise ValueError(f"{name} gave no answer in {_TIMEOUT} s") from None
    if done.returncode:
        raise ValueError(f"{name} failed with exit code {done.returncode}")
    try:
        # JSON as a rule, but kubectl takes YAML too.
        answer = msgspec.yaml.decode(done.stdout, type=_Answer)
    except msgspec.MsgspecError:
        raise ValueError(f"{name} printed no ExecCredential with a status") from None
    if answer.api_version != plugin.api_version:
        raise ValueError(f"{name} did not answer in {plugin.api_version}")
    issued = answer.status
    if bool(issued.client_certificate_data) != bool(issued.client_key_data):
        raise ValueError(f"{name} gave only one of a certificate and its key")
    if not (issued.token or issued.client_key_data):
        raise ValueError(f"{name} gave neither a token nor a certificate")
    return issued


def _cluster_info(cluster: Cluster, authority_pem: str) -> dict[str, object]:
    info = {
        "server": cluster.server,
        "tls-server-name": cluster.tls_server_name,
        "insecure-skip-tls-verify": cluster.insecure_skip_tls_verify,
        "certificate-authority-data": base64.b64encode(authority_pem.encode()).decode(),
        "proxy-url": cluster.proxy_url,
        "config": {each.name: each.extension for each in cluster.extensions}.get(_CLUSTER_EXTENSION),
    }
    return {key: value for key, value in info.items() if value}
