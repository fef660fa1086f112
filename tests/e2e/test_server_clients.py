"""SparkConnect for its users. The API server and the operator are real, and the pods simulated."""

import asyncio
import json
import socket
import subprocess
import sys
from urllib.parse import unquote, urlparse

import pytest

from ray_operator import AsyncClient, Client, ForbiddenError, InvalidError, NoOperatorError, NotFoundError
from ray_operator.client.port_forward import LOOPBACK
from ray_operator.model import labels
from ray_operator.model.kinds import GROUP, Kind
from tests.e2e.test_queue import quota
from tests.support.applications import spark_connect
from tests.support.command_line import call
from tests.support.metrics import Scrape
from tests.support.waiting import wait_for

SERVED = "server-clients"
TOKEN = "a=b;c/d %41+"


@pytest.fixture
def operator(kube, simulator, operators):
    kube.create_namespace(SERVED)
    return operators.use(shards=1, namespaces=[SERVED])


@pytest.fixture
def spark(control_plane, kube, operator):
    with Client(SERVED, kubeconfig=control_plane.kubeconfig) as client:
        yield client
    kube.request("DELETE", Kind.CONNECT.path(SERVED))


@pytest.fixture
def cli(control_plane, spark, capsys):
    return lambda line: call(capsys, "-n", SERVED, f"--kubeconfig={control_plane.kubeconfig}", *line.split())


def answer_on(port):
    """The simulated kubelet says which port of which pod was reached."""
    with socket.create_connection((LOOPBACK, port), timeout=30) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\n\r\n")
        return connection.makefile().read()


def stored(kube, name):
    return kube.get(Kind.CONNECT, SERVED, name)


def stop_for_idleness(kube, name):
    """No simulated pod has a web UI, so the test writes what the operator would."""
    idle = {"type": "Idle", "status": "True", "reason": "IdleTimeout", "message": "stopped without work"}
    conditions = [idle | {"lastTransitionTime": "2026-01-01T00:00:00Z"}]
    kube.patch_status(
        Kind.CONNECT, SERVED, name, {"state": "NotReady", "run": None, "conditions": conditions}
    )
    wait_for(lambda: not kube.find(Kind.POD, SERVED, f"{name}-server"), "the idle server to go")


def test_a_forward_waits_for_the_server_and_follows_it_through_an_edit_and_idleness(kube, spark):
    kube.create(spark_connect("moving"), SERVED)
    with spark.connect("moving", timeout=60) as server:
        assert server.url == f"sc://localhost:{server.port}"
        assert "Port 15002 of the simulated pod moving-server" in answer_on(server.port)

        conf = {"spark.connect.grpc.binding.port": "16000"}
        kube.patch(Kind.CONNECT, SERVED, "moving", {"spec": {"sparkConf": conf}})
        assert "Port 16000 " in answer_on(server.port)

        stop_for_idleness(kube, "moving")
        assert "Port 16000 " in answer_on(server.port)
        assert stored(kube, "moving")["status"]["runNumber"] == 3
    with pytest.raises(ConnectionRefusedError):
        answer_on(server.port)


def test_callers_who_wake_a_server_together_start_it_once(control_plane, kube, spark):
    async def connect():
        async with (
            AsyncClient(SERVED, kubeconfig=control_plane.kubeconfig) as client,
            client.connect("shared", timeout=60),
        ):
            return stored(kube, "shared")

    async def together():
        return await asyncio.gather(*(connect() for _ in range(4)))

    kube.create(spark_connect("shared"), SERVED)
    asyncio.run(connect())
    stop_for_idleness(kube, "shared")
    for seen in asyncio.run(together()):
        assert seen["metadata"]["annotations"][labels.OURS + "rerun"] == "wake-1-1767225600"
        assert (seen["status"]["state"], seen["status"]["runNumber"]) == ("Ready", 2)


