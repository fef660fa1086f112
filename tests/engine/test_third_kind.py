"""The engine serves a kind that it has never heard of, with only the permissions that the kind declares."""

import asyncio
import re
from pathlib import Path

import ray_operator.engine
from ray_operator.engine.manager import Manager
from ray_operator.kube.credentials import Credentials
from ray_operator.kube.events import EventRecorder
from ray_operator.kube.feeds import Share, watches_of
from ray_operator.kube.gateway import Gateway
from ray_operator.kube.transport import Transport
from ray_operator.model.kinds import Kind
from tests.engine import greeting
from tests.support.waiting import wait_for

GREETING = ("example.com/v1", "Greeting")
VERSION = {
    "name": "v1",
    "served": True,
    "storage": True,
    "subresources": {"status": {}},
    "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
}
DEFINITION = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "greetings.example.com"},
    "spec": {
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Greeting", "plural": "greetings"},
        "versions": [VERSION],
    },
}


async def serve(kubeconfig, namespace, scenario):
    async with Transport(Credentials(kubeconfig).load()) as transport, asyncio.TaskGroup() as tasks:
        gateway = Gateway(transport)
        manager = Manager([greeting.CONTROLLER], gateway, EventRecorder(gateway))
        watches = watches_of(transport, manager.routers.values(), Share(0, 1), namespace, 60).values()
        running = [tasks.create_task(watch.run()) for watch in watches]
        async with asyncio.timeout(60):
            for watch in watches:
                await watch.synced.wait()
        manager.start()
        try:
            await asyncio.to_thread(scenario, manager.routers[greeting.Example.GREETING])
        finally:
            await manager.stop()
            for task in running:
                task.cancel()


def test_a_third_kind_runs_on_a_real_api_server(control_plane, kube, namespace):
    control_plane.install_crds([DEFINITION])
    rules = [
        {"apiGroups": [kind.group], "resources": [f"{kind.plural}/{part}".rstrip("/")], "verbs": verbs}
        for kind, verbs, part, *_ in greeting.CONTROLLER.permissions()
    ]

    def config_map():
        return kube.find(Kind.CONFIG_MAP, namespace, "hello")

    def scenario(router):
        manifest = {"apiVersion": GREETING[0], "kind": GREETING[1], "metadata": {"name": "hello"}}
        kube.create(manifest | {"spec": {"text": "good morning"}}, namespace)
        wait_for(lambda: kube.get(GREETING, namespace, "hello").get("status") == {"written": True}, "status")
        first = config_map()
        assert first["data"] == {"text": "good morning"}

        kube.delete(Kind.CONFIG_MAP, namespace, "hello")
        second = wait_for(config_map, "the ConfigMap to come back")
        assert second["metadata"]["uid"] != first["metadata"]["uid"]

        kube.delete(GREETING, namespace, "hello")
        wait_for(lambda: not router.entries, "the actor to end")

    asyncio.run(
        serve(control_plane.service_account_kubeconfig(namespace, "greeter", rules), namespace, scenario)
    )


def test_the_third_kind_takes_under_60_lines():
    assert len(Path(greeting.__file__).read_text().splitlines()) < 60


def test_the_engine_names_no_kind():
    for path in Path(ray_operator.engine.__file__).parent.glob("*.py"):
        # `application` is the released name of a field in the log.
        text = path.read_text().replace("logger.bind(application=", "")
        assert not re.search(r"(?i)application|schedule|spark", text), path.name
