"""Serves each driver's Spark UI on a port of its own.

The UI is the job's code. Another port is another origin, so it can read neither the console nor another job.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from urllib.parse import urlsplit

import aiohttp
import msgspec
from aiohttp import web

from ray_operator.client.application import SparkApplication
from ray_operator.client.errors import ClientError, NotFoundError
from ray_operator.client.port_forward import LOOPBACK, PodPort, tunnel_to
from ray_operator.client.session import Session
from ray_operator.console.guard import Login, require_own_link
from ray_operator.kube.tunnel import PodHttpClient
from ray_operator.model.kinds import Kind
from ray_operator.model.status.fields import State

_MOST_OPEN = 16
_DEFAULT_PORT = 4040
_PORT_NAME = "spark-ui"
_PASSED_ON = ("Host", "Accept", "Accept-Encoding", "Accept-Language", "Range")
_PASSED_BACK = ("Content-Type", "Content-Encoding", "Content-Disposition", "Content-Range", "Location")


class SparkUis:
    def __init__(self, session: Session) -> None:
        self._session = session
        # By the driver's UID, the least recently opened first.
        self._open: dict[str, tuple[str, AsyncExitStack]] = {}
        self._opening = asyncio.Lock()

    async def address_of(self, application: SparkApplication) -> str:
        """The local address of the application's Spark UI, with its token."""
        driver = application.status.driver_info
        if application.state is not State.RUNNING:
            raise NotFoundError(f"{application} has no Spark UI: it is {application.state or 'NEW'}")
        path = Kind.POD.path(application.namespace, driver.pod_name)
        pod = msgspec.json.decode(await self._session.request("GET", path))
        ports = (each for container in pod["spec"]["containers"] for each in container.get("ports", ()))
        port = next(
            (each["containerPort"] for each in ports if each.get("name") == _PORT_NAME), _DEFAULT_PORT
        )
        target = PodPort(application.namespace, driver.pod_name, port)
        # Behind an ingress with a path, Spark puts that path in its links, and expects it taken off again.
        prefix = urlsplit("//" + driver.web_ui_ingress_address.rpartition("://")[2]).path.rstrip("/")
        async with self._opening:
            if (opened := self._open.pop(uid := pod["metadata"]["uid"], None)) is None:
                stack = AsyncExitStack()
                opened = await stack.enter_async_context(_proxy(self._session, target, prefix)), stack
            self._open[uid] = opened
            if len(self._open) > _MOST_OPEN:
                await self._open.pop(next(iter(self._open)))[1].aclose()
        return opened[0]

    async def close(self) -> None:
        while self._open:
            await self._open.popitem()[1][1].aclose()


@asynccontextmanager
async def _proxy(session: Session, target: PodPort, prefix: str) -> AsyncIterator[str]:
    async def relay(request: web.Request) -> web.StreamResponse:
        # A service worker would outlive the job, and intercept whatever uses this port next.
        if "Service-Worker" in request.headers:
            raise web.HTTPForbidden(text="A Spark UI may not install a service worker.")
        # Kill links have a query, so only the UI's own pages may send one.
        if request.query_string:
            require_own_link(request)
        path = request.rel_url.raw_path_qs
        path = path.removeprefix(prefix) if path.startswith(f"{prefix}/") else path
        headers = {name: request.headers[name] for name in _PASSED_ON if name in request.headers}
        response = web.StreamResponse()
        try:
            async with await client.get(path, headers) as answer:
                response.set_status(answer.status)
                response.headers.update({n: answer.headers[n] for n in _PASSED_BACK if n in answer.headers})
                # A UI with TLS redirects to https, which this proxy does not speak.
                if (location := answer.headers.get("Location", "")).startswith(f"https://{request.host}/"):
                    response.headers["Location"] = "http" + location.removeprefix("https")
                await response.prepare(request)
                async for chunk in answer.content.iter_any():
                    await response.write(chunk)
        except ClientError as error:
            raise web.HTTPBadGateway(text=str(error)) from None
        except (aiohttp.ClientError, OSError):
            if response.prepared:
                raise asyncio.CancelledError from None
            raise web.HTTPBadGateway(text=f"There is no answer from {target}. {client.failure}") from None
        return response

    await (await tunnel_to(session, target)).close()
    async with AsyncExitStack() as stack:
        client = PodHttpClient(lambda port: tunnel_to(session, replace(target, port=port)), target.port)
        stack.push_async_callback(client.close)
        login = Login("spark-ui", "Open the Spark UI from the console.")
        application = web.Application(middlewares=login.middlewares)
        application.router.add_get("/{path:.*}", relay)
        runner = web.AppRunner(application, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, LOOPBACK, 0).start()
        yield f"http://{LOOPBACK}:{runner.addresses[0][1]}/?token={login.token}"
