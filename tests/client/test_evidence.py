"""A warning is shown only while the pod is still at the step that it is about."""

import pytest

from ray_operator.run.describe.evidence import standing_warnings

EVENTS = [
    {"metadata": {"resourceVersion": str(version)}, "reason": reason, "message": message}
    for version, (reason, message) in enumerate(
        [
            ("FailedScheduling", "0/3 nodes"),
            ("FailedMount", 'configmap "spark-drv-1-conf-map" not found'),
            ("FailedMount", 'secret "keys" not found'),
            ("Failed", "no such image"),
            ("Evicted", "low on memory"),
        ]
    )
]


def scheduled(waiting):
    containers = [{"state": {"waiting": {"reason": waiting}}}]
    return {"conditions": [{"type": "PodScheduled", "status": "True"}], "containerStatuses": containers}


@pytest.mark.parametrize(
    ("status", "shown"),
    [
        ({"phase": "Pending"}, ["FailedScheduling", "FailedMount", "Failed", "Evicted"]),
        (scheduled("ContainerCreating"), ["FailedMount", "Failed", "Evicted"]),
        (scheduled("ImagePullBackOff"), ["Failed", "Evicted"]),
        ({"phase": "Running"}, ["Evicted"]),
    ],
)
def test_overcome_warnings_are_left_out(status, shown):
    assert [line.split(": ")[1] for line in standing_warnings("driver", status, EVENTS)] == shown
