"""The declaration of SparkConnect."""

from functools import partial

from ray_operator.engine.controller import Controller, Permission
from ray_operator.kinds.connect.api import connect_from
from ray_operator.kinds.connect.decide import decide
from ray_operator.kinds.connect.observed import ObservedServer
from ray_operator.model.kinds import Kind
from ray_operator.run.settings import RunSettings
from ray_operator.run.sources import limit_range_sources, record_source, rule_sources, run_permissions

_OWNED = (Kind.POD, Kind.SERVICE, Kind.CONFIG_MAP, Kind.NETWORK_POLICY)
_SOURCES = tuple(record_source(Kind.CONNECT, kind) for kind in _OWNED)


def controller(settings: RunSettings) -> Controller:
    return Controller(
        Kind.CONNECT,
        connect_from,
        decide,
        partial(ObservedServer, settings),
        sources=_SOURCES,
        namespace_sources=(*rule_sources(settings), *limit_range_sources(settings)),
        writes=(
            *run_permissions(settings, _SOURCES),
            *(Permission(kind, ("patch",)) for kind in (Kind.SERVICE, Kind.NETWORK_POLICY)),
            Permission(Kind.POD, ("get", "create"), "portforward", optional=True),
        ),
    )
