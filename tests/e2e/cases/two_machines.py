"""Runs a job on a Ray head, a worker and a direct caller, and records all that crosses the wire between them.

Usage, as root of an empty network namespace: python -m tests.e2e.cases.two_machines FOLDER
"""

import json
import secrets
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from pathlib import Path

from ray_operator.sandbox.child import Child, environment_with
from ray_operator.sandbox.control_plane import ControlPlane
from ray_operator.sandbox.credentials import Access
from ray_operator.sandbox.operator_process import OperatorProcess
from tests.support.applications import spark_application
from tests.support.operators import shard_pids
from tests.support.waiting import wait_for

HEAD, WORKER = "192.0.2.1", "192.0.2.2"
# The head is not told of it, as it is not of a Kubernetes service's name. It is this address in hexadecimal.
OTHER_NAME = "0xc0000201"
EVERY_PROTOCOL = socket.htons(3)
CALLER = """
eval "$("$0" -m ray_operator certify "$HOME/ray tls")"
exec "$0" -c '
import ray
from ray_operator import DirectClient
ray.init(address="auto")
print("answered", DirectClient().snapshot("called-directly", timeout=120).status.state)'
"""


def wire_up(stack):
    """Returns the words that run a command on the worker's machine."""
    holder = subprocess.Popen(["unshare", "--net", "cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    stack.enter_context(holder)
    holder.stdin.write(b"\n")
    holder.stdin.flush()
    holder.stdout.readline()
    there = ["nsenter", f"--target={holder.pid}", "--net"]
    subprocess.check_call(f"ip link add wire type veth peer name wire netns {holder.pid}".split())
    for machine, address in (([], HEAD), (there, WORKER)):
        for words in ("link set lo up", f"address add {address}/24 dev wire", "link set wire up"):
            subprocess.check_call([*machine, "ip", *words.split()])
    return there


def record_wire():
    packets, tap = [], socket.socket(socket.AF_PACKET, socket.SOCK_RAW, EVERY_PROTOCOL)
    tap.bind(("wire", 0))
    threading.Thread(target=lambda: packets.extend(iter(lambda: tap.recv(1 << 17), b"")), daemon=True).start()
    return packets


def main(folder):
    token = secrets.token_hex(32)
    ray = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": token, "RAY_USAGE_STATS_ENABLED": "0"}
    environment = environment_with(ray | {"HOME": str(folder), "RAY_ADDRESS": f"{HEAD}:6379"})
    with ExitStack() as stack:
        there = wire_up(stack)
        packets = record_wire()
        plane = stack.enter_context(ControlPlane(address=(HEAD, 6443)))
        settings = {"ray_listen": f"{HEAD}:6379", "shards": 2, "dedicated_actors": 0}
        operator = stack.enter_context(
            OperatorProcess(plane.operator_kubeconfig, environment=ray, **settings)
        )

        def start(name, *words):
            child = Child(name, [*there, *words], folder / name, environment=environment)
            return stack.enter_context(closing(child))

        worker = start("worker", sys.executable, "-m", "ray_operator", "worker", f"{OTHER_NAME}:6379")
        worker.wait_until(
            lambda: bool({*shard_pids(operator).values()} & {each.pid for each in worker.processes()}), 180
        )
        plane.client.create(spark_application("called-directly", "default", spec={"suspend": True}))
        path = "/apis/sparkoperator.k8s.io/v1beta2/namespaces/default/sparkapplications/called-directly"
        wait_for(lambda: b"SUSPENDED" in plane.client.send("GET", path)[1], "the suspension")
        caller = start("caller", "sh", "-c", CALLER, sys.executable)
        caller.wait(150)

        seen = b"".join(packets)
        hidden = {
            "Kubernetes' token": Access.read(plane.operator_kubeconfig).token,
            "Ray's token": token,
            "the application's name": "called-directly",
        }
        legible = [what for what, text in hidden.items() if text.encode() in seen]
        print(json.dumps({"bytes": len(seen), "legible": legible, "caller": caller.log.read_text()}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
