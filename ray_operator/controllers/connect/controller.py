"""The declaration of SparkConnect."""

from functools import partial

from ray_operator.controllers.connect.decide import decide
from ray_operator.controllers.connect.observed import ObservedServer
from ray_operator.core.controller import Controller, Permission
from ray_operator.core.policy import Policy
from ray_operator.core.sources import limit_range_sources, record_source, rule_sources
from ray_operator.model.connect import connect_from
from ray_operator.model.kinds import Kind
from ray_operator.run.permissions import run_permissions

_OWNED = (Kind.POD, Kind.SERVICE, Kind.CONFIG_MAP, Kind.NETWORK_POLICY)
_SOURCES = tuple(record_source(Kind.CONNECT, kind) for kind in _OWNED)


def controller(policy: Policy) -> Controller:
    return Controller(
        Kind.CONNECT,
        connect_from,
        decide,
        partial(ObservedServer, policy),
        sources=_SOURCES,
        namespace_sources=(*rule_sources(policy), *limit_range_sources(policy)),
        writes=(
            *run_permissions(policy, _SOURCES),
            *(Permission(kind, ("patch",)) for kind in (Kind.SERVICE, Kind.NETWORK_POLICY)),
            Permission(Kind.POD, ("get", "create"), "portforward", optional=True),
        ),
    )
