"""What the clients say of an application or a schedule that spec.managedBy hands to another controller."""

from ray_operator.client.errors import InvalidError


def managed_by(manager: str) -> str:
    return f"another controller, {manager}, manages it"


def refuse_if_managed(title: object, manager: str) -> None:
    """For a trigger, which only this operator would read."""
    if manager:
        raise InvalidError(f"{title}: {managed_by(manager)}, so this operator will not act on the request")
