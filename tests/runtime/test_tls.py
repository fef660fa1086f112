"""Nodes that hold the same token trust each other, and we join nobody else (G14)."""

import os
import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from ray_operator.model.errors import OperatorError
from ray_operator.runtime.tls import certified_address, certify, cluster_token, tls_environment

TOKEN = "a" * 32


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in [each for each in os.environ if each.startswith("RAY_")]:
        monkeypatch.delenv(name)


@contextmanager
def connection_to_head(variables):
    """With no variables, the head hangs up on a handshake, as gRPC without TLS does."""

    def serve():
        with listener.accept()[0] as connection, suppress(OSError):
            if variables:
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                context.load_cert_chain(variables["RAY_TLS_SERVER_CERT"], variables["RAY_TLS_SERVER_KEY"])
                context.wrap_socket(connection, server_side=True).close()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        head = threading.Thread(target=serve)
        head.start()
        with socket.create_connection(listener.getsockname()) as connection:
            yield connection
        head.join()


@pytest.mark.parametrize(("dialled", "certified"), [("head.svc", "head.svc"), ("alias.svc", "127.0.0.1")])
@pytest.mark.server
def test_g14_ray_is_given_a_name_that_the_heads_certificate_has(tmp_path, dialled, certified):
    head, ours = certify(tmp_path / "head", ["head.svc"], TOKEN), certify(tmp_path / "ours", [], TOKEN)

    with connection_to_head(head) as connection:
        port = connection.getpeername()[1]
        assert certified_address(connection, dialled, ours) == f"{certified}:{port}"

    assert Path(ours["RAY_TLS_SERVER_KEY"]).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("token", "words"), [("b" * 32, "has another token"), ("", "does not answer in TLS")]
)
@pytest.mark.server
def test_g14_a_head_with_another_token_or_without_tls_is_refused(tmp_path, token, words):
    head = token and certify(tmp_path / "head", [], token)

    with connection_to_head(head) as connection, pytest.raises(OperatorError, match=words):
        certified_address(connection, "127.0.0.1", certify(tmp_path / "ours", [], TOKEN))


def test_g14_tls_cannot_be_turned_off_or_rest_on_a_token_that_can_be_guessed(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_USE_TLS", "0")
    monkeypatch.setenv("RAY_AUTH_TOKEN", TOKEN)
    assert tls_environment(tmp_path, [], "a worker")["RAY_USE_TLS"] == "1"

    monkeypatch.setenv("RAY_AUTH_TOKEN", "password")
    with pytest.raises(OperatorError, match="at least 32 characters"):
        tls_environment(tmp_path, [], "a worker")


def test_certificates_that_the_user_gave_are_kept_and_must_exist(tmp_path, monkeypatch):
    given = certify(tmp_path / "given", [], TOKEN)
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    assert tls_environment(tmp_path / "unused", [], "a worker") == given

    monkeypatch.delenv("RAY_TLS_CA_CERT")
    with pytest.raises(OperatorError, match="RAY_TLS_CA_CERT must name a file"):
        tls_environment(tmp_path / "unused", [], "a worker")


def test_a_token_in_a_file_may_end_in_a_line_break(tmp_path, monkeypatch):
    (tmp_path / "token").write_text(f"{TOKEN}\r\n")
    monkeypatch.setenv("RAY_AUTH_TOKEN_PATH", str(tmp_path / "token"))

    assert cluster_token("a worker") == TOKEN


@pytest.mark.server
def test_the_certificates_pass_the_strict_check_that_newer_pythons_make(tmp_path):
    head = certify(tmp_path, ["head.svc"], TOKEN)
    context = ssl.create_default_context(cafile=head["RAY_TLS_CA_CERT"])
    context.verify_flags |= ssl.VERIFY_X509_STRICT

    with connection_to_head(head) as plain, context.wrap_socket(plain, server_hostname="head.svc") as secured:
        assert ("DNS", "head.svc") in secured.getpeercert()["subjectAltName"]
