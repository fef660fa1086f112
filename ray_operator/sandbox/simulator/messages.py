"""What the simulator's process is told when it starts, and what it reports."""

import msgspec


class Options(msgspec.Struct, frozen=True):
    kubeconfig: str
    # Of the endpoint that serves logs.
    certificate: str
    key: str
    # Appears once the simulator is ready, and gets a line for each DriverStart.
    starts_file: str
    # Or else a deleted pod is removed without a last status.
    termination_status: bool


class DriverStart(msgspec.Struct, frozen=True):
    """From these, tests prove that no attempt ran twice."""

    namespace: str
    name: str
    uid: str
    submission_id: str
    run_number: int
    # Seconds since the epoch.
    time: float
