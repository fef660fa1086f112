"""One namespace with a running operator, and the words that end-to-end tests are written in."""

import json
from dataclasses import dataclass

from ray_operator.model import labels
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.sandbox.client import KubeClient
from ray_operator.sandbox.operator_process import OperatorProcess
from ray_operator.sandbox.proxy import FaultProxy
from ray_operator.sandbox.simulator.process import Simulator
from tests.support.applications import spark_application
from tests.support.pods import set_behaviour
from tests.support.waiting import wait_for

RUN_KINDS = (Kind.POD, Kind.SERVICE, Kind.INGRESS, Kind.CONFIG_MAP)
HOLD = "example.com/hold"


def on_failure(retries=1, **more):
    policy = {"type": "OnFailure", "onFailureRetries": retries, "onFailureRetryInterval": 1}
    return {"restartPolicy": policy, "retryInterval": 1, **more}


def condition(status: Manifest, condition_type: str) -> Manifest:
    return next((each for each in status.get("conditions", ()) if each["type"] == condition_type), {})


@dataclass
class Scene:
    kube: KubeClient
    namespace: str
    simulator: Simulator
    operator: OperatorProcess
    proxy: FaultProxy
    patience: float = 90

    def submit(self, name="job", **options) -> Manifest:
        return self.kube.create(spark_application(name, self.namespace, **options))

    def start(self, name="job", **options) -> Manifest:
        """Submits a job that runs until it is told to end, and waits for its executors."""
        self.submit(name, **{"run_time": "forever", **options})
        return self.running(name, options.get("executors", 2))

    def running(self, name="job", executors=2, run=None) -> Manifest:
        def with_executors():
            status = self.status(name)
            assert status["applicationState"]["state"] == "RUNNING"
            assert run in (None, status.get("runNumber"))
            assert list(status.get("executorState", {}).values()).count("RUNNING") == executors
            return status

        status = self.wait(with_executors, f"{name} to run with {executors} executors")
        if self.operator.settings.get("dedicated_actors") == "unlimited":
            self.dedicated(name)
        return status

    def actors(self) -> list[Manifest]:
        return [
            each
            for each in json.loads(self.operator.get("/actors")[1])
            if each["namespace"] == self.namespace
        ]

    def dedicated(self, name="job") -> Manifest:
        def moved():
            return [
                each for each in self.actors() if (each["name"], each["placement"]) == (name, "dedicated")
            ]

        return self.wait(moved, f"{name} to have a process of its own")[0]

    def end(self, name="job", exit_code=0):
        set_behaviour(self.kube, self.namespace, f"{name}-driver", run_time=0, exit_codes=exit_code)

    def edit(self, name="job", **spec):
        self.kube.patch(Kind.APPLICATION, self.namespace, name, {"spec": spec})

    def annotate(self, name, annotations):
        self.kube.patch(Kind.APPLICATION, self.namespace, name, {"metadata": {"annotations": annotations}})

    def hold(self, kind, name, held=True):
        self.kube.patch(kind, self.namespace, name, {"metadata": {"finalizers": [HOLD] if held else None}})

    def delete(self, kind, name, **options):
        self.kube.delete(kind, self.namespace, name, **options)

    def find(self, kind, name) -> Manifest | None:
        return self.kube.find(kind, self.namespace, name)

    def status(self, name="job") -> Manifest:
        return self.kube.get(Kind.APPLICATION, self.namespace, name)["status"]

    def state(self, name="job") -> str:
        return self.status(name)["applicationState"]["state"]

    def reaches(self, state, name="job") -> Manifest:
        def in_state():
            status = self.status(name)
            assert status["applicationState"]["state"] == state, status
            return status

        return self.wait(in_state, f"{name} to be {state}")

    def cleaned(self, state="COMPLETED", name="job") -> Manifest:
        self.reaches(state, name)
        self.wait(
            lambda: condition(self.status(name), "CleanedUp")["status"] == "True", f"{name} to be cleaned"
        )
        return self.status(name)

    def waits_for(self, words, name="job") -> Manifest:
        def says_so():
            status = self.status(name)
            waiting = condition(status, "Waiting")
            assert waiting["status"] == "True" and words in waiting["message"], waiting
            return status

        return self.wait(says_so, f"the status of {name} to mention {words!r}")

    def objects(self, name=None, kinds=RUN_KINDS) -> list[str]:
        """Kind/name of an application's objects, or of all that the namespace holds."""
        selector = {labels.APP_NAME: name} if name else ""
        return sorted(
            f"{kind}/{each['metadata']['name']}"
            for kind in kinds
            for each in self.kube.list(kind, self.namespace, selector)
            if each["metadata"]["name"] != "kube-root-ca.crt"
        )

    def emptied(self, name=None):
        self.wait(lambda: not self.objects(name), f"all objects of {name or 'the namespace'} to be gone")

    def executors(self, name="job") -> list[Manifest]:
        return self.kube.list(
            Kind.POD, self.namespace, {labels.APP_NAME: name, labels.SPARK_ROLE: "executor"}
        )

    def runs(self, name="job") -> list[int]:
        """The run number of each driver that ever started."""
        return [start.run_number for start in self.simulator.driver_starts(self.namespace, f"{name}-driver")]

    def reasons(self, name="job") -> list[str]:
        return [event["reason"] for event in self.kube.events(self.namespace, name)]

    def requests(self, **match):
        return self.proxy.requests(namespace=self.namespace, **match)

    def logs(self, name="job") -> list[str]:
        return [line["message"] for line in self.operator.logs(application=f"{self.namespace}/{name}")]

    def wait(self, check, what, timeout=None):
        __tracebackhide__ = True
        return wait_for(check, what, timeout or self.patience, explain=self._story)

    def _story(self) -> str:
        lines = [
            line for line in self.operator.output().splitlines() if self.namespace in line or "null" in line
        ]
        return "\n".join([*lines[-40:], *self.objects()])
