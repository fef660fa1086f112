"""`ray-operator worker`: a Ray node that joins the operator's head and is given shards."""

import signal
import threading

from ray_operator.model.errors import OperatorError
from ray_operator.runtime.local_ray import joining, ray_node
from ray_operator.runtime.tls import cluster_token

_HEAD_TIMEOUT = 300.0


def run_worker(address: str) -> int:
    """Ends with its head, so that whatever restarts it makes it join the next one."""
    cluster_token("a worker")
    with joining(address, "a worker", _HEAD_TIMEOUT) as (certified, host):
        stop = threading.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: stop.set())
        with ray_node(host, gcs_address=certified) as node:
            print(f"Joined the Ray head at {address} as {host}", flush=True)
            while not stop.wait(1):
                if node.dead_processes():
                    raise OperatorError(f"the Ray node has ended; as a rule, its head at {address} is gone")
    return 0