def test_the_token_is_read_as_the_user_and_stands_only_in_the_url(control_plane, kube, spark, cli):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "team"}, "stringData": {"k": TOKEN}}
    kube.create(secret, SERVED)
    kube.create(spark_connect("closed", annotations={labels.OURS + "connect-token": "team/k"}), SERVED)
    with spark.connect("closed", timeout=60) as server:
        # As PySpark takes it apart.
        url = urlparse("http" + server.url.removeprefix("sc"))
        key, value = url.params.split("=")
        assert (url.hostname, url.path, key, unquote(value)) == ("localhost", "/", "token", TOKEN)
        assert value not in f"{server!r} {server}"

    rules = [{"apiGroups": [GROUP], "resources": ["sparkconnects"], "verbs": ["get"]}]
    kubeconfig = control_plane.service_account_kubeconfig(SERVED, "guest", rules)
    wait_for(
        lambda: cli(f"get sparkconnect/closed --kubeconfig={kubeconfig}").code == 0, "RBAC to take effect"
    )
    with (
        Client(SERVED, kubeconfig=kubeconfig) as guest,
        pytest.raises(ForbiddenError, match="cannot read the token of server"),
        guest.connect("closed"),
    ):
        pass
    kube.patch(Kind.SECRET, SERVED, "team", {"stringData": {"k": "from-echo\n"}})
    with pytest.raises(InvalidError, match="holds a line break"), spark.connect("closed"):
        pass


def test_connect_says_at_once_what_it_would_wait_for_in_vain(kube, namespace, spark, cli):
    kube.create(spark_connect("wrong", server={"memory": "plenty"}), SERVED)
    kube.create(spark_connect("paused", suspend=True), SERVED)
    kube.create(spark_connect("unserved"), namespace)
    for name, error, words in (
        ("wrong", InvalidError, "failed: spec.server.memory: "),
        ("paused", InvalidError, "is suspended"),
        ("absent", NotFoundError, '"absent" not found'),
    ):
        with pytest.raises(error, match=words), spark.connect(name, timeout=60):
            pass
    with pytest.raises(NoOperatorError), spark.connect(f"{namespace}/unserved", timeout=0):
        pass
    late = cli(f"connect {namespace}/unserved --timeout 2s")
    assert (late.code, late.out) == (4, "")
    assert late.err.startswith(f"Waiting for {namespace}/unserved: no operator has written a status\n")


def test_g13_wait_fails_for_a_refused_edit_and_connect_takes_the_old_pod(kube, spark, cli):
    kube.create(spark_connect("held"), SERVED)
    assert cli("wait sparkconnect/held --timeout 60s").code == 0
    kube.patch(Kind.CONNECT, SERVED, "held", {"spec": {"server": {"memory": "plenty"}}})

    refused = cli("wait sparkconnect/held --timeout 60s")

    assert (refused.code, refused.out) == (1, "")
    assert "is Ready, but" in refused.err and "spec.server.memory" in refused.err
    with spark.connect("held", timeout=60) as server:
        assert "pod held-server" in answer_on(server.port)


def test_g13_wait_times_out_for_an_edit_that_is_only_held_and_names_it(kube, spark, cli):
    def held():
        conditions = stored(kube, "grown")["status"]["conditions"]
        return next((each["message"] for each in conditions if each["type"] == "EditNotInForce"), None)

    kube.create(spark_connect("grown"), SERVED)
    assert cli("wait sparkconnect/grown --timeout 60s").code == 0
    container = {"name": "spark", "volumeMounts": [{"name": "conf", "mountPath": "/opt/spark/conf"}]}
    pod = {"containers": [container], "volumes": [{"name": "conf", "configMap": {"name": "to-come"}}]}
    kube.patch(Kind.CONNECT, SERVED, "grown", {"spec": {"server": {"template": {"spec": pod}}}})
    why = wait_for(held, "the edit to be held")

    late = cli("wait sparkconnect/grown --timeout 1s")

    assert (late.code, late.out) == (4, "")
    assert "to-come" in why and late.err == f"error: server {SERVED}/grown is Ready, but after 1 s {why}\n"


