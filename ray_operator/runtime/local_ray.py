"""The one place that starts or joins Ray. Left alone, Ray would reach beyond this machine."""

import io
import logging
import os
import re
import secrets
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import psutil
from loguru import logger

from ray_operator.model.errors import OperatorError
from ray_operator.runtime.scratch import scratch_folder
from ray_operator.runtime.tls import certified_address, cluster_token, tls_environment
from ray_operator.runtime.worker_logs import sweeping_logs
from ray_operator.runtime.worker_template import start_template

RAY_NAMESPACE = "ray-operator"
ORDINARY_WORKERS = "Using ordinary Ray workers, which take more memory and start more slowly than forked ones"

_REQUIRED_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # With statistics off, the head of `ray start` would still send one report that says so.
    "RAY_USAGE_STATS_REPORT_URL": "",
    # A late call from a thread, after we have left Ray, would start another one.
    "RAY_ENABLE_AUTO_CONNECT": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
    # A thread for each core, in each process, for arithmetic that we never do.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
_DEFAULT_ENVIRONMENT = {
    # Ray would keep a history of the millions of calls that nobody reads.
    "RAY_task_events_report_interval_ms": "0",
    "RAY_enable_metrics_collection": "0",
    "RAY_event_stats": "0",
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
    "RAY_enable_pipe_based_agent_to_parent_health_check": "1",
    # Kubernetes limits memory. Ray would kill shards because of what else runs on the node.
    "RAY_memory_monitor_refresh_ms": "0",
    # A lost node takes its shards with it, so notice within seconds. A worker without a head should end.
    "RAY_health_check_period_ms": "1000",
    "RAY_health_check_timeout_ms": "4000",
    "RAY_gcs_rpc_server_reconnect_timeout_s": "20",
    # A head that restarts at its address knows no node. Only this check tells them, by default once a minute.
    "RAY_raylet_liveness_self_check_interval_ms": "5000",
    # Ray runs its workers at niceness 15, where any other busy process would starve the shards.
    "RAY_worker_niceness": "0",
    # At Ray's pace, these timers are half of an idle raylet's CPU. They look after objects and tasks.
    "RAY_raylet_report_resources_period_milliseconds": "1000",
    "RAY_raylet_check_gc_period_milliseconds": "5000",
    "RAY_local_fs_monitor_interval_ms": "5000",
    "RAY_object_manager_timer_freq_ms": "1000",
    "RAY_kill_idle_workers_interval_ms": "2000",
    "RAY_report_worker_backlog_interval_ms": "10000",
    # These report to an autoscaler and to metrics, and we run neither.
    "RAY_gcs_pull_resource_loads_period_milliseconds": "60000",
    "RAY_io_context_event_loop_lag_collection_interval_ms": "-1",
    # In effect, never. Even with metrics off, a process that has had this timer keeps 236 KiB more.
    "RAY_metrics_report_interval_ms": str(2**31 - 1),
    # Ray would remember a hundred thousand processes that have ended.
    "RAY_maximum_gcs_destroyed_actor_cached_count": "200",
    "RAY_maximum_gcs_dead_worker_cached_count": "200",
    "RAY_ROTATION_MAX_BYTES": str(8 << 20),
    "RAY_ROTATION_BACKUP_COUNT": "1",
}
_OBJECT_STORE_BYTES = 128 << 20
# Our actors reserve no CPUs. Ray also takes this number as how many processes it may start at once.
_CONCURRENT_PROCESS_STARTS = 2
_START_TRIES = 3
_FORKS = sys.platform == "linux"
_LOOPBACK = "127.0.0.1"
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")


def node_environment(home: Path, host: str) -> dict[str, str]:
    """What the processes of a Ray node need so that they send no report and probe no metadata address."""
    # Without this file Ray asks the cloud's metadata addresses where it runs, even with reports off.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return {**_environment(host), "HOME": str(home), "RAY_AUTH_MODE": "token"}


def _environment(host: str) -> dict[str, str]:
    """For any process of Ray's, including one that only joins: each reads its own timeouts and log sizes."""
    return {**_DEFAULT_ENVIRONMENT, **os.environ, **_REQUIRED_ENVIRONMENT, **_address_mode(host)}


@contextmanager
def _encrypted(purpose: str, *hosts: str) -> Iterator[None]:
    with scratch_folder() as folder:
        os.environ.update(tls_environment(folder, hosts, purpose))
        yield


@contextmanager
def joining(address: str, purpose: str, timeout: float = 0) -> Iterator[tuple[str, str]]:
    """Waits for a head, and turns TLS on. Yields the address for Ray to dial, and our own towards it."""
    with _connect(address, timeout) as connection:
        host = connection.getsockname()[0]
        with _encrypted(purpose, host):
            yield certified_address(connection, host_of(address), os.environ), host


@contextmanager
def ray_node(host: str, **role: Any) -> Iterator[Any]:
    """Replaces `ray start`, which always starts a dashboard process and joins no cluster on loopback."""
    with scratch_folder() as folder:
        real_home = os.environ.get("HOME")
        os.environ.update(node_environment(folder, host))
        try:
            node = _launch_with_retries(folder, host, role)
        finally:
            # Credential plugins look in the user's own home.
            if real_home is None:
                del os.environ["HOME"]
            else:
                os.environ["HOME"] = real_home
        try:
            with sweeping_logs(Path(node.get_logs_dir_path())):
                yield node
        finally:
            _kill_children()


