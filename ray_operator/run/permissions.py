"""What the run layer must be allowed to do, for any kind that is built on it."""

from collections.abc import Iterable

from ray_operator.engine.controller import Permission, Source
from ray_operator.model.kinds import EXECUTOR_SETS, Kind
from ray_operator.run.settings import RunSettings


def run_permissions(settings: RunSettings, sources: Iterable[Source]) -> tuple[Permission, ...]:
    return (
        *(Permission(source.kind, ("create", "delete")) for source in sources),
        Permission(Kind.POD, ("patch",)),
        Permission(Kind.POD, ("get",), "log"),
        Permission(Kind.POD, ("patch",), "resize", optional=True),
        Permission(Kind.EVENT, ("list",), optional=True),
        Permission(Kind.NETWORK_POLICY, ("get", "create", "delete"), optional=True),
        *(Permission(kind, ("get", "list", "delete"), optional=True) for kind in EXECUTOR_SETS),
        Permission(Kind.VOLUME_CLAIM, ("get", "list", "create", "delete")),
        *(Permission(kind, ("get", "create", "delete")) for kind in settings.optional_kinds),
    )