def test_the_command_prints_only_the_url_and_stays_until_it_is_stopped(control_plane, kube, spark):
    kube.create(spark_connect("typed"), SERVED)
    words = ["connect", f"{SERVED}/typed", f"--kubeconfig={control_plane.kubeconfig}", "--timeout=60s"]
    with subprocess.Popen([sys.executable, "-m", "ray_operator", *words], stdout=subprocess.PIPE) as command:
        try:
            port = int(command.stdout.readline().removeprefix(b"sc://localhost:"))
            assert "pod typed-server" in answer_on(port)
        finally:
            command.terminate()
        assert (command.wait(30), command.stdout.read()) == (0, b"")


def test_the_verbs_follow_a_server_from_its_manifest_to_its_deletion(kube, operator, cli, tmp_path):
    def ready_as_pod():
        assert cli("wait sparkconnect/sql --timeout 60s").out == f"{SERVED}/sql is Ready\n"
        return stored(kube, "sql")["status"]["runNumber"]

    def shown():
        return cli("get sparkconnect/sql").rows[1][:2]

    (tmp_path / "sql.json").write_text(json.dumps(spark_connect("sql", executor={"instances": 1})))
    assert cli(f"submit {tmp_path}").out == f"{SERVED}/sql submitted\n"
    assert ready_as_pod() == 1
    assert ["sql", "Ready"] in [row[:2] for row in cli("list sparkconnects").rows]
    assert f"sc://sql-server.{SERVED}.svc:15002" in cli("get sparkconn sql").out
    assert "Ready: it accepts connections" in cli("explain sparkconnect/sql").out
    assert "pod sql-server started" in cli("logs sparkconnect/sql").out
    wait_for(lambda: "-exec-1 started" in cli("logs sparkconnect/sql --executor 1").out, "an executor's log")
    assert not [each for each in cli("audit -o json").json["leftovers"] if "sql" in each["name"]]

    for verb, number in (("resume", 1), ("rerun", 2)):
        assert cli(f"{verb} sparkconnect/sql").code == 0
        assert ready_as_pod() == number
    stop_for_idleness(kube, "sql")
    assert shown() == ["sql", "Idle"]
    assert "is idle" in cli("wait sparkconnect/sql").err
    wait_for(lambda: Scrape(operator.get("/metrics")[1])("ray_operator_servers", state="Idle"), "the gauge")
    assert cli("resume sparkconnect/sql").code == 0
    assert ready_as_pod() == 3
    assert cli("suspend sparkconnect/sql").code == 0
    assert shown() == ["sql", "Suspended"]
    wait_for(lambda: "has no pod: spec.suspend" in cli("logs sparkconnect/sql").err, "the pod to go")
    assert cli("delete sparkconnect/sql").out == "sql deleted\n"
    assert kube.find(Kind.CONNECT, SERVED, "sql") is None


def test_the_queue_counts_servers_and_does_without_them_for_who_may_not_list_them(control_plane, kube, cli):
    def queue(flag=""):
        (found,) = cli(f"queue -o json {flag}").json
        return [[(each["kind"], each["name"]) for each in found[part]] for part in ("admitted", "waiting")]

    wait_for(lambda: not kube.list(Kind.POD, SERVED), "the earlier servers to go")
    quota(kube, SERVED, {"cpu": "4"})
    wait_for(lambda: cli("queue -o json").json, "the quota to count")
    kube.create(spark_connect("first"), SERVED)
    assert cli("wait sparkconnect/first --timeout 60s").code == 0
    kube.create(spark_connect("second"), SERVED)
    wait_for(lambda: queue() == [[("SparkConnect", "first")], [("SparkConnect", "second")]], "the line")
    assert "sparkconnect/second" in cli("queue").out
    assert "place 1 of 1" in cli("explain sparkconnect/second").out

    rules = [{"apiGroups": ["*"], "resources": ["sparkapplications", "resourcequotas"], "verbs": ["list"]}]
    flag = f"--kubeconfig={control_plane.service_account_kubeconfig(SERVED, 'viewer', rules)}"
    wait_for(lambda: cli(f"queue {flag}").code == 0, "RBAC to take effect")
    assert queue(flag) == [[], []]
    kube.request("DELETE", Kind.QUOTA.path(SERVED))
