"""Throwaway keys, certificates and kubeconfigs for one control plane."""

import base64
import ipaddress
import json
import ssl
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from ray_operator.sandbox.child import LOOPBACK

# The curve of our keys. Each watch is a handshake, and the larger curves of some systems take 3 ms more.
CURVE = "prime256v1"


@dataclass(frozen=True, slots=True)
class Certificates:
    authority: Path
    serving_certificate: Path
    serving_key: Path
    service_account_key: Path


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
    authority_key, serving_key, account_key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(3))
    signs_certificates = x509.KeyUsage(
        digital_signature=True,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        key_cert_sign=True,
        crl_sign=True,
        encipher_only=False,
        decipher_only=False,
    )
    authority = (
        _certificate("sandbox-authority", authority_key, authority_key)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(signs_certificates, critical=True)
        .sign(authority_key, hashes.SHA256())
    )
    names = ("localhost", "kubernetes.default.svc")
    addresses = [x509.IPAddress(ipaddress.ip_address(host)), *map(x509.DNSName, names)]
    serving = (
        _certificate("sandbox-server", serving_key, authority_key)
        .add_extension(x509.SubjectAlternativeName(addresses), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(authority_key, hashes.SHA256())
    )
    return Certificates(
        write_private(folder / "authority.crt", authority.public_bytes(serialization.Encoding.PEM)),
        write_private(folder / "serving.crt", serving.public_bytes(serialization.Encoding.PEM)),
        write_private(folder / "serving.key", _pem(serving_key)),
        write_private(folder / "service-account.key", _pem(account_key)),
    )


def _certificate(
    subject: str, key: ec.EllipticCurvePrivateKey, issuer_key: ec.EllipticCurvePrivateKey
) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    return (
        x509.CertificateBuilder()
        .subject_name(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, subject)]))
        .issuer_name(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "sandbox-authority")]))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(hours=1))
        .not_valid_after(now + timedelta(days=365))
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key()), False)
    )


def _pem(key: ec.EllipticCurvePrivateKey) -> bytes:
    return key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )
