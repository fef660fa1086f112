"""A real etcd, API server and controller manager on loopback, for as long as a `with` block lasts."""

import json
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Self

from ray_operator.kinds.registry import custom_resource_definitions
from ray_operator.model.addresses import host_and_port
from ray_operator.model.kinds import Manifest
from ray_operator.sandbox import audit as audit_log
from ray_operator.sandbox.assets import control_plane_binaries
from ray_operator.sandbox.child import LOOPBACK, Child, environment_with, free_port
from ray_operator.sandbox.client import KubeClient
from ray_operator.sandbox.credentials import Access, create_certificates, write_private
from ray_operator.sandbox.errors import SandboxError

ADMIN_USER = "admin"
OPERATOR_USER = "ray-operator"
SIMULATOR_USER = "simulator"
CONTROLLER_MANAGER_USER = "controller-manager"
UNPRIVILEGED_USER = "nobody"

_GROUPS = {
    ADMIN_USER: "system:masters",
    SIMULATOR_USER: "system:masters",
    CONTROLLER_MANAGER_USER: "system:masters",
    # Masters skip both RBAC and flow control. This group is queued as an operator in a pod would be.
    OPERATOR_USER: "system:serviceaccounts",
    UNPRIVILEGED_USER: "unprivileged",
}
_EVERYTHING: list[Manifest] = [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]
_CONTROLLERS = (
    "garbagecollector",
    "serviceaccount",
    "serviceaccount-token",
    "namespace",
    "root-ca-cert-publisher",
    "pvc-protection",
    "resourcequota",
)
_RBAC = "rbac.authorization.k8s.io"
_START_TIMEOUT = 120
# etcd asks for no login, so it listens in our private folder. It takes a socket's name only as host:port.
_ETCD_URL, _ETCD_PEER_URL = "unix://localhost:1", "unix://localhost:2"


