"""Runs the simulator against a sandbox's control plane until it is signalled."""

import argparse
import contextlib
import ssl
from pathlib import Path

import uvloop

from ray_operator.kube.connection import Connection
from ray_operator.kube.transport import Transport
from ray_operator.sandbox.credentials import Access
from ray_operator.sandbox.simulator.cluster import Cluster


async def _simulate(arguments: argparse.Namespace) -> None:
    access = Access.read(arguments.kubeconfig)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(arguments.certificate, arguments.key)
    async with Transport(Connection(access.server, f"Bearer {access.token}", access.authority)) as transport:
        cluster = Cluster(
            transport, arguments.starts_file, report_termination=not arguments.skip_termination_status
        )
        await cluster.run(tls, on_ready=arguments.starts_file.touch)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m ray_operator.sandbox.simulator", description=__doc__)
    parser.add_argument("--kubeconfig", type=Path, required=True, help="a kubeconfig written by the sandbox")
    parser.add_argument("--certificate", type=Path, required=True, help="of the endpoint that serves logs")
    parser.add_argument("--key", type=Path, required=True, help="the certificate's key")
    parser.add_argument(
        "--starts-file", type=Path, required=True, help="gets a JSON line for each driver; appears once ready"
    )
    parser.add_argument(
        "--skip-termination-status", action="store_true", help="remove a deleted pod without a last status"
    )
    with contextlib.suppress(KeyboardInterrupt):
        uvloop.run(_simulate(parser.parse_args()))


if __name__ == "__main__":
    main()
