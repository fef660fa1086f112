"""Throwaway keys, certificates and kubeconfigs for one control plane."""

import base64
import json
import ssl
from dataclasses import dataclass
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import ec

from ray_operator.runtime.tls import issue_certificates
from ray_operator.sandbox.child import LOOPBACK

# The curve of our keys. Each watch is a handshake, and the larger curves of some systems take 3 ms more.
CURVE = "prime256v1"


@dataclass(frozen=True, slots=True)
class Certificates:
    authority: Path
    serving_certificate: Path
    # It signs the tokens of service accounts too.
    serving_key: Path


@dataclass(frozen=True, slots=True)
class Access:
    """All that a kubeconfig of the sandbox holds."""

    server: str
    authority: str
    token: str

    @classmethod
    def read(cls, kubeconfig: Path) -> "Access":
        config = json.loads(kubeconfig.read_text())
        cluster = config["clusters"][0]["cluster"]
        authority = base64.b64decode(cluster["certificate-authority-data"]).decode()
        return cls(cluster["server"], authority, config["users"][0]["user"]["token"])

    def write(self, kubeconfig: Path) -> Path:
        authority = base64.b64encode(self.authority.encode()).decode()
        cluster = {"server": self.server, "certificate-authority-data": authority}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "sandbox",
            "clusters": [{"name": "sandbox", "cluster": cluster}],
            "users": [{"name": "sandbox", "user": {"token": self.token}}],
            "contexts": [{"name": "sandbox", "context": {"cluster": "sandbox", "user": "sandbox"}}],
        }
        return write_private(kubeconfig, json.dumps(config, indent=2).encode())

    def tls_context(self) -> ssl.SSLContext:
        context = ssl.create_default_context(cadata=self.authority)
        context.set_ecdh_curve(CURVE)
        return context


def write_private(path: Path, content: bytes) -> Path:
    path.touch(mode=0o600)
    path.write_bytes(content)
    return path


def create_certificates(folder: Path, host: str = LOOPBACK) -> Certificates:
    authority, certificate, key = issue_certificates(
        ec.generate_private_key(ec.SECP256R1()), (host, "localhost", "kubernetes.default.svc")
    )
    return Certificates(
        write_private(folder / "authority.crt", authority),
        write_private(folder / "serving.crt", certificate),
        write_private(folder / "serving.key", key),
    )