def _launch_with_retries(folder: Path, host: str, role: dict[str, Any]) -> Any:
    """Ray gives a node a fixed 30 s to start, which a busy machine or a tight CPU limit can miss."""
    if not _FORKS:
        logger.info("{}: forking is safe on Linux only", ORDINARY_WORKERS)
    tries_left = _START_TRIES
    while True:
        try:
            return _launch(folder, host, role)
        except Exception as error:
            _kill_children()
            tries_left -= 1
            if not tries_left or "timed out during startup" not in str(error):
                raise OperatorError(f"Ray did not start on {host}: {error}") from None
            logger.warning("Ray took too long to start; trying again")


def _kill_children() -> None:
    """Ray holds no state that we need, and its agents would outlive their raylet by many seconds."""
    family = psutil.Process().children(recursive=True)
    for process in family:
        with suppress(psutil.Error):
            process.kill()
    psutil.wait_procs(family, timeout=1)


def _launch(folder: Path, host: str, role: dict[str, Any]) -> Any:
    # First, so that its imports overlap with ours and with the start of the head.
    template_socket = folder / f"template-{secrets.token_hex(2)}"
    template = start_template(template_socket) if _FORKS else None

    from ray._private.parameter import RayParams

    from ray_operator.runtime.lean_node import LeanNode, NodeWithoutDashboard

    logging.getLogger("ray").setLevel(logging.ERROR)
    parameters = RayParams(
        node_ip_address=host,
        num_cpus=_CONCURRENT_PROCESS_STARTS,
        num_gpus=0,
        object_store_memory=_OBJECT_STORE_BYTES,
        # Ray opens this folder to all users, so it must lie within one that is closed.
        temp_dir=str(folder / "ray"),
        include_dashboard=False,
        include_log_monitor=False,  # type: ignore[arg-type]
        no_monitor=True,
        # Any free ports, so that several nodes fit on one machine.
        node_manager_port=0,
        min_worker_port=0,
        max_worker_port=0,
        dashboard_agent_listen_port=0,
        **role,
    )
    options = {"head": "gcs_address" not in role, "shutdown_at_exit": False}
    if template is None:
        return NodeWithoutDashboard(parameters, **options)
    # Only a private head has neither an address to join nor a port of its own.
    return LeanNode(template, template_socket, bool(role), parameters, **options)


@contextmanager
def ray_session(address: str, listen: str) -> Iterator[Callable[[], list[str]]]:
    """Joins the cluster at `address`, or starts a head: at `listen`, or else a private one on loopback.

    Yields a function that names the dead among the processes that we cannot do without: those of our own
    head, or the raylet that we joined through. Ray restarts none of them.
    """
    refuse_imported_ray()
    head = None
    raylet: psutil.Process | None = None

    def dead_processes() -> list[str]:
        if head:
            return [name for name, _ in head.dead_processes()]
        return ["raylet"] if raylet and not _is_alive(raylet) else []

    with ExitStack() as stack:
        if address:
            address, _ = stack.enter_context(joining(address, "--ray-address"))
            os.environ.update(_environment(host_of(address)))
            own = {}
        else:
            head = stack.enter_context(_head(listen))
            address, own = (
                head.gcs_address,
                {"_node_ip_address": head.node_ip_address, "_temp_dir": head.temp_dir},
            )
        import ray

        # Ray prints its warnings there, in a form that would break a JSON log.
        stack.enter_context(redirect_stdout(_RayOutput()))
        try:
            ray.init(
                address, namespace=RAY_NAMESPACE, log_to_driver=False, logging_level=logging.ERROR, **own
            )
        except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
            raise OperatorError(f"cannot join the Ray cluster at {address}: {error}") from None
        stack.callback(ray.shutdown)
        if not head:
            raylet = _raylet_of(ray.get_runtime_context().get_node_id())
        yield dead_processes


def _raylet_of(node: str) -> psutil.Process | None:
    """Ray ends a worker whose raylet has died, but leaves a driver waiting for ever."""
    named = (each for each in psutil.process_iter(["name", "cmdline"]) if each.info["name"] == "raylet")
    return next((each for each in named if f"--node_id={node}" in (each.info["cmdline"] or ())), None)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def refuse_imported_ray() -> None:
    if "ray" in sys.modules:
        raise RuntimeError("Ray reads its environment on import, so it must not be imported before this")


class _RayOutput(io.StringIO):
    def write(self, text: str) -> int:
        if text.strip():
            logger.warning("Ray: {}", _COLOURS.sub("", text).strip())
        return len(text)


def host_of(address: str) -> str:
    return address.rpartition(":")[0].strip("[]")


def _address_mode(host: str) -> dict[str, str]:
    """With this variable at 0, Ray takes 127.0.0.1 as its address, not the machine's outward one."""
    return {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0" if host in (_LOOPBACK, "localhost") else "1"}


@contextmanager
def _head(listen: str) -> Iterator[Any]:
    if listen:
        cluster_token("--ray-listen")
        host, port = host_of(listen), int(listen.rpartition(":")[2])
        with _encrypted("--ray-listen", host), ray_node(host, gcs_server_port=port) as node:
            yield node
        return
    if not os.environ.get("RAY_AUTH_TOKEN_PATH"):
        os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    with ray_node(_LOOPBACK) as node:
        yield node


def _connect(address: str, timeout: float) -> socket.socket:
    """Ray itself would retry for minutes, and fill the screen meanwhile."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            return socket.create_connection((host_of(address), int(address.rpartition(":")[2])), timeout=10)
        except OSError as error:
            if time.monotonic() >= deadline:
                raise OperatorError(f"cannot reach the Ray cluster at {address}: {error}") from None
            time.sleep(1)
