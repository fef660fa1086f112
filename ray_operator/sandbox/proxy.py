"""A loopback proxy in front of the API server that spoils chosen requests and logs them all."""

import asyncio
import secrets
import ssl
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, Unpack

import aiohttp
import msgspec
from aiohttp import web
from yarl import URL

from ray_operator.client.loop_thread import LoopThread
from ray_operator.model.kinds import Manifest
from ray_operator.sandbox.audit import WRITE_VERBS, Match, matches
from ray_operator.sandbox.child import LOOPBACK, free_port
from ray_operator.sandbox.control_plane import ControlPlane
from ray_operator.sandbox.credentials import CURVE, Access
from ray_operator.sandbox.faults import Fault, ProxiedRequest, Rule

_REQUEST_HEADERS = ("Authorization", "Accept", "Content-Type", "User-Agent")
_RESPONSE_HEADERS = ("Content-Type", "Retry-After", "Warning")
_REASONS = {403: "Forbidden", 409: "Conflict", 410: "Expired", 429: "TooManyRequests", 500: "InternalError"}


@dataclass(eq=False, slots=True)
class _OpenWatch:
    request: ProxiedRequest
    incoming: web.BaseRequest
    silent: bool = False


class FaultProxy:
    """Give `kubeconfig` to the client under test. It acts as the operator's user unless told another."""

    def __init__(self, control_plane: ControlPlane, kubeconfig: Path | None = None) -> None:
        self._control_plane = control_plane
        self._upstream = Access.read(kubeconfig or control_plane.operator_kubeconfig)
        self._rules: list[Rule] = []
        self._log: list[ProxiedRequest] = []
        self._watches: set[_OpenWatch] = set()
        self._hook_errors: list[Exception] = []

    def __enter__(self) -> Self:
        port = free_port()
        self.server = f"https://{LOOPBACK}:{port}"
        path = self._control_plane.directory / f"proxy-{secrets.token_hex(4)}.kubeconfig"
        self.kubeconfig = replace(self._upstream, server=self.server).write(path)
        self._loop = LoopThread(self._close)
        self._loop.run(lambda: self._open(port))
        return self

    def __exit__(self, *exception: object) -> None:
        self._loop.close()
        if self._hook_errors:
            raise self._hook_errors[0]

    def requests(self, **match: Unpack[Match]) -> list[ProxiedRequest]:
        return [request for request in list(self._log) if matches(request, match)]

    def refuse(
        self, code: int, *, retry_after: int | None = None, times: int | None = 1, **match: Unpack[Match]
    ) -> Rule:
        """Answers with the code, and forwards nothing."""
        return self._add(Rule(Fault.REFUSE, match, times, code=code, retry_after=retry_after))

    def lose_response(self, *, times: int | None = 1, **match: Unpack[Match]) -> Rule:
        """Forwards the request, then cuts the connection instead of answering."""
        return self._add(Rule(Fault.LOSE_RESPONSE, match, times))

    def after_write(
        self, hook: Callable[[ProxiedRequest], object], *, times: int | None = 1, **match: Unpack[Match]
    ) -> Rule:
        """Calls the hook, in a thread, after the write is stored and before its client hears so."""
        return self._add(Rule(Fault.HOOK, match, times, callback=hook))

    def drop_events(
        self, chooses: Callable[[Manifest], object], *, times: int | None = None, **match: Unpack[Match]
    ) -> Rule:
        """Withholds the watch events, `{"type": ..., "object": ...}`, that `chooses` picks."""
        return self._add(Rule(Fault.DROP_EVENT, match, times, callback=chooses))

    def expire_watches(self, *, times: int | None = 1, **match: Unpack[Match]) -> Rule:
        """Answers new watches with a 410 event. Follow it with `cut_watches` to affect open ones."""
        return self._add(Rule(Fault.EXPIRE_WATCH, match, times))

    def cut_watches(self, **match: Unpack[Match]) -> int:
        """Drops the connections of open watches, and returns how many."""
        return self._loop.run(lambda: self._for_watches(match, lambda watch: _cut(watch.incoming)))

    def silence_watches(self, **match: Unpack[Match]) -> int:
        """Open watches stay connected but never hear anything again. Returns how many."""
        return self._loop.run(lambda: self._for_watches(match, lambda watch: setattr(watch, "silent", True)))

    def _add(self, rule: Rule) -> Rule:
        self._rules.append(rule)
        return rule

    async def _for_watches(self, match: Match, action: Callable[[_OpenWatch], object]) -> int:
        chosen = [watch for watch in self._watches if matches(watch.request, match)]
        for watch in chosen:
            action(watch)
        return len(chosen)

    async def _open(self, port: int) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=self._upstream.tls_context()),
            timeout=aiohttp.ClientTimeout(),
            skip_auto_headers=("Accept-Encoding", "Content-Type"),
        )
        certificates = self._control_plane.certificates
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificates.serving_certificate, certificates.serving_key)
        tls.set_ecdh_curve(CURVE)
        server = web.Server(self._handle, handler_cancellation=True, access_log=None)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, LOOPBACK, port, ssl_context=tls).start()

    async def _close(self) -> None:
        await self._for_watches({}, lambda watch: _cut(watch.incoming))
        await self._runner.cleanup()
        await self._session.close()
        # However long a hook takes, its error must be known.
        await asyncio.get_running_loop().shutdown_default_executor()

    async def _handle(self, incoming: web.BaseRequest) -> web.StreamResponse:
        content = await incoming.content.read()
        request = ProxiedRequest.parse(incoming.method, incoming.raw_path, content, time.monotonic())
        self._log.append(request)
        if rule := self._take(Fault.REFUSE, request):
            request.code = rule.code
            headers = {} if rule.retry_after is None else {"Retry-After": str(rule.retry_after)}
            return web.json_response(_failure(rule.code), status=rule.code, headers=headers)
        if request.verb == "watch" and self._take(Fault.EXPIRE_WATCH, request):
            request.code = 410
            event = msgspec.json.encode({"type": "ERROR", "object": _failure(410)})
            return web.Response(body=event + b"\n", content_type="application/json")
        try:
            return await self._forward(incoming, request, content)
        except (aiohttp.ClientError, OSError):
            # The client should see an absent API server as it would without a proxy.
            return _cut(incoming)

    async def _forward(
        self, incoming: web.BaseRequest, request: ProxiedRequest, content: bytes
    ) -> web.StreamResponse:
        async with self._session.request(
            incoming.method,
            URL(self._upstream.server + incoming.raw_path, encoded=True),
            data=content or None,
            headers={name: incoming.headers[name] for name in _REQUEST_HEADERS if name in incoming.headers},
            allow_redirects=False,
        ) as upstream:
            request.code = upstream.status
            headers = {name: upstream.headers[name] for name in _RESPONSE_HEADERS if name in upstream.headers}
            if request.verb == "watch" and upstream.ok:
                return await self._relay(
                    _OpenWatch(request, incoming), upstream, web.StreamResponse(headers=headers)
                )
            body = await upstream.read()
        stored = request.verb in WRITE_VERBS and upstream.ok and not request.dry_run
        if stored and (rule := self._take(Fault.HOOK, request)):
            await asyncio.to_thread(self._run_hook, rule, request)
        if self._take(Fault.LOSE_RESPONSE, request):
            return _cut(incoming)
        return web.Response(status=upstream.status, body=body, headers=headers)

    async def _relay(
        self, watch: _OpenWatch, upstream: aiohttp.ClientResponse, outgoing: web.StreamResponse
    ) -> web.StreamResponse:
        self._watches.add(watch)
        try:
            await outgoing.prepare(watch.incoming)
            unfinished = b""
            async for chunk in upstream.content.iter_any():
                *lines, unfinished = (unfinished + chunk).split(b"\n")
                if not watch.silent:
                    await outgoing.write(
                        b"".join(line + b"\n" for line in lines if not self._drops(watch, line))
                    )
            if watch.silent:
                # Not even the end of the stream gets through. The client hanging up cancels this.
                await asyncio.Event().wait()
            return outgoing
        finally:
            self._watches.discard(watch)

    def _drops(self, watch: _OpenWatch, line: bytes) -> bool:
        for rule in self._applicable(Fault.DROP_EVENT, watch.request):
            event = msgspec.json.decode(line)
            if event["type"] not in ("BOOKMARK", "ERROR") and rule.callback(event):
                rule.hits += 1
                return True
        return False

    def _applicable(self, fault: Fault, request: ProxiedRequest) -> list[Rule]:
        return [
            rule
            for rule in self._rules
            if rule.fault is fault and not rule.spent and matches(request, rule.match)
        ]

    def _take(self, fault: Fault, request: ProxiedRequest) -> Rule | None:
        for rule in self._applicable(fault, request):
            rule.hits += 1
            return rule
        return None

    def _run_hook(self, rule: Rule, request: ProxiedRequest) -> None:
        try:
            rule.callback(request)
        except Exception as error:  # Raised when the proxy closes, where the test can see it.
            self._hook_errors.append(error)


def _cut(incoming: web.BaseRequest) -> web.Response:
    if incoming.transport:
        incoming.transport.abort()
    return web.Response(status=502)


def _failure(code: int) -> Manifest:
    return {
        "apiVersion": "v1",
        "kind": "Status",
        "status": "Failure",
        "code": code,
        "reason": _REASONS.get(code, ""),
        "message": f"HTTP {code} injected by the proxy",
    }
