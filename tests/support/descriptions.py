"""Runs a kind's description with no API server."""

import msgspec

from ray_operator.model.kinds import Kind


def described(view, wire, now=0.0, pod=None):
    """`pod` is a WireObject. Whatever else the description asks for is forbidden."""
    reading, answer = view.description(wire, now), None
    try:
        while True:
            request = reading.send(answer)
            answer = msgspec.json.encode(pod) if pod and getattr(request, "kind", None) is Kind.POD else None
    except StopIteration as done:
        return done.value
