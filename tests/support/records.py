"""Slim records, as the watches would make them."""

from ray_operator.model.kinds import Kind
from ray_operator.model.pods.records import Record, Role


def record(name: str, version: int = 1, role: Role = Role.EXECUTOR, kind: Kind = Kind.POD) -> Record:
    return Record(kind=kind, name=name, uid=f"uid-of-{name}", version=version, role=role)
