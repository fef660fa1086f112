"""The record of driver starts, from which tests prove that no attempt ran twice."""

from pathlib import Path

import msgspec


class DriverStart(msgspec.Struct, frozen=True):
    namespace: str
    name: str
    uid: str
    submission_id: str
    run_number: int
    # Seconds since the epoch.
    time: float


def append_start(path: Path, start: DriverStart) -> None:
    with path.open("ab") as file:
        file.write(msgspec.json.encode(start) + b"\n")
