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

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.control_plane import ControlPlane
from ray_operator.sandbox.operator_process import OperatorProcess
from ray_operator.sandbox.proxy import FaultProxy
from ray_operator.sandbox.simulator.process import Simulator
from tests.support.applications import merged, scheduled_application, simulated
from tests.support.scene import Scene, on_failure

NAMESPACE = "released"
SETTINGS = {"finalizer": True, "ingress_url_format": "{{$appName}}.{{$appNamespace}}.example.com"}
# Owners come before what they own.
KINDS = (Kind.SCHEDULE, Kind.APPLICATION, Kind.POD, Kind.CONFIG_MAP, Kind.SERVICE, Kind.INGRESS)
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


def stored_objects(scene):
    for kind in KINDS:
        found = scene.kube.list(kind, NAMESPACE)
        for each in sorted(found, key=lambda each: "-exec-" in each["metadata"]["name"]):
            del each["metadata"]["managedFields"]
            if each["metadata"]["name"] != "kube-root-ca.crt":
                yield {"apiVersion": kind.api_version, "kind": kind.value, **each}


def main():
    commit = subprocess.check_output(["git", "rev-parse", "--short=7", "HEAD"], text=True).strip()
    with (
        ControlPlane() as plane,
        Simulator(plane) as simulator,
        FaultProxy(plane) as proxy,
        OperatorProcess(proxy.kubeconfig, shards=1, dedicated_actors=0, **SETTINGS) as operator,
    ):
        plane.client.create_namespace(NAMESPACE)
        scene = Capture(plane.client, NAMESPACE, simulator, operator, proxy, 30)
        for part in (before_the_driver_runs, while_it_runs, after_it_ends, schedules):
            part(scene)
        scene.wait(lambda: scene.to_freeze <= scene.frozen, "each fleeting state to be reached")
        operator.kill()
        heading = {"commit": commit, "time": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}", "settings": SETTINGS}
        lines = "".join(json.dumps(each) + "\n" for each in (heading, *stored_objects(scene)))
    Path(__file__).with_name(f"{commit}.jsonl.xz").write_bytes(lzma.compress(lines.encode()))


if __name__ == "__main__":
    main()
