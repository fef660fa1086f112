"""`ray-operator run`, from the first check to the last process."""

import asyncio
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from loguru import logger

from ray_operator.kube.credentials import Credentials
from ray_operator.kube.transport import Transport
from ray_operator.runtime.http import Endpoints
from ray_operator.runtime.local_ray import ORDINARY_WORKERS, ray_session
from ray_operator.runtime.logs import configure_logging
from ray_operator.runtime.settings_check import try_settings
from ray_operator.runtime.startup_checks import check_cluster
from ray_operator.runtime.supervisor import Supervisor
from ray_operator.settings import Settings

if TYPE_CHECKING:
    from ray_operator.runtime.ray_cluster import RayCluster

OpenCluster = Callable[[Settings], AbstractContextManager["RayCluster"]]


@contextmanager
def _ray_cluster(settings: Settings) -> Iterator["RayCluster"]:
    with ray_session(settings.ray_address, settings.ray_listen) as dead_processes:
        if settings.ray_address:
            logger.info("{}: only nodes that ray-operator starts can fork them", ORDINARY_WORKERS)
        # Imported late: it imports Ray, which must see the session's environment.
        from ray_operator.runtime.ray_cluster import RayCluster

        yield RayCluster(dead_processes)


def run_operator(settings: Settings, open_cluster: OpenCluster = _ray_cluster) -> None:
    configure_logging(settings.log_level, settings.log_format, sys.stderr.write)
    asyncio.run(_run(settings, open_cluster))


async def _run(settings: Settings, open_cluster: OpenCluster) -> None:
    stop = asyncio.Event()
    _stop_on_signals(stop)
    credentials = Credentials()
    endpoints = Endpoints()
    async with (
        Transport(credentials.load()) as transport,
        endpoints.serving(settings.http_host, settings.http_port),
    ):
        settings = settings.connected_to(transport.connection.server, transport.connection.default_namespace)
        await check_cluster(transport, settings)
        await try_settings(transport, settings)
        if stop.is_set():
            return
        with open_cluster(settings) as cluster:
            # Ray has put its own handlers in place of ours.
            _stop_on_signals(stop)
            logger.info("Serving {} with {} shards", transport.connection.server, settings.shards)
            endpoints.operator = supervisor = Supervisor(settings, credentials, transport, cluster)
            await supervisor.run(stop)
    logger.info("Stopped")


def _stop_on_signals(stop: asyncio.Event) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
