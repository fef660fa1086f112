"""/healthz, /readyz, /metrics and /actors."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import msgspec
from aiohttp import web
from prometheus_client import ProcessCollector, generate_latest

from ray_operator.client.peer_user import is_from_own_user
from ray_operator.model.errors import OperatorError
from ray_operator.runtime.shard import ShardUnavailableError
from ray_operator.runtime.supervisor import Supervisor

# Not all of 127.0.0.0/8: a service mesh passes other pods' requests on from 127.0.0.6.
_LOCAL = ("127.0.0.1", "::1", "localhost")
_ACTORS_TIMEOUT = 10.0


class Endpoints:
    """The endpoints are served from the start, so that a taken port is reported before Ray is up."""

    def __init__(self) -> None:
        self.operator: Supervisor | None = None

    @asynccontextmanager
    async def serving(self, host: str, port: int) -> AsyncIterator[None]:
        application = web.Application()
        application.router.add_get("/healthz", self._healthz)
        application.router.add_get("/readyz", self._readyz)
        application.router.add_get("/metrics", self._metrics)
        application.router.add_get("/actors", self._actors)
        runner = web.AppRunner(application, access_log=None, shutdown_timeout=1.0)
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, host, port).start()
            except OSError as error:
                raise OperatorError(
                    f"cannot serve on {host}:{port} (--http-port): {error.strerror}"
                ) from None
            yield
        finally:
            await runner.cleanup()

    async def _healthz(self, _: web.Request) -> web.Response:
        failure = self.operator.failure if self.operator else ""
        return _probe_response([failure] if failure else [])

    async def _readyz(self, _: web.Request) -> web.Response:
        problems = self.operator.problems if self.operator else []
        causes = [each.message for each in problems if each.namespace is None]
        if self.operator and self.operator.failure:
            causes.append(self.operator.failure)
        if not (self.operator and self.operator.synced):
            causes.append("a shard has not synced")
        # A problem in one namespace is only a warning, so that the operator stays ready for the others.
        return _probe_response(causes, [f"warning: {each.message}" for each in problems if each.namespace])

    async def _metrics(self, _: web.Request) -> web.Response:
        text = await self.operator.metrics() if self.operator else ""
        text += generate_latest(ProcessCollector(registry=None)).decode()
        return web.Response(body=text, headers={"Content-Type": "text/plain; version=0.0.4; charset=utf-8"})

    async def _actors(self, request: web.Request) -> web.Response:
        """The list names applications, so it is served only to those whom RBAC lets into the pod."""
        # The Host header is checked against DNS rebinding onto a forwarded port.
        if request.remote not in _LOCAL or request.url.host not in _LOCAL:
            return web.Response(status=403, text="actors are listed for localhost only\n")
        # In a pod, a port forward comes from the kubelet's user. Elsewhere, localhost has other users.
        if "KUBERNETES_SERVICE_HOST" not in os.environ and not await is_from_own_user(request):
            return web.Response(status=403, text="actors are listed only for the operator's own user\n")
        try:
            async with asyncio.timeout(_ACTORS_TIMEOUT):
                actors = await self.operator.actors() if self.operator else []
        except (TimeoutError, ShardUnavailableError):
            return _probe_response(["a shard is restarting; try again"])
        return web.Response(body=msgspec.json.encode(actors), content_type="application/json")


def _probe_response(causes: list[str], warnings: Sequence[str] = ()) -> web.Response:
    lines = [*(causes or ["ok"]), *warnings]
    return web.Response(status=503 if causes else 200, text="".join(f"{line}\n" for line in lines))
