"""Runs real spark-submit with the shard's credentials: a few at a time, and none for long."""

import asyncio
import base64
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from ray_operator.kube.connection import Connection
from ray_operator.model.errors import ApiError, NoFreeSlotError
from ray_operator.model.logs.redaction import Redactor
from ray_operator.spark.conf.file_format import render_properties
from ray_operator.spark.conf.properties import K8S
from ray_operator.spark.manifests import BuildOptions, Invocation

# An actor that waits for a slot handles no events, so it soon returns to check that its run is still wanted.
_LONGEST_QUEUEING = 10.0
_KEPT_OUTPUT = 64 * 1024
_LONGEST_EXPLANATION = 1000
# Properties can refer to the environment, so spark-submit inherits no variable of ours or of Ray's.
_INHERITED = ("PATH", "JAVA_", "SPARK_", "HADOOP_", "KRB5")
_DEFAULTS = {
    "LC_ALL": "C.UTF-8",
    "HADOOP_USER_NAME": "spark",
    "SPARK_LOCAL_IP": "127.0.0.1",
    "SPARK_LOCAL_HOSTNAME": "localhost",
}
# The run is too short for the optimising compiler to pay back.
_QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"

_PRIVATE_KEY = re.compile(r"-----BEGIN ([A-Z ]*PRIVATE KEY)-----.*?-----END \1-----", re.DOTALL)
_CAUSE = re.compile(r"Exception in thread|Caused by:|Error:")
_TRANSIENT_STATUS = re.compile(r"Status\(apiVersion=v1, code=(401|409|429|5\d\d),")


class SparkSubmit:
    def __init__(
        self, settings: BuildOptions, connection: Callable[[], Connection], may_write: Callable[[], bool]
    ) -> None:
        self._settings = settings
        self._connection = connection
        self._may_write = may_write
        self._slots = asyncio.Semaphore(settings.spark_submit_concurrency)

    async def __call__(self, invocation: Invocation) -> None:
        try:
            await asyncio.wait_for(self._slots.acquire(), _LONGEST_QUEUEING)
        except TimeoutError:
            raise NoFreeSlotError from None
        try:
            if not self._may_write():
                raise ApiError(0, "this replica is not the leader")
            if (path := shutil.which(self._settings.spark_submit_path)) is None:
                raise ApiError(
                    422,
                    f"the operator's image has no {self._settings.spark_submit_path}; use the one with Spark",
                )
            with tempfile.TemporaryDirectory(prefix="spark-submit-", ignore_cleanup_errors=True) as scratch:
                await self._run(os.path.abspath(path), invocation, Path(scratch))
        except OSError as error:
            raise ApiError(422, f"cannot start it: {error.strerror}") from None
        finally:
            self._slots.release()

    async def _run(self, path: str, invocation: Invocation, scratch: Path) -> None:
        connection = self._connection()
        options = ["--master", f"k8s://{connection.server}", "--deploy-mode", "cluster"]
        options += ["--properties-file", str(_write_properties(invocation, scratch))]
        (scratch / "kubeconfig").write_bytes(_kubeconfig(connection))
        # When its input closes, as it does if the shard dies, the keeper kills all that the command started.
        keeper = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", str(Path(__file__).parents[1] / "keeper.py"), str(scratch)),
            *(path, *options, *invocation.arguments),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            cwd=scratch,
            env=_environment(scratch) | _client_variables(connection),
            start_new_session=True,
        )
        assert keeper.stdin and keeper.stdout and keeper.stderr
        reading = asyncio.create_task(_tail(keeper.stderr))
        try:
            async with asyncio.timeout(self._settings.spark_submit_timeout):
                _pid, code = await keeper.stdout.readline(), (await keeper.stdout.readline()).strip().decode()
            ending = f"exit code {code or 'unknown'}"
        except TimeoutError:
            code, ending = "", f"killed after {self._settings.spark_submit_timeout:g} s"
        finally:
            keeper.stdin.close()
            await keeper.wait()
        output = await reading
        if code != "0":
            secrets = (*invocation.secrets, *_secrets_of(connection))
            transient = _TRANSIENT_STATUS.search(output)
            raise ApiError(int(transient[1]) if transient else 422, f"{ending}: {_explain(output, secrets)}")


