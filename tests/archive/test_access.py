"""The archive reads Amazon's files as Amazon's tools do, although a shard cannot see them."""

import asyncio
import base64
import hashlib
import os
import pickle
import threading
from http.server import ThreadingHTTPServer

import pytest

from ray_operator.archive import writer
from ray_operator.archive.access import StoreCredentials
from ray_operator.model.errors import OperatorError
from ray_operator.sandbox.child import LOOPBACK
from tests.kube.witnesses import Quiet

KEYS = "aws_access_key_id = filed\naws_secret_access_key = s3cret\n"
ISSUED = '{"Version": 1, "AccessKeyId": "filed", "SecretAccessKey": "s3cret"}'
HERE, THERE = f"http://{LOOPBACK}:1", f"http://{LOOPBACK}:2"


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".aws").mkdir()
    return tmp_path / ".aws"


@pytest.mark.parametrize(
    ("config", "variables", "setting", "address", "region"),
    [
        (f"[default]\n{KEYS}", {}, "", "https://logs.s3.amazonaws.com/k", "us-east-1"),
        (f"[default]\n{KEYS}endpoint_url = {HERE}", {}, "", f"{HERE}/logs/k", "us-east-1"),
        (f"[default]\n{KEYS}endpoint_url = {HERE}", {}, THERE, f"{THERE}/logs/k", "us-east-1"),
        (
            f"[default]\n{KEYS}endpoint_url = {HERE}",
            {"AWS_ENDPOINT_URL_S3": THERE},
            "",
            f"{THERE}/logs/k",
            "us-east-1",
        ),
        (
            f"[default]\nendpoint_url = {THERE}\n[profile p]\n{KEYS}region = eu-north-1\nservices = own\n"
            f"[services own]\ns3 =\n  endpoint_url = {HERE}",
            {"AWS_PROFILE": "p"},
            "",
            f"{HERE}/logs/k",
            "eu-north-1",
        ),
        (
            f"[default]\n{KEYS}region = eu-north-1\nuse_fips_endpoint = true\n"
            "s3 =\n  addressing_style = virtual",
            {"AWS_REGION": "us-west-2"},
            "",
            "https://logs.s3-fips.us-west-2.amazonaws.com/k",
            "us-west-2",
        ),
        (
            f"[default]\nendpoint_url = {HERE}\nsso_session = work\ncredential_process = echo '{ISSUED}'",
            {},
            "",
            f"{HERE}/logs/k",
            "us-east-1",
        ),
    ],
    ids=["plain", "endpoint", "setting wins", "variable wins", "profile", "options", "process"],
)
def test_a_shard_with_another_home_signs_for_the_same_store(
    home, monkeypatch, config, variables, setting, address, region
):
    (home / "config").write_text(config)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    access = StoreCredentials(setting).load()
    monkeypatch.setenv("HOME", str(home))

    class Prepared(Exception):
        pass

    def stop(request, **_):
        raise Prepared(request.url, request.headers["Authorization"].decode())

    client = pickle.loads(pickle.dumps(access)).client()
    # Nothing is sent.
    client.meta.events.register("before-send", stop)
    with pytest.raises(Prepared) as prepared:
        client.get_object(Bucket="logs", Key="k")

    url, signature = prepared.value.args
    assert url == address
    assert "Credential=filed/" in signature and f"/{region}/s3/" in signature
    assert "s3cret" not in repr(access)


def test_rotated_keys_are_read_again(home):
    credentials = StoreCredentials()
    for key in ("old", "new"):
        (home / "credentials").write_text(f"[default]\n{KEYS.replace('filed', key)}")

        assert credentials.load().access_key == key


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("[profile other]", "could not be found"),
        ("[profile p]", "no credentials for the archive"),
        ("[profile p]\ncredential_process = /absent", "/absent"),
        ("[profile p]\ncredential_process = echo s3cret", "cannot load the credentials"),
    ],
)
def test_a_broken_profile_is_an_error_that_the_supervisor_outlives(home, monkeypatch, config, words):
    (home / "config").write_text(config)
    monkeypatch.setenv("AWS_PROFILE", "p")

    with pytest.raises(OperatorError, match=words) as refusal:
        StoreCredentials().load()

    assert "s3cret" not in str(refusal.value)


@pytest.mark.server
@pytest.mark.parametrize("parts", [[], [b"short"], [b"one whole!", b"rest"]])
def test_every_upload_has_the_checksum_that_object_lock_needs(home, monkeypatch, parts):
    uploads = []

    class Store(Quiet):
        protocol_version = "HTTP/1.1"

        def do_PUT(self):
            uploads.append((self.answer(b""), self.headers["Content-MD5"]))

        def do_POST(self):
            self.answer(b"<Result><UploadId>1</UploadId></Result>")

        def answer(self, content):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            head = (
                f"HTTP/1.1 200 OK\r\nETag: x\r\nConnection: close\r\nContent-Length: {len(content)}\r\n\r\n"
            )
            self.wfile.write(head.encode() + content)
            return body

    async def log():
        for part in parts:
            yield part

    monkeypatch.setattr(writer, "PART_BYTES", 10)
    with ThreadingHTTPServer((LOOPBACK, 0), Store) as store:
        store.daemon_threads = False
        (home / "config").write_text(f"[default]\n{KEYS}endpoint_url = http://{LOOPBACK}:{store.server_port}")
        archive = writer.ArchiveWriter(None, "s3://logs")
        archive.access = StoreCredentials().load()
        threading.Thread(target=store.serve_forever, args=[0.01]).start()
        try:
            asyncio.run(archive._upload("driver.log", log()))
        finally:
            store.shutdown()

    assert uploads == [
        (part, base64.b64encode(hashlib.md5(part).digest()).decode()) for part in parts or [b""]
    ]
