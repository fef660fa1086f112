"""A Kubernetes operator for Apache Spark, on Ray. What is exported here is the public Python API."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ray_operator.client.actors import ActorListing
    from ray_operator.client.application import SparkApplication
    from ray_operator.client.async_client import AsyncClient
    from ray_operator.client.errors import (
        AlreadyExistsError,
        ApplicationFailedError,
        ClientError,
        ForbiddenError,
        InvalidError,
        NoOperatorError,
        NotFoundError,
        TimedOutError,
        UnavailableError,
    )
    from ray_operator.client.queues import Queue
    from ray_operator.client.resource import Change, SparkResource
    from ray_operator.client.resources import AsyncResources
    from ray_operator.client.server_connection import ServerConnection
    from ray_operator.client.sync_client import Client, Resources
    from ray_operator.kinds.application.description import Explanation
    from ray_operator.model.description import Description, Problem, Summary
    from ray_operator.model.spec import SparkApplicationSpec
    from ray_operator.model.spec.application import (
        BatchSchedulerOptions,
        Dependencies,
        DriverIngress,
        DynamicAllocation,
        Exposure,
        Monitoring,
        Prometheus,
        RestartPolicy,
    )
    from ray_operator.model.spec.roles import (
        DriverSpec,
        ExecutorSpec,
        Gpu,
        MountedConfigMap,
        MountedSecret,
        Port,
        SecretKey,
    )
    from ray_operator.model.status.fields import Reconciliation, State
    from ray_operator.model.status.snapshot import Snapshot
    from ray_operator.runtime.direct import DirectClient

__all__ = [
    "ActorListing",
    "AlreadyExistsError",
    "ApplicationFailedError",
    "AsyncClient",
    "AsyncResources",
    "BatchSchedulerOptions",
    "Change",
    "Client",
    "ClientError",
    "Dependencies",
    "Description",
    "DirectClient",
    "DriverIngress",
    "DriverSpec",
    "DynamicAllocation",
    "ExecutorSpec",
    "Explanation",
    "Exposure",
    "ForbiddenError",
    "Gpu",
    "InvalidError",
    "Monitoring",
    "MountedConfigMap",
    "MountedSecret",
    "NoOperatorError",
    "NotFoundError",
    "Port",
    "Problem",
    "Prometheus",
    "Queue",
    "Reconciliation",
    "Resources",
    "RestartPolicy",
    "SecretKey",
    "ServerConnection",
    "Snapshot",
    "SparkApplication",
    "SparkApplicationSpec",
    "SparkResource",
    "State",
    "Summary",
    "TimedOutError",
    "UnavailableError",
]

_MODULES = {
    "ActorListing": "client.actors",
    "AsyncClient": "client.async_client",
    "AsyncResources": "client.resources",
    "DirectClient": "runtime.direct",
    "Explanation": "controllers.application.description",
    "Queue": "client.queues",
    "Reconciliation": "model.status",
    "ServerConnection": "client.connecting",
    "Snapshot": "model.snapshot",
    "SparkApplication": "client.application",
    "SparkApplicationSpec": "model.spec",
    "State": "model.status",
    **dict.fromkeys(("Client", "Resources"), "client.sync_client"),
    **dict.fromkeys(("Change", "SparkResource"), "client.resource"),
    **dict.fromkeys(("Description", "Problem", "Summary"), "model.description"),
    **dict.fromkeys(("BatchSchedulerOptions", "Dependencies", "DriverIngress"), "model.spec.application"),
    **dict.fromkeys(("DynamicAllocation", "Exposure", "Monitoring"), "model.spec.application"),
    **dict.fromkeys(("Prometheus", "RestartPolicy"), "model.spec.application"),
    **dict.fromkeys(("DriverSpec", "ExecutorSpec", "Gpu"), "model.spec.roles"),
    **dict.fromkeys(("MountedConfigMap", "MountedSecret", "Port", "SecretKey"), "model.spec.roles"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imports on first use: every command and every Ray actor imports this package."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_MODULES.get(name, 'client.errors')}"), name)

    def __dir__() -> list[str]:
        return __all__
