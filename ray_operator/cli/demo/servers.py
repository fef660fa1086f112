"""The demo's Spark Connect servers. One has shown all that it can once it is ready."""

import msgspec

from ray_operator.kinds.connect.api import Connect, connect_from
from ray_operator.kinds.connect.description import why_in_state
from ray_operator.model.kinds import Kind
from ray_operator.model.server import NEW, NOT_READY
from ray_operator.model.wire import decode_object
from ray_operator.sandbox.client import KubeClient


def servers_in(client: KubeClient) -> list[Connect]:
    return [connect_from(decode_object(msgspec.json.encode(each))) for each in client.list(Kind.CONNECT)]


def is_settled(server: Connect) -> bool:
    return server.state not in (NEW, NOT_READY)


def described(server: Connect) -> str:
    return f"The Spark Connect server {server.key} is {server.state}: {why_in_state(server)}"
