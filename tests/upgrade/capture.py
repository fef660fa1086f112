"""Has an operator write objects in every state, and stores them as `<commit>.jsonl.xz` beside this file.

Run it in a checkout of the release, so that the operator is the release's:

    PYTHONPATH=. .venv/bin/python /path/to/tests/upgrade/capture.py

A fleeting state is held by refusing all later writes about that application.
"""

import json
import lzma
import subprocess
from datetime import UTC, datetime
from pathlib import Path

from ray_operator.kinds.registry import custom_resource_definitions
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.control_plane import ControlPlane
from ray_operator.sandbox.operator_process import OperatorProcess
from ray_operator.sandbox.proxy import FaultProxy
from ray_operator.sandbox.simulator.process import Simulator
from tests.support.applications import merged, scheduled_application, simulated, spark_connect
from tests.support.scene import Scene, on_failure

COMMIT = subprocess.check_output(["git", "rev-parse", "--short=7", "HEAD"], text=True).strip()
NAMESPACE = f"released-{COMMIT}"
SETTINGS = {"finalizer": True, "ingress_url_format": "{{$appName}}.{{$appNamespace}}.example.com"}
# Owners come before what they own.
KINDS = (
    *(Kind.POLICY, Kind.SCHEDULE, Kind.CONNECT, Kind.APPLICATION),
    *(Kind.POD, Kind.CONFIG_MAP, Kind.SERVICE, Kind.INGRESS),
)
# Much of what could change a spec's hash: other scripts, escapes, blanks, and fields that it leaves out.
VARIED = {
    "arguments": ["größer", "大 🙂", '<a b="c">\\\n', ""],
    "sparkConf": {"spark.z": "1", "spark.a": "1.50"},
    "hadoopConf": {},
    "deps": {"jars": []},
    "suspend": False,
    "timeToLiveSeconds": 86400,
    "driverIngressOptions": [
        {"servicePort": 9000, "servicePortName": "api", "ingressURLFormat": "{{$appName}}.example.com/api"}
    ],
}

# What a stricter CRD would refuse or prune, and what a Go client writes back in other words.
LAX_POD = {
    "metadata": {"labels": {"shard": 7}},
    "spec": {
        "hostPID": False,
        "noSuchField": "x",
        "initContainers": [{"name": "fetch", "image": "busybox", "resources": {"requests": {"cpu": 0.5}}}],
    },
}
LAX = {
    "arguments": [7, False, 3.1],
    "sparkConf": {"spark.speculation": True},
    "dynamicAllocation": {"enabled": False},
    "volumes": [{"name": "unused", "emptyDir": {"sizeLimit": "10GB"}}],
    "driver": {"template": LAX_POD},
    "executor": None,
}


class Capture(Scene):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.frozen, self.to_freeze = set(), set()
        self.proxy.refuse(503, times=None, verb=("create", "update", "patch", "delete"), where=self.is_frozen)

    def is_frozen(self, request):
        name = request.name
        if request.resource == "configmaps":
            config_map = self.find(Kind.CONFIG_MAP, name) or request.body
            name = config_map.get("metadata", {}).get("labels", {}).get(labels.APP_NAME, "")
        return name.partition("-")[0] in self.frozen

    def freeze_after(self, name, where=bool, /, **match):
        self.to_freeze.add(name)
        self.proxy.after_write(
            lambda _: self.frozen.add(name),
            where=lambda request: request.name.partition("-")[0] == name and where(request),
            **match,
        )

    def freeze_in(self, name, state):
        self.freeze_after(
            name,
            lambda request: request.body["status"]["applicationState"]["state"] == state,
            resource="sparkapplications/status",
        )

    def job(self, name, freeze_in=None, **options):
        if freeze_in:
            self.freeze_in(name, freeze_in)
        self.submit(name, **{"executors": 1, "run_time": "forever", "leave_executors": True, **options})

    def schedule(self, name, **spec):
        template = {"driver": {"annotations": simulated(run_time="forever")}}
        manifest = merged(scheduled_application(name, "@every 24h", **spec), {"spec": {"template": template}})
        self.kube.create(manifest, NAMESPACE)
        self.wait(lambda: self.find(Kind.SCHEDULE, name)["status"], f"{name} to have a status")

    def ask(self, name, token):
        annotations = {labels.OURS + "run-now": token}
        self.kube.patch(Kind.SCHEDULE, NAMESPACE, name, {"metadata": {"annotations": annotations}})

    def run_now(self, name, token):
        self.ask(name, token)
        self.wait(lambda: self.find(Kind.SCHEDULE, name)["status"]["runNow"]["token"] == token, "an answer")
        run = self.find(Kind.SCHEDULE, name)["status"]["runNow"]["runName"]
        self.running(run, 1)
        return run


