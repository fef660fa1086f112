"""The limits around spark-submit, with stand-ins for the program."""

import asyncio
import json
import sys
from dataclasses import replace

import psutil
import pytest

from ray_operator.kube.connection import Connection
from ray_operator.model.errors import ApiError, NoFreeSlotError
from ray_operator.spark.manifests import BuildOptions, Invocation
from ray_operator.submitter import spark_submit
from ray_operator.submitter.spark_submit import SparkSubmit

TOKEN = "operator-token-0123456789"
CONNECTION = Connection("https://127.0.0.1:1", f"Bearer {TOKEN}")
INVOCATION = Invocation(("local:///job.py",), {"spark.a": "b"}, {"driver": b"{}"}, ("hunter2",))


@pytest.fixture
def stand_in(tmp_path):
    def make(body, may_write=True, connection=CONNECTION, **limits):
        path = tmp_path / "spark-submit"
        preamble = f"import json, os, signal, sys, time\nos.chdir({str(tmp_path)!r})"
        path.write_text(f"#!{sys.executable} -S\n{preamble}\n{body}\n")
        path.chmod(0o755)
        return SparkSubmit(
            BuildOptions(spark_submit_path=str(path), **limits), lambda: connection, lambda: may_write
        )

    return make


def failure(submit, invocation=INVOCATION):
    with pytest.raises(ApiError) as raised:
        asyncio.run(submit(invocation))
    return raised.value


HANGS_WITH_A_CHILD = """
signal.signal(signal.SIGTERM, signal.SIG_IGN)
os.fork()
open(f"{os.getpid()}.pid", "w").close()
time.sleep(600)
"""


def test_a_time_out_kills_all_that_it_started(stand_in, tmp_path):
    error = failure(stand_in(HANGS_WITH_A_CHILD, spark_submit_timeout=5))

    assert error.message.startswith("killed after 5 s") and not error.passing
    assert [psutil.pid_exists(int(path.stem)) for path in tmp_path.glob("*.pid")] == [False, False]


def test_one_too_many_waits_and_a_cancelled_one_frees_its_turn(stand_in, tmp_path, monkeypatch):
    monkeypatch.setattr(spark_submit, "_LONGEST_QUEUEING", 0.1)
    submit = stand_in(
        f"if sys.argv[-1] == 'quick': sys.exit()\n{HANGS_WITH_A_CHILD}", spark_submit_concurrency=1
    )
    quick = replace(INVOCATION, arguments=("quick",))

    async def scenario():
        first = asyncio.create_task(submit(INVOCATION))
        while len(list(tmp_path.glob("*.pid"))) < 2:
            await asyncio.sleep(0.05)
        with pytest.raises(NoFreeSlotError):
            await submit(quick)
        first.cancel()
        await asyncio.wait([first])
        await submit(quick)

    asyncio.run(scenario())

    assert not any(psutil.pid_exists(int(path.stem)) for path in tmp_path.glob("*.pid"))


def test_our_secrets_are_in_no_argument_variable_or_property(stand_in, tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_AUTH_TOKEN", "ray-token")
    seen = "[sys.argv, dict(os.environ), open(sys.argv[sys.argv.index('--properties-file') + 1]).read()]"

    asyncio.run(stand_in(f"json.dump({seen}, open('seen', 'w'))")(INVOCATION))

    text = (tmp_path / "seen").read_text()
    _, variables, properties = json.loads(text)
    assert "spark.a=b\n" in properties
    assert TOKEN not in text and "ray-token" not in text
    assert not (tmp_path / variables["KUBECONFIG"]).exists()


def test_it_is_the_same_user_by_the_same_proxy_or_does_not_start(stand_in, tmp_path):
    acting = (("Impersonate-User", "dan"), ("Impersonate-Group", "g1"), ("Impersonate-Group", "g2"))
    ours = Connection(CONNECTION.server, "Basic YTpi", proxy="socks5://127.0.0.1:2", impersonation=acting)
    body = "json.dump([dict(os.environ), json.load(open(os.environ['KUBECONFIG']))], open('seen', 'w'))"

    asyncio.run(stand_in(body, connection=ours)(INVOCATION))

    variables, kubeconfig = json.loads((tmp_path / "seen").read_text())
    assert kubeconfig["users"][0]["user"] == {"username": "a", "password": "b"}
    assert [variables[f"KUBERNETES_IMPERSONATE_{name}"] for name in ("USERNAME", "GROUP")] == ["dan", "g1,g2"]
    assert variables["ALL_PROXY"] == ours.proxy
    with_uid = replace(ours, impersonation=(*acting, ("Impersonate-Uid", "7")))
    assert "as-uid" in failure(stand_in(body, connection=with_uid)).message


def test_its_output_is_cut_and_redacted(stand_in):
    line = f"Error: {TOKEN} hunter2 s3a://me:pass@bucket/x -Ddb.password=open " + "x" * 5000
    error = failure(stand_in(f"print('noise\\n' * 500_000 + {line!r}, file=sys.stderr); sys.exit(3)"))

    assert error.message.startswith(
        "exit code 3: Error: [redacted] [redacted] s3a://[redacted]@bucket/x -Ddb.password=[redacted] xxx"
    )
    assert len(error.message) < 1100


@pytest.mark.parametrize("words", ["password: open", "--password open"])
def test_its_output_is_redacted_like_a_drivers_log(stand_in, words):
    error = failure(stand_in(f"sys.exit('Error: refused {words} twice')"))

    assert error.message == f"exit code 1: Error: refused {words.replace('open', '[redacted]')} twice"


def test_a_missing_program_is_named_and_a_deposed_shard_starts_none(stand_in, tmp_path):
    missing = SparkSubmit(
        BuildOptions(spark_submit_path=str(tmp_path / "absent")), lambda: CONNECTION, lambda: True
    )

    assert f"has no {tmp_path}/absent" in failure(missing).message
    assert failure(stand_in("open('ran', 'w')", may_write=False)).passing
    assert not (tmp_path / "ran").exists()