class ControlPlane:
    """`crds` defaults to ours.

    For a real node, `address` is where pods expect the API server, and `controllers` run besides the usual.
    With an IPv6 address, services have only that family.
    """

    def __init__(
        self,
        *,
        audit: bool = False,
        crds: Sequence[Manifest] | None = None,
        address: tuple[str, int] | None = None,
        controllers: Sequence[str] = (),
    ) -> None:
        self._address = address
        self._controllers = (*_CONTROLLERS, *controllers)
        self._audited = audit
        self._crds = custom_resource_definitions() if crds is None else crds
        self._children: dict[str, Child] = {}
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        self.binaries = control_plane_binaries()
        with ExitStack() as cleanup:
            self.directory = Path(tempfile.mkdtemp(prefix="ray-operator-sandbox-"))
            cleanup.callback(shutil.rmtree, self.directory, ignore_errors=True)
            cleanup.callback(self._stop_children)
            self._write_credentials()
            self.client = KubeClient(self.kubeconfig)
            cleanup.callback(self.client.close)
            self._start_etcd()
            self.start_api_server()
            self._grant({"kind": "User", "name": OPERATOR_USER}, _EVERYTHING)
            # The garbage collector would take half a minute to notice a CRD that came after it.
            self.install_crds(self._crds)
            self._start_controller_manager()
            self.client.create_namespace("default")
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    @property
    def pids(self) -> dict[str, int]:
        return {name: child.pid for name, child in self._children.items()}

    @property
    def collects_garbage(self) -> bool:
        return self.binaries.controller_manager is not None

    @property
    def audit(self) -> audit_log.AuditLog:
        if not self._audited:
            raise SandboxError("this control plane was started without audit=True")
        return self._audit

    def check(self) -> None:
        """Raises if one of the processes has ended."""
        for child in self._children.values():
            child.check()

    def install_crds(self, crds: Sequence[Manifest]) -> None:
        for crd in crds:
            self.client.create(crd)
        for spec in (crd["spec"] for crd in crds):
            version = next(version["name"] for version in spec["versions"] if version["served"])
            group = f"/apis/{spec['group']}/{version}"
            for path in (group, f"{group}/{spec['names']['plural']}"):
                self._children["kube-apiserver"].wait_until(partial(self._serves, path), _START_TIMEOUT)

    def service_account_kubeconfig(self, namespace: str, name: str, rules: Sequence[Manifest] = ()) -> Path:
        """Creates the account if need be, and grants it `rules` in every namespace."""
        self.client.ensure(
            {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}}, namespace
        )
        if rules:
            self._grant({"kind": "ServiceAccount", "namespace": namespace, "name": name}, rules)
        path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{name}/token"
        issued = self.client.request("POST", path, {"spec": {"expirationSeconds": 24 * 3600}})
        return self._write_kubeconfig(f"{namespace}.{name}", issued["status"]["token"])

    def stop_api_server(self) -> None:
        self._children.pop("kube-apiserver").close()

    def start_api_server(self) -> None:
        flags: dict[str, object] = {
            "etcd-servers": _ETCD_URL,
            "bind-address": self._host,
            "advertise-address": self._host,
            "kubelet-preferred-address-types": "InternalIP",
            "secure-port": self._port,
            "endpoint-reconciler-type": "none",
            "tls-cert-file": self.certificates.serving_certificate,
            "tls-private-key-file": self.certificates.serving_key,
            "token-auth-file": self.directory / "tokens.csv",
            "authorization-mode": "RBAC",
            "enable-admission-plugins": "OwnerReferencesPermissionEnforcement",
            "allow-privileged": "true",
            "service-account-issuer": self.server,
            "service-account-key-file": self.certificates.serving_certificate,
            "service-account-signing-key-file": self.certificates.serving_key,
            "service-cluster-ip-range": "fd00:96::/112" if ":" in self._host else "10.96.0.0/16",
            # It needs a newer etcd; left on, a watch without a resource version fails.
            "feature-gates": "WatchList=false",
        }
        if self._audited:
            policy = self.directory / "audit-policy.json"
            policy.write_text(json.dumps(audit_log.POLICY))
            never_rotate = 1_000_000
            flags |= {
                "audit-policy-file": policy,
                "audit-log-path": self._audit.path,
                "audit-log-maxsize": never_rotate,
            }
        server = self._start("kube-apiserver", self.binaries.api_server, flags)
        server.wait_until(partial(self._serves, "/readyz"), _START_TIMEOUT)

    def restart_api_server(self) -> None:
        """Kills the API server, as a crash would, and returns when it is ready again at the same address."""
        self.stop_api_server()
        self.start_api_server()

    def forget_history(self) -> None:
        """Compacts etcd, as happens by itself after some minutes, so that no earlier version can be read."""
        version = self.client.request("GET", "/api/v1/namespaces")["metadata"]["resourceVersion"]
        self._etcdctl(f"--endpoints={_ETCD_URL}", "compaction", version)
        # The API server's watch cache has a history too.
        self.restart_api_server()

    def save_snapshot(self, file: Path) -> None:
        self._etcdctl(f"--endpoints={_ETCD_URL}", "snapshot", "save", str(file.absolute()))

    def restore_snapshot(self, file: Path) -> None:
        """Restarts all of the control plane on the older data, so resource versions go back."""
        self._stop_children()
        shutil.rmtree(self.directory / "etcd")
        self._etcdctl("snapshot", "restore", str(file.absolute()), f"--data-dir={self.directory / 'etcd'}")
        self._start_etcd()
        self.start_api_server()
        self._start_controller_manager()

    def _etcdctl(self, *arguments: str) -> None:
        command = self._in_folder(self.binaries.etcd.with_name("etcdctl"), *arguments)
        try:
            subprocess.run(command, env=environment_with({}), capture_output=True, text=True, check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise SandboxError(f"etcdctl failed: {getattr(error, 'stderr', error)}") from None

    def _write_credentials(self) -> None:
        self._host, self._port = self._address or (LOOPBACK, free_port())
        self.server = f"https://{host_and_port(self._host, self._port)}"
        self.certificates = create_certificates(self.directory, self._host)
        self._audit = audit_log.AuditLog(self.directory / "audit.jsonl")
        tokens = {user: secrets.token_hex(16) for user in _GROUPS}
        rows = (f"{tokens[user]},{user},{user},{group}\n" for user, group in _GROUPS.items())
        write_private(self.directory / "tokens.csv", "".join(rows).encode())
        kubeconfigs = {user: self._write_kubeconfig(user, token) for user, token in tokens.items()}
        self.kubeconfig = kubeconfigs[ADMIN_USER]
        self.operator_kubeconfig = kubeconfigs[OPERATOR_USER]
        self.simulator_kubeconfig = kubeconfigs[SIMULATOR_USER]
        self.unprivileged_kubeconfig = kubeconfigs[UNPRIVILEGED_USER]
        self._manager_kubeconfig = kubeconfigs[CONTROLLER_MANAGER_USER]

    def _write_kubeconfig(self, name: str, token: str) -> Path:
        access = Access(self.server, self.certificates.authority.read_text(), token)
        return access.write(self.directory / f"{name}.kubeconfig")

    def _start_etcd(self) -> None:
        socket = self.directory / _ETCD_URL.removeprefix("unix://")
        socket.unlink(missing_ok=True)
        flags: dict[str, object] = {
            "data-dir": self.directory / "etcd",
            "listen-client-urls": _ETCD_URL,
            "advertise-client-urls": _ETCD_URL,
            "listen-peer-urls": _ETCD_PEER_URL,
            "initial-advertise-peer-urls": _ETCD_PEER_URL,
            "initial-cluster": f"default={_ETCD_PEER_URL}",
            "quota-backend-bytes": 8 * 2**30,
            "unsafe-no-fsync": "true",
        }
        self._start("etcd", self.binaries.etcd, flags).wait_until(socket.exists, _START_TIMEOUT)

    def _start_controller_manager(self) -> None:
        if self.binaries.controller_manager is None:
            return
        flags: dict[str, object] = {
            "kubeconfig": self._manager_kubeconfig,
            "controllers": ",".join(self._controllers),
            "root-ca-file": self.certificates.authority,
            "service-account-private-key-file": self.certificates.serving_key,
            "leader-elect": "false",
            "secure-port": 0,
        }
        manager = self._start("kube-controller-manager", self.binaries.controller_manager, flags)
        published = "/api/v1/namespaces/default/configmaps/kube-root-ca.crt"
        manager.wait_until(partial(self._serves, published), _START_TIMEOUT)

    def _start(self, name: str, program: Path, flags: dict[str, object]) -> Child:
        command = self._in_folder(program, *(f"--{flag}={value}" for flag, value in flags.items()))
        self._children[name] = Child(name, command, self.directory / f"{name}.log", scratch=self.directory)
        return self._children[name]

    def _in_folder(self, program: Path, *arguments: str) -> list[str]:
        """A command that runs in our folder, to which the path of etcd's socket is relative."""
        return [
            "/bin/sh",
            "-c",
            'cd "$0" && exec "$@"',
            str(self.directory),
            str(program.absolute()),
            *arguments,
        ]

    def _stop_children(self) -> None:
        while self._children:
            self._children.popitem()[1].close()

    def _serves(self, path: str) -> bool:
        try:
            return self.client.send("GET", path)[0] == 200
        except OSError:
            return False

    def _grant(self, subject: Manifest, rules: Sequence[Manifest]) -> None:
        name = f"sandbox-{subject['name']}-{secrets.token_hex(4)}"
        common = {"apiVersion": f"{_RBAC}/v1", "metadata": {"name": name}}
        role = {"apiGroup": _RBAC, "kind": "ClusterRole", "name": name}
        self.client.create({**common, "kind": "ClusterRole", "rules": rules})
        self.client.create({**common, "kind": "ClusterRoleBinding", "roleRef": role, "subjects": [subject]})
