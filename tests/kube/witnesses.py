"""Servers and proxies on loopback that note who came, and by which way."""

import base64
import select
import socket
import ssl
import threading
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ray_operator.sandbox.child import LOOPBACK
from ray_operator.sandbox.credentials import create_certificates

PROXY_LOGIN = "gate:open-sesame"


class Witnesses(ExitStack):
    """`seen` describes the first request, and `ports` says where each witness listens."""

    def __init__(self, folder):
        super().__init__()
        certificates = create_certificates(folder)
        self.authority = certificates.authority.read_text()
        self.certificate, self.key = _client_certificate("carol")
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificates.serving_certificate, certificates.serving_key)
        tls.load_verify_locations(cadata=self.certificate)
        tls.verify_mode = ssl.CERT_OPTIONAL
        self.seen, self.ports = {}, {}
        for name, handler, context in [
            ("a", _Api, tls),
            ("b", _Api, tls),
            ("plain", _Api, None),
            ("http", _HttpProxy, None),
            ("https", _HttpProxy, tls),
            ("socks", _SocksProxy, None),
        ]:
            server = _Server((LOOPBACK, 0), handler)
            server.name, server.tls, server.witnesses = name, context, self
            self.ports[name] = server.server_port
            threading.Thread(target=partial(server.serve_forever, 0.05), daemon=True).start()
            self.callback(server.server_close)
            self.callback(server.shutdown)


class _Server(ThreadingHTTPServer):
    def finish_request(self, request, address):
        with suppress(OSError), self.tls.wrap_socket(request, True) if self.tls else request as connection:
            super().finish_request(connection, address)

    def note(self, **facts):
        for name, fact in facts.items():
            if fact:
                self.witnesses.seen.setdefault(name, fact)

    def relay(self, client, port):
        """Whatever host was asked for, it leads to one of these servers."""
        assert port in self.witnesses.ports.values()
        with socket.create_connection((LOOPBACK, port)) as server:
            while True:
                for source in select.select([client, server], [], [])[0]:
                    if not (data := source.recv(1 << 16)):
                        return
                    (server if source is client else client).sendall(data)


class Quiet(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass


class _Api(Quiet):
    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        peer = self.connection.getpeercert() if self.server.tls else None
        self.server.note(
            server=self.server.name,
            path=self.path.partition("?")[0],
            authorization=self.headers["Authorization"],
            certificate=peer and peer["subject"][0][0][1],
            acting=sorted(
                f"{name.lower().removeprefix('impersonate-')}={value}"
                for name, value in self.headers.items()
                if name.startswith("Impersonate-")
            ),
        )
        self.send_error(403)

    def do_GET(self):
        if self.headers["Upgrade"]:
            self.do_POST()
        else:
            self.send_error(404)


class _HttpProxy(Quiet):
    def do_CONNECT(self):
        login = base64.b64decode(self.headers.get("Proxy-Authorization", "").removeprefix("Basic ")).decode()
        if login not in ("", PROXY_LOGIN):
            self.send_error(407)
            return
        host, _, port = self.path.rpartition(":")
        self.server.note(proxy=self.server.name, asked=host, login=login)
        self.send_response(200)
        self.end_headers()
        self.server.relay(self.connection, int(port))

    def do_POST(self):
        self.server.note(proxy=self.server.name)
        self.send_error(403)


class _SocksProxy(StreamRequestHandler):
    def handle(self):
        read, write = self.rfile.read, self.wfile.write

        def counted():
            return read(read(1)[0])

        by_password, by_name, login = 2, 3, ""
        if read(1) and by_password in counted():
            write(b"\5\2")
            read(1)
            login = f"{counted().decode()}:{counted().decode()}"
            write(b"\1\0" if login == PROXY_LOGIN else b"\1\1")
            if login != PROXY_LOGIN:
                return
        else:
            write(b"\5\0")
        host = counted().decode() if read(4)[3] == by_name else socket.inet_ntoa(read(4))
        port = int.from_bytes(read(2))
        self.server.note(proxy="socks", asked=host, login=login)
        write(b"\5\0\0\1" + bytes(6))
        self.server.relay(self.connection, port)


def _client_certificate(user):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={user}")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1)
    builder = builder.not_valid_before(now - timedelta(1)).not_valid_after(now + timedelta(1))
    pem = serialization.Encoding.PEM
    return (
        builder.sign(key, hashes.SHA256()).public_bytes(pem).decode(),
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode(),
    )
