"""Shards' names in Ray, which tell a caller which of them may hold an application."""

import re
import uuid

from ray_operator.kube.feeds import Share

_NAME = re.compile(r"shard-(\d+)-of-([1-9]\d*)-[0-9a-f]+")


def shard_name(share: Share) -> str:
    """Unique, since replicas may share a Ray cluster, and a killed actor keeps its name for a moment."""
    return f"shard-{share.index}-of-{share.count}-{uuid.uuid4().hex}"


def share_of(name: str) -> Share | None:
    match = _NAME.fullmatch(name)
    return Share(int(match[1]), int(match[2])) if match else None
