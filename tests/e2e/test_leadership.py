"""Two replicas: whatever befalls the leader, the standby takes over and no driver is started twice."""

import contextlib
import signal
from contextlib import ExitStack
from datetime import datetime

import psutil
import pytest

from ray_operator.model.kinds import Kind
from ray_operator.sandbox.operator_process import OperatorProcess
from ray_operator.sandbox.proxy import FaultProxy
from tests.support.chart_account import chart_account
from tests.support.scene import Scene, on_failure

TAKEOVER_SECONDS = 20


def send(processes, number):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.send_signal(number)


class Pair:
    def __init__(self, scene, standby):
        self.scene, self.standby = scene, standby

    def lease(self):
        return self.scene.find(Kind.LEASE, "ray-operator")["spec"]

    def begin(self, prefix):
        names = [f"{prefix}{number}" for number in range(3)]
        for name in names:
            self.scene.submit(name, spec=on_failure(), run_time=["forever", "500ms"], executors=1)
        for name in names:
            self.scene.running(name, executors=1)
        self.standby.wait_until_ready()
        return names

    def taken_over(self):
        """Swaps the roles. Returns the seconds from the old leader's last renewal to the new one's first."""
        last = self.lease()
        while (
            lease := self.scene.wait(lambda last=last: (now := self.lease()) != last and now, "a new leader")
        )["holderIdentity"] in (last["holderIdentity"], ""):
            last = lease
        self.scene.operator, self.standby = self.standby, self.scene.operator
        gap = datetime.fromisoformat(lease["acquireTime"]) - datetime.fromisoformat(last["renewTime"])
        return gap.total_seconds()

    def finish(self, names):
        for name in names:
            assert self.scene.cleaned(name=name)["executionAttempts"] == 2
            assert self.scene.runs(name) == [1, 2]
            assert self.scene.objects(name, (Kind.POD, Kind.SERVICE)) == [f"Pod/{name}-driver"]


@pytest.fixture
def pair(control_plane, kube, namespace, simulator, operators):
    operators.close()
    settings = {
        "leader_election": True,
        "leader_election_namespace": namespace,
        "shards": 1,
        "dedicated_actors": 0,
    }
    account = chart_account(control_plane, namespace, **settings)
    with ExitStack() as stack:
        proxy = stack.enter_context(FaultProxy(control_plane, account))
        leader = stack.enter_context(OperatorProcess(proxy.kubeconfig, **settings))
        standby = stack.enter_context(OperatorProcess(proxy.kubeconfig, autostart=False, **settings))
        scene = Scene(kube, namespace, simulator, leader, proxy)
        scene.wait(lambda: scene.find(Kind.LEASE, "ray-operator"), "a leader")
        standby.start(wait=False)
        yield Pair(scene, standby)


@pytest.mark.timeout(600)
def test_g2_the_standby_takes_over_from_a_frozen_a_killed_and_a_stopped_leader(pair, record_property):
    scene = pair.scene
    takeovers = {}

    # Frozen at the worst moment: it has created the next driver, and will hear so only after its thaw.
    names = pair.begin("frozen")
    assert pair.standby.logs(application=f"{scene.namespace}/frozen0") == []
    frozen = scene.operator.processes()
    freeze = scene.proxy.after_write(lambda _: send(frozen, signal.SIGSTOP), verb="create", resource="pods")
    for name in names:
        scene.end(name, exit_code=1)
    scene.wait(lambda: freeze.hits, "the freeze")
    takeovers["frozen"] = pair.taken_over()
    pair.finish(names)
    send(frozen, signal.SIGCONT)
    thawed = pair.standby
    scene.wait(lambda: "no longer the leader" in thawed.output() or not thawed.processes(), "it to step down")
    scene.wait(lambda: "has stopped acting" in thawed.output() or not thawed.processes(), "its shard to stop")
    pair.finish(names)

    if not thawed.processes():
        thawed.start(wait=False)
    names = pair.begin("killed")
    scene.operator.kill()
    for name in names:
        scene.end(name, exit_code=1)
    takeovers["killed"] = pair.taken_over()
    pair.standby.start(wait=False)
    pair.finish(names)

    names = pair.begin("stopped")
    send([psutil.Process(scene.operator.pid)], signal.SIGTERM)
    takeovers["stopped"] = pair.taken_over()
    assert pair.standby.wait_for_exit() == 0
    for name in names:
        scene.end(name, exit_code=1)
    pair.finish(names)

    # With only its supervisor frozen, the shard has to stop by itself.
    supervisor = [psutil.Process(scene.operator.pid)]
    send(supervisor, signal.SIGSTOP)
    probes = []

    def ignores_new_applications():
        probes.append(f"probe{len(probes)}")
        scene.submit(probes[-1], spec={"suspend": True})
        with contextlib.suppress(AssertionError):
            return not scene.wait(lambda: scene.status(probes[-1]), "a status", timeout=3)
        return True

    scene.wait(ignores_new_applications, "the shard to stop")
    send(supervisor, signal.SIGCONT)
    scene.reaches("SUSPENDED", probes[-1])

    record_property("takeover_seconds", takeovers)
    print(takeovers)
    assert max(takeovers.values()) < TAKEOVER_SECONDS
    assert takeovers["stopped"] < pair.lease()["leaseDurationSeconds"]
