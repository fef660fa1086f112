"""Gets pages from pods' web UIs for one shard, at a bounded cost whatever the pods do (G8).

A pod's reply is its job's own output. It may be slow, endless or malformed, so no error quotes it.
"""

import asyncio
import ipaddress
from collections import Counter
from collections.abc import Awaitable
from functools import partial
from weakref import WeakValueDictionary

import aiohttp
from yarl import URL

from ray_operator.engine.effects import Call, Lane, Verb
from ray_operator.engine.fair_queue import FairWorkers, Turn
from ray_operator.kube.gateway import Gateway
from ray_operator.kube.transport import JSON, Transport, read_at_most
from ray_operator.kube.tunnel import PodHttpClient, any_certificate, open_tunnel
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind
from ray_operator.model.pods.web_ui import Route
from ray_operator.model.tasks import Page
from ray_operator.runtime.page_turns import Pace, PageTurns

_AT_ONCE = 64
_TIMEOUT, _CONNECT_TIMEOUT = 10.0, 2.0
# Long enough for the requests of one reading to share a connection.
_KEEP_ALIVE = 1.0
# Only a few replies at once may grow beyond the first size, which bounds the memory of all.
_SMALL, _LARGEST = 256 << 10, 16 << 20
_LARGE_AT_ONCE, _LARGE_FOR_ONE_NAMESPACE = 6, 2
# This bounds the CPU that decoding takes.
_BYTES_A_SECOND = 8 << 20
_DIRECT = (Route.DIRECT, Route.LOOPBACK)
_UNREADABLE = 502
_HINTS = {401: "; a filter may guard the UI", 403: "; a filter, an ACL or a role may forbid it"}


class PodPages:
    def __init__(self, transport: Transport, gateway: Gateway, route: str) -> None:
        # By route and outcome.
        self.requests: Counter[tuple[str, str]] = Counter()
        self._transport = transport
        self._gateway = gateway
        self._route = Route(route)
        self._workers: FairWorkers[tuple[Page, asyncio.Future[bytes]]] = FairWorkers(_AT_ONCE, self._work)
        self._large = asyncio.Semaphore(_LARGE_AT_ONCE)
        self._large_of: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._turns = PageTurns(gateway.is_in_burst)
        self._byte_pace = Pace(_BYTES_A_SECOND)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_ALIVE, ssl=any_certificate()),
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_TIMEOUT),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"Accept": JSON, "User-Agent": "ray-operator"},
            skip_auto_headers=("Accept-Encoding",),
            auto_decompress=False,
        )

    async def read(self, page: Page) -> bytes:
        """Raises ApiError, whose code is 404 only if the page is missing."""
        await self._turns.wait(page, self._route_to(page) in _DIRECT)
        body: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        self._workers.put(page.namespace, page.pod, [(page, body)])
        return await body

    async def close(self) -> None:
        # A worker that is cancelled takes no further item.
        tasks = [*self._turns.tasks, *self._workers.tasks]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._session.close()

    async def _work(self, turn: Turn[tuple[Page, asyncio.Future[bytes]]]) -> None:
        page, body = turn.item
        if body.cancelled():
            return
        route = self._route_to(page)
        try:
            outcome: bytes | Exception = await self._get(page, route)
        except Exception as error:
            outcome = _explained(error)
        has_answered = isinstance(outcome, bytes) or (isinstance(outcome, ApiError) and outcome.code == 404)
        self.requests[route.value, "answered" if has_answered else "failed"] += 1
        if body.cancelled():
            return
        if isinstance(outcome, bytes):
            body.set_result(outcome)
        else:
            body.set_exception(outcome)

    def _route_to(self, page: Page) -> Route:
        if page.ui.closed:
            return Route.PORT_FORWARD
        if self._route is Route.AUTO:
            return Route.DIRECT if self._transport.connection.in_cluster else Route.PROXY
        return self._route

    async def _get(self, page: Page, route: Route) -> bytes:
        ui = page.ui
        await self._byte_pace.take(0)
        if route in _DIRECT:
            check_address(ui.address, route)
            origin = URL.build(scheme="https" if ui.tls else "http", host=ui.address, port=ui.port)
            url = URL(f"{origin}{page.path}", encoded=True)
            return await self._body(page, self._session.get(url, allow_redirects=False))
        async with self._gateway.turn(Call(Verb.GET, Kind.POD, page.namespace, lane=Lane.PAGES), page.pod):
            if route is Route.PORT_FORWARD:
                return await self._forwarded(page)
            pod = Kind.POD.path(page.namespace) + f"/{'https:' * ui.tls}{page.pod}:{ui.port}"
            return await self._body(page, self._transport.open_proxied(f"{pod}/proxy{page.path}"))

    async def _forwarded(self, page: Page) -> bytes:
        tunnel_to = partial(open_tunnel, self._transport, page.namespace, page.pod)
        client = PodHttpClient(tunnel_to, page.ui.port, page.ui.tls)
        try:
            return await self._body(page, client.get(page.path, {"Accept": JSON}))
        except aiohttp.ClientConnectionError:
            if client.failure:
                raise ApiError(_UNREADABLE, f"the kubelet says: {client.failure[:300]}") from None
            raise
        finally:
            await client.close()

    async def _body(self, page: Page, request: Awaitable[aiohttp.ClientResponse]) -> bytes:
        async with asyncio.timeout(_TIMEOUT), await request as reply:
            if (status := reply.status) != 200:
                hint = ", and no redirect is followed" if status // 100 == 3 else _HINTS.get(status, "")
                raise ApiError(404 if status == 404 else _UNREADABLE, f"HTTP {status}{hint}")
            body = await read_at_most(reply, _SMALL)
            if len(body) == _SMALL:
                own = self._large_of.setdefault(page.namespace, asyncio.Semaphore(_LARGE_FOR_ONE_NAMESPACE))
                async with own, self._large:
                    body += await read_at_most(reply, _LARGEST + 1 - _SMALL)
        self._byte_pace.spend(len(body))
        if len(body) > _LARGEST:
            raise ApiError(_UNREADABLE, f"the reply is larger than {_LARGEST >> 20} MiB")
        return body


def check_address(text: str, route: Route) -> None:
    """Whoever can write a pod's status chooses its address. The API server's proxy refuses the same ones."""
    address = ipaddress.ip_address(text)
    address = getattr(address, "ipv4_mapped", None) or address
    is_special = address.is_link_local or address.is_multicast or address.is_unspecified
    if is_special or address.is_loopback is not (route is Route.LOOPBACK):
        raise ApiError(_UNREADABLE, f"the pod's address {address} is not allowed")


def _explained(error: Exception) -> Exception:
    match error:
        case ApiError():
            return error
        case aiohttp.ConnectionTimeoutError():
            cause = "no connection; a NetworkPolicy may keep the operator out"
        case TimeoutError():
            cause = f"no whole reply in {_TIMEOUT:g} s"
        case aiohttp.ClientConnectorError() if isinstance(error.os_error, ConnectionRefusedError):
            cause = "nothing listens on the UI's port"
        case aiohttp.ClientConnectionError() | OSError():
            cause = "the connection was closed; the UI may not be up, or may be behind a service mesh"
        case aiohttp.ClientError() | aiohttp.http.HttpProcessingError() | ValueError():
            cause = "the reply is not HTTP"
        case _:
            return error
    return ApiError(_UNREADABLE, cause)