def before_the_driver_runs(scene):
    scene.frozen.add("new")
    scene.job("new")
    scene.freeze_after("unrecorded", verb="create", resource="pods", name="unrecorded-driver")
    scene.job("unrecorded")
    scene.job("recorded", "SUBMITTED")
    scene.job("blocked", spec={"sparkConfigMap": "absent"})
    scene.job("pulling", waiting="ImagePullBackOff")
    scene.job("invalid", spec={"driver": {"memory": "much"}})
    scene.proxy.refuse(403, verb="create", resource="pods", name="refused-driver")
    policy = {"type": "OnFailure", "onSubmissionFailureRetries": 1, "onSubmissionFailureRetryInterval": 1}
    scene.job("refused", "SUBMISSION_FAILED", spec={"restartPolicy": policy})
    scene.waits_for("absent", "blocked")
    scene.waits_for("ImagePullBackOff", "pulling")
    scene.cleaned("FAILED", "invalid")


def while_it_runs(scene):
    scene.job("running", spec=VARIED)
    scene.job("unknown")
    scene.job("deleted")
    scene.job("edited", "INVALIDATING")
    scene.job("suspending", "SUSPENDING")
    scene.job("suspended")
    scene.job("resuming", "RESUMING")
    for name in ("running", "unknown", "deleted", "edited", "suspending", "suspended", "resuming"):
        scene.running(name, 1)
    scene.kube.patch_status(Kind.POD, NAMESPACE, "unknown-driver", {"phase": "Unknown"})
    scene.frozen.add("deleted")
    scene.delete(Kind.APPLICATION, "deleted")
    scene.edit("edited", arguments=["other"])
    for name in ("suspending", "suspended", "resuming"):
        scene.edit(name, suspend=True)
    scene.cleaned("SUSPENDED", "suspended")
    scene.cleaned("SUSPENDED", "resuming")
    scene.edit("resuming", suspend=False)
    scene.reaches("UNKNOWN", "unknown")


def after_it_ends(scene):
    once, twice = {"run_time": 1}, {"run_time": [1, "forever"]}
    patient = {"restartPolicy": {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 3600}}
    scene.job("succeeding", "SUCCEEDING", **once)
    scene.job("restarting", "SUCCEEDING", spec={"restartPolicy": {"type": "Always"}}, **twice)
    scene.job("failing", "FAILING", exit_codes=1, **once)
    scene.job("retrying", "FAILING", spec=on_failure(), exit_codes=1, **twice)
    scene.job("pausing", spec=patient, exit_codes=1, **once)
    scene.job("rerunning", "PENDING_RERUN", spec=on_failure(), exit_codes=1, **twice)
    scene.job("retried", spec=on_failure(), exit_codes=1, **twice)
    scene.job("uncleaned", "COMPLETED", **once)
    scene.job("completed", **once)
    scene.job("failed", exit_codes=1, **once)
    scene.job("expired", annotations={labels.OURS + "keep-succeeded-driver": "0s"}, **once)
    scene.job("repeated", **once)
    scene.cleaned(name="repeated")
    scene.annotate("repeated", {labels.OURS + "rerun": "1"})
    scene.wait(lambda: scene.status("repeated")["runNumber"] == 2, "the rerun")
    for name in ("completed", "expired", "repeated"):
        scene.cleaned(name=name)
    scene.emptied("expired")
    scene.cleaned("FAILED", "failed")
    scene.running("retried", 1, run=2)
    scene.waits_for("retrying at", "pausing")


def schedules(scene):
    scene.schedule("history")
    for exit_code, state in enumerate(("COMPLETED", "FAILED")):
        run = scene.run_now("history", state)
        scene.end(run, exit_code)
        scene.cleaned(state, run)
    scene.run_now("history", "last")
    scene.schedule("mistyped", timeZone="Europe/Berlim")
    scene.schedule("asked")
    scene.frozen.add("asked")
    scene.ask("asked", "1")
    scene.schedule("holding")
    scene.freeze_after("holding", verb="create", resource="sparkapplications")
    scene.ask("holding", "1")
    scene.schedule("replacing", concurrencyPolicy="Replace")
    scene.run_now("replacing", "1")
    scene.freeze_after(
        "replacing",
        lambda request: request.body["status"]["runNow"]["token"] == "2",
        resource="scheduledsparkapplications/status",
    )
    scene.ask("replacing", "2")


