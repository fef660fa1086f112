"""The queue has a controller, but no resource in the API server."""

from ray_operator.model.kinds import Resource


class Internal(Resource):
    QUEUE = "Queue", "", "queues"
