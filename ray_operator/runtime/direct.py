"""Reaches an application's actor from code that runs on the operator's Ray cluster."""

import re
import time
import uuid
from contextlib import suppress
from typing import Any

import ray
from ray.exceptions import RayError

from ray_operator.client.errors import ClientError, NoOperatorError, NotFoundError
from ray_operator.client.names import checked_name, checked_namespace
from ray_operator.kube.feeds import Share
from ray_operator.model.errors import ApiError
from ray_operator.model.status.fields import Reconciliation
from ray_operator.model.status.snapshot import Snapshot
from ray_operator.runtime.local_ray import RAY_NAMESPACE

_LOOK_AGAIN_AFTER = 0.5
_SHARD_NAME = re.compile(r"shard-(\d+)-of-([1-9]\d*)-[0-9a-f]+")


def shard_name(share: Share) -> str:
    """Unique, since replicas may share a Ray cluster, and a killed actor keeps its name for a moment."""
    return f"shard-{share.index}-of-{share.count}-{uuid.uuid4().hex}"


class DirectClient:
    """Needs no kubeconfig, and Kubernetes RBAC does not govern it: Ray's token does. Timeouts are seconds."""

    def __init__(self, namespace: str = "default") -> None:
        self._namespace = checked_namespace(namespace)

    def reconcile(self, name: str, *, timeout: float = 30) -> Reconciliation:
        """Returns once a pass that began after this call has ended. The trigger itself writes nothing."""
        return self._ask(name, True, timeout).last_pass

    def snapshot(self, name: str, *, timeout: float = 30) -> Snapshot:
        """The actor's view of the application, from its memory."""
        return self._ask(name, False, timeout)

    def _ask(self, name: str, afresh: bool, timeout: float) -> Snapshot:
        """Asks every replica's shard for the application. Only the one that leads gives an answer."""
        checked_name(name)
        if not ray.is_initialized():
            # Ray would quietly start a new cluster, with no operator on it.
            raise ClientError("join the operator's Ray cluster first, with ray.init(address=...)")
        deadline = time.monotonic() + timeout
        asked: dict[Any, str] = {}
        while (remaining := deadline - time.monotonic()) > 0:
            for shard in self._shards_holding(name) - set(asked.values()):
                # It may have died since it was listed.
                with suppress(ValueError):
                    handle = ray.get_actor(shard, RAY_NAMESPACE)
                    asked[handle.ask.remote(self._namespace, name, afresh, remaining)] = shard
            look_again_at = min(time.monotonic() + _LOOK_AGAIN_AFTER, deadline)
            if (snapshot := self._first_answer(asked, name, look_again_at)) is not None:
                return snapshot
        raise NoOperatorError(
            f"no operator on this Ray cluster answered for {self._namespace}/{name} in {timeout:g} s"
        )

    def _first_answer(self, asked: dict[Any, str], name: str, until: float) -> Snapshot | None:
        while (remaining := until - time.monotonic()) > 0:
            if not asked:
                time.sleep(remaining)
                break
            for call in ray.wait(list(asked), timeout=remaining)[0]:
                del asked[call]
                with suppress(RayError):
                    answer = ray.get(call)
                    if isinstance(answer, ApiError):
                        raise NotFoundError(f"application {self._namespace}/{name} not found")
                    if isinstance(answer, Snapshot):
                        return answer
        return None

    def _shards_holding(self, name: str) -> set[str]:
        actors: Any = ray.util.list_named_actors(all_namespaces=True)
        ours = (_SHARD_NAME.fullmatch(each["name"]) for each in actors if each["namespace"] == RAY_NAMESPACE)
        shares = {found[0]: Share(int(found[1]), int(found[2])) for found in ours if found}
        return {shard for shard, share in shares.items() if share.holds(self._namespace, name)}