def lax_specs(scene):
    scene.job("lax-running", spec=LAX)
    scene.job("lax-completed", spec=LAX, run_time=1)
    scene.job("lax-edited", spec=LAX, run_time=1)
    scene.job("lax-suspended", spec=LAX, run_time=1)
    scene.running("lax-running", 1)
    for name in ("lax-completed", "lax-edited", "lax-suspended"):
        scene.cleaned(name=name)
    # As if made while no operator ran.
    scene.frozen.add("lax")
    scene.edit("lax-edited", arguments=["other"])
    scene.edit("lax-suspended", suspend=True)


def learnt_memory(scene):
    driver = {"annotations": simulated(run_time=1, exit_codes=[52, 0])}
    template = merged(LAX, {"driver": driver, "restartPolicy": {"onFailureRetryInterval": 1}})
    manifest = merged(scheduled_application("learning", "@every 24h"), {"spec": {"template": template}})
    manifest["metadata"]["annotations"] = {labels.OURS + "oom-retries": "1"}
    scene.kube.create(manifest, NAMESPACE)
    scene.ask("learning", "1")
    run = scene.wait(lambda: scene.find(Kind.SCHEDULE, "learning")["status"]["runNow"]["runName"], "a run")
    assert scene.cleaned(name=run)["recovery"]["memory"]


def queue(scene):
    spec = {"selector": {"matchLabels": {"line": "one"}}, "queue": {"maxRunning": 1}}
    policy = {"apiVersion": Kind.POLICY.api_version, "kind": Kind.POLICY.value, "metadata": {"name": "one"}}
    scene.kube.create(policy | {"spec": spec}, NAMESPACE)
    scene.wait(lambda: scene.find(Kind.POLICY, "one")["status"], "the policy to be seen")
    scene.job("line-admitted", labels={"line": "one"})
    scene.running("line-admitted", 1)
    scene.job("line-waiting", labels={"line": "one"})
    scene.wait(lambda: scene.status("line-waiting")["queue"]["note"], "the queue to say what is short")


def servers(scene):
    for name in ("serving", "changed"):
        server = {"template": LAX_POD, "coreRequest": "0.5"}
        scene.kube.create(spark_connect(name, server=server, executor={"instances": 1}), NAMESPACE)
        scene.wait(lambda name=name: scene.find(Kind.CONNECT, name)["status"]["state"] == "Ready", name)
    scene.frozen.add("changed")
    scene.kube.patch(Kind.CONNECT, NAMESPACE, "changed", {"spec": {"server": {"memory": "600m"}}})


def stored_objects(scene):
    for kind in KINDS:
        found = scene.kube.list(kind, NAMESPACE)
        for each in sorted(found, key=lambda each: "-exec-" in each["metadata"]["name"]):
            del each["metadata"]["managedFields"]
            if each["metadata"]["name"] != "kube-root-ca.crt":
                yield {"apiVersion": kind.api_version, "kind": kind.value, **each}


def main():
    with (
        ControlPlane() as plane,
        Simulator(plane) as simulator,
        FaultProxy(plane) as proxy,
        OperatorProcess(proxy.kubeconfig, shards=1, dedicated_actors=0, **SETTINGS) as operator,
    ):
        plane.client.create_namespace(NAMESPACE)
        scene = Capture(plane.client, NAMESPACE, simulator, operator, proxy, 90)
        for part in (before_the_driver_runs, while_it_runs, after_it_ends, schedules):
            part(scene)
        for part in (lax_specs, learnt_memory, queue, servers):
            part(scene)
        scene.wait(lambda: scene.to_freeze <= scene.frozen, "each fleeting state to be reached")
        operator.kill()
        heading = {"commit": COMMIT, "time": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}", "settings": SETTINGS}
        heading["definitions"] = custom_resource_definitions()
        lines = "".join(json.dumps(each) + "\n" for each in (heading, *stored_objects(scene)))
    Path(__file__).with_name(f"{COMMIT}.jsonl.xz").write_bytes(lzma.compress(lines.encode()))


if __name__ == "__main__":
    main()
