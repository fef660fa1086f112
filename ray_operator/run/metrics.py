"""The metrics to which every kind that keeps a run contributes."""

from ray_operator.engine.metrics import NAMESPACE, measure

QUEUE_STALLED = measure(
    "queue_stalled_seconds", "maximum", "How long the first in a queue has been first.", NAMESPACE
)