def _write_properties(invocation: Invocation, scratch: Path) -> Path:
    properties = dict(invocation.properties)
    for role, template in invocation.templates.items():
        (scratch / f"{role}.json").write_bytes(template)
        properties[f"{K8S}{role}.podTemplateFile"] = str(scratch / f"{role}.json")
    path = scratch / "submit.properties"
    path.write_text(render_properties(properties), encoding="utf-8")
    return path


def _kubeconfig(connection: Connection) -> bytes:
    """Credentials go in a file of their own, because Spark hands every property to the driver."""
    key = _PRIVATE_KEY.search(connection.client_pem)
    cluster = {
        "server": connection.server,
        "certificate-authority-data": _encoded(connection.authority_pem),
        "tls-server-name": connection.server_name,
        "insecure-skip-tls-verify": not connection.verify,
    }
    scheme, _, proof = connection.authorization.partition(" ")
    username, _, password = base64.b64decode(proof if scheme == "Basic" else "").decode().partition(":")
    user = {
        "token": "" if username else proof,
        "username": username,
        "password": password,
        "client-certificate-data": _encoded(_PRIVATE_KEY.sub("", connection.client_pem).strip()),
        "client-key-data": _encoded(key[0] if key else ""),
    }
    return msgspec.json.encode(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "ours", "cluster": {k: v for k, v in cluster.items() if v}}],
            "users": [{"name": "ours", "user": {k: v for k, v in user.items() if v}}],
            "contexts": [{"name": "ours", "context": {"cluster": "ours", "user": "ours"}}],
            "current-context": "ours",
        }
    )


def _client_variables(connection: Connection) -> dict[str, str]:
    """Spark's Kubernetes client ignores `as` in a kubeconfig, and most forms of `proxy-url`."""
    user = dict(connection.impersonation).get("Impersonate-User")
    groups = [value for header, value in connection.impersonation if header == "Impersonate-Group"]
    if len(connection.impersonation) > 1 + len(groups) or any("," in group for group in groups):
        raise ApiError(
            422, "it cannot act with the kubeconfig's as-uid, as-user-extra or a group with a comma"
        )
    variables = {
        "KUBERNETES_IMPERSONATE_USERNAME": user,
        "KUBERNETES_IMPERSONATE_GROUP": ",".join(groups),
        "ALL_PROXY": connection.proxy,
    }
    return {name: value for name, value in variables.items() if value}


def _encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def _environment(scratch: Path) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)}
    options = f"{_QUICK_JVM} -Djava.io.tmpdir={scratch} -Duser.home={scratch}"
    return {
        "SPARK_LAUNCHER_OPTS": _QUICK_JVM,
        **_DEFAULTS,
        **inherited,
        "SPARK_SUBMIT_OPTS": f"{options} {inherited.get('SPARK_SUBMIT_OPTS', '')}",
        "HOME": str(scratch),
        "KUBECONFIG": str(scratch / "kubeconfig"),
    }


async def _tail(stream: asyncio.StreamReader) -> str:
    kept, cut = b"", False
    while chunk := await stream.read(_KEPT_OUTPUT):
        cut = cut or len(kept) + len(chunk) > _KEPT_OUTPUT
        kept = (kept + chunk)[-_KEPT_OUTPUT:]
    # A cut first line may hold half a secret, which redaction would not find.
    return (kept.partition(b"\n")[2] if cut else kept).decode(errors="replace")


def _secrets_of(connection: Connection) -> list[str]:
    key = _PRIVATE_KEY.search(connection.client_pem)
    return [
        connection.authorization.partition(" ")[2],
        *((key[0], _encoded(key[0])) if key else ()),
        urlsplit(connection.proxy or "").password or "",
        os.environ.get("RAY_AUTH_TOKEN", ""),
    ]


def _explain(output: str, secrets: Iterable[str]) -> str:
    """The lines that name the causes, or else the last ones."""
    output = Redactor(secrets).hide(output)
    lines = [line for line in output.splitlines() if line.strip() and not line[0].isspace()]
    chosen = [line for line in lines if _CAUSE.match(line)] or lines[-3:]
    # Kubernetes' client prints the server's answer a second time, field by field.
    text = "; ".join(
        line.partition(" Received status: ")[0][: 2 * _LONGEST_EXPLANATION] for line in chosen[:5]
    )
    return text[:_LONGEST_EXPLANATION] or "it printed nothing"
