"""The port, options and names of a Spark Connect server, which the builder needs too."""

# Of the service. The Kubeflow SDK knows no other.
PORT = 15002
IDLE_TIMEOUT, TOKEN, CONNECT_FROM = "idle-timeout", "connect-token", "connect-from"
_TOKEN_KEY = "token"


def server_name(name: str) -> str:
    """Of the pod, and by default of the service."""
    return f"{name}-server"


def token_secret(reference: str) -> tuple[str, str]:
    """A Secret's name and key, from `name` or `name/key`."""
    name, slash, key = reference.partition("/")
    return name, key if slash else _TOKEN_KEY
