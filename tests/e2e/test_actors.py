"""Dedicated actors on real Ray: who gets one, how they are listed, and what happens when they freeze."""

import asyncio
import http.client
import json
import signal
import time
from contextlib import nullcontext

import aiohttp
import psutil
import pytest

from ray_operator.cli.main import main
from ray_operator.client import actors
from ray_operator.console.server import serving
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.runtime.worker_logs import sweep
from ray_operator.sandbox.child import LOOPBACK
from tests.support.pods import plain_pod, wait_for_phase

# The same operator as the crashes use.
pytestmark = pytest.mark.xdist_group("e2e/test_crashes")


@pytest.fixture
def scene(scene_with):
    return scene_with(dedicated_actors=2)


def process_ids(scene):
    return {each.pid for each in scene.operator.processes_named("ray::Dedicated")}


def wait_for_dedicated(scene, *names):
    def placed():
        dedicated = [each for each in scene.actors() if each["placement"] == "dedicated"]
        assert [each["name"] for each in dedicated] == sorted(names)
        assert len({each["pid"] for each in dedicated}) == len(names) <= len(process_ids(scene)) <= 2
        return True

    scene.wait(placed, f"only {names} to have a process")


def test_places_go_to_the_pinned_and_the_largest_and_are_given_back_after_their_runs(scene, capsys):
    for name, executors in (("tiny", 1), ("small", 4)):
        scene.start(name, executors=executors)
    wait_for_dedicated(scene, "tiny", "small")
    scene.start("large", executors=20)
    wait_for_dedicated(scene, "large", "small")
    scene.annotate("tiny", {labels.OURS + labels.PLACEMENT_OPTION: "dedicated"})
    wait_for_dedicated(scene, "large", "tiny")

    command = ["actors", f"--port={scene.operator.settings['http_port']}", "-n", scene.namespace]
    assert main([*command, "-o", "json"]) == 0
    large, small, _ = (
        each for each in json.loads(capsys.readouterr().out)["items"] if each["kind"] == Kind.APPLICATION
    )
    assert psutil.Process(large["pid"]).name().startswith("ray::Dedicated")
    assert psutil.Process(small["pid"]).name().startswith("ray::Shard")
    assert large["memoryBytes"] > 0 and small["memoryBytes"] is None
    assert large["shard"] == labels.bucket_of(scene.namespace, "large") % 2
    assert main(command) == 0
    row = next(line for line in capsys.readouterr().out.splitlines() if " large " in line).split()
    assert row[1:4] == ["large", "SparkApplication", "dedicated"]
    assert " ".join(row).endswith(("read the driver", "read again"))

    for name in ("tiny", "small", "large"):
        assert scene.runs(name) == [1]
        scene.delete(Kind.APPLICATION, name)
    wait_for_dedicated(scene)


def test_the_same_processes_serve_run_after_run_on_every_shard(scene):
    names = [f"job{number}" for number in range(40)]
    by_shard = [[n for n in names if labels.bucket_of(scene.namespace, n) % 2 == shard] for shard in (0, 1)]
    used = set()
    for pair in (each[:2] for each in by_shard):
        for name in pair:
            scene.start(name)
        used |= {scene.dedicated(name)["pid"] for name in pair}
        for name in pair:
            scene.end(name)
            scene.cleaned(name=name)
        wait_for_dedicated(scene)

    assert used <= process_ids(scene)


def test_g8_a_spare_process_that_is_frozen_is_ended_and_its_logs_are_swept(scene):
    scene.start("first")
    scene.dedicated("first")
    scene.end("first")
    wait_for_dedicated(scene)
    spare = scene.operator.processes_named("ray::Dedicated")
    for process in spare:
        process.send_signal(signal.SIGSTOP)

    scene.start("second")

    old, new = spare[0].pid, scene.dedicated("second")["pid"]
    assert new not in [each.pid for each in spare]
    assert psutil.wait_procs(spare, timeout=30)[1] == []
    logs = next(scene.operator.log.parent.glob("ray-op-*/ray/session_latest/logs"))
    assert list(logs.rglob(f"*[-_]{old}.*"))
    sweep(logs, time.time() + 3600)
    assert not list(logs.rglob(f"*[-_]{old}.*")) and list(logs.rglob(f"*[-_]{new}.*"))


def test_g8_a_frozen_actor_is_replaced_and_holds_up_no_other(scene):
    scene.start("frozen")
    process = psutil.Process(scene.dedicated("frozen")["pid"])

    process.send_signal(signal.SIGSTOP)
    scene.end("frozen")
    scene.submit("neighbour", run_time="0s")

    scene.cleaned(name="neighbour")
    scene.cleaned(name="frozen")
    assert "The actor was frozen for 15 s; starting another" in scene.logs("frozen")
    assert scene.runs("frozen") == [1]
    assert psutil.wait_procs([process], timeout=30)[1] == []


@pytest.mark.parametrize(("source", "host"), [("127.0.0.6", "localhost"), (LOOPBACK, "rebound.example.com")])
def test_actors_are_not_listed_for_other_hosts(scene, source, host):
    connection = http.client.HTTPConnection(LOOPBACK, scene.operator.settings["http_port"], 10, (source, 0))
    connection.request("GET", "/actors", headers={"Host": host})

    assert connection.getresponse().status == 403
    connection.close()


@pytest.fixture
def operator_pod(kube, namespace, simulator, control_plane):
    """The arguments that find a pod with the chart's labels."""
    pod = plain_pod("controller")
    pod["metadata"]["labels"] = actors.OPERATOR_PODS
    pod["spec"]["containers"][0]["ports"] = [{"containerPort": 8080}]
    kube.create(pod, namespace)
    wait_for_phase(kube, namespace, "controller", "Running")
    return ["actors", f"--kubeconfig={control_plane.kubeconfig}", f"--operator-namespace={namespace}"]


def test_the_command_and_the_console_find_the_operators_pod(
    scene, operator_pod, control_plane, capsys, monkeypatch
):
    scene.start()
    scene.dedicated()
    # A simulated pod answers with a web page.
    assert main(operator_pod) == 1
    assert f"port 8080 of pod {scene.namespace}/controller gave no list of actors" in capsys.readouterr().err

    monkeypatch.setattr(actors, "port_forward", lambda *_: nullcontext(scene.operator.settings["http_port"]))
    assert main([*operator_pod, "-n", scene.namespace]) == 0
    assert ["job", "SparkApplication", "dedicated"] in [
        line.split()[1:4] for line in capsys.readouterr().out.splitlines()
    ]

    async def page():
        async with (
            serving(kubeconfig=control_plane.kubeconfig, namespace=scene.namespace) as addresses,
            aiohttp.ClientSession() as browser,
            browser.ws_connect(addresses.to_print.replace("/?", "/live/actors?")) as live,
        ):
            return (await live.receive()).data

    shown = str(asyncio.run(page()))
    assert all(words in shown for words in ("job", "dedicated", "MiB")), shown
    assert "read the driver" in shown or "read again" in shown, shown


def test_the_command_says_when_there_is_no_operator(control_plane, namespace, capsys):
    assert (
        main(["actors", f"--kubeconfig={control_plane.kubeconfig}", f"--operator-namespace={namespace}"]) == 1
    )
    assert f"no pod of the operator's chart is running in {namespace}" in capsys.readouterr().err
