"""A Ray node without the processes that we do not use, whose workers are forked from a template."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from loguru import logger
from ray import _raylet
from ray._private import services
from ray._private.node import Node

from ray_operator.runtime import worker_launcher

# The raylet insists on starting its agents, and ends with them. This one ignores the flags that it
# is given, and waits for the raylet to close its standard input.
_NO_AGENT = '/bin/sh -c "read line"'
# What Ray's own agents report for a service that they do not offer.
_NO_PORT = -1


class NodeWithoutDashboard(Node):
    def start_api_server(self, **_: Any) -> None:
        """With the dashboard off, all that this process does is gather usage reports."""


class LeanNode(NodeWithoutDashboard):
    """`shared` is whether other people's jobs can join, which may ask for runtime environments."""

    def __init__(
        self, template: subprocess.Popen[bytes], socket: Path, shared: bool, *arguments: Any, **options: Any
    ) -> None:
        self._template: subprocess.Popen[bytes] | None = template
        self._socket = socket
        self._shared = shared
        super().__init__(*arguments, **options)

    def dead_processes(self) -> Any:
        if self._template and (code := self._template.poll()) is not None:
            self._template = None
            logger.warning("The template of Ray's workers ended with code {}; using ordinary workers", code)
        return super().dead_processes()  # type: ignore[no-untyped-call]

    def start_raylet(self, *arguments: Any, **options: Any) -> None:
        # Its type stubs lack these names.
        ports: Any = _raylet
        absent = [
            ports.METRICS_AGENT_PORT_NAME,
            ports.METRICS_EXPORT_PORT_NAME,
            ports.DASHBOARD_AGENT_LISTEN_PORT_NAME,
        ]
        if not self._shared:
            absent.append(ports.RUNTIME_ENV_AGENT_PORT_NAME)
        for port in absent:
            ports.persist_port(self._session_dir, self._node_id, port, _NO_PORT)
        start = services.start_ray_process

        def start_changed(command: list[str], *rest: Any, **named: Any) -> Any:
            return start([self._changed(word) for word in command], *rest, **named)

        # Ray builds the raylet's command line and runs it in one step, with no parameter for these flags.
        services.start_ray_process = start_changed
        try:
            super().start_raylet(*arguments, **options)
        finally:
            services.start_ray_process = start

    def _changed(self, word: str) -> str:
        flag, _, value = word.partition("=")
        if flag == "--python_worker_command":
            launcher = [sys.executable, "-I", "-S", worker_launcher.__file__, str(self._socket)]
            return f"{flag}={subprocess.list2cmdline(launcher)} {value}"
        if flag == "--dashboard_agent_command" or (
            flag == "--runtime_env_agent_command" and not self._shared
        ):
            return f"{flag}={_NO_AGENT}"
        return f"{flag}=0" if flag == "--num_prestart_python_workers" else word
