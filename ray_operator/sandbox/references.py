"""The config maps and secrets without which a pod cannot start."""

from collections.abc import Iterator
from typing import NamedTuple

from ray_operator.model.kinds import Kind, Manifest

# Published by the controller manager, which a sandbox may lack.
_ALWAYS_THERE = "kube-root-ca.crt"


class Reference(NamedTuple):
    kind: Kind
    name: str
    mounted: bool


def references(pod_spec: Manifest) -> Iterator[Reference]:
    for volume in pod_spec.get("volumes") or ():
        for source in (volume, *((volume.get("projected") or {}).get("sources") or ())):
            yield from _required(source, "configMap", "secret", mounted=True)
    for container in (*(pod_spec.get("initContainers") or ()), *(pod_spec.get("containers") or ())):
        for source in container.get("envFrom") or ():
            yield from _required(source, "configMapRef", "secretRef", mounted=False)
        for variable in container.get("env") or ():
            if source := variable.get("valueFrom"):
                yield from _required(source, "configMapKeyRef", "secretKeyRef", mounted=False)


def _required(source: Manifest, config_map: str, secret: str, *, mounted: bool) -> Iterator[Reference]:
    for kind, field in ((Kind.CONFIG_MAP, config_map), (Kind.SECRET, secret)):
        if (target := source.get(field)) and not target.get("optional"):
            name = target.get("name") or target.get("secretName")
            if name and name != _ALWAYS_THERE:
                yield Reference(kind, name, mounted)
