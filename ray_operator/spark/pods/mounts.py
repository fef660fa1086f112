"""Matches a role's mounts with their volumes. A dropped mount would make a job silently write elsewhere."""

import difflib
from collections.abc import Iterable, Iterator, Mapping

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.spec.kubernetes import schema_of
from ray_operator.model.spec.parse import field_path
from ray_operator.spark.pods.pod import Pod, extend
from ray_operator.spark.pods.volumes import LOCAL_DIR_PREFIX, ConfVolume, conf_volumes
from ray_operator.spark.submission import Role, Submission

_MOST_COMPARED = 100


def add_volumes(pod: Pod, run: Submission, role: Role) -> None:
    """The role's mounts, and those of spec.volumes that any container of the pod uses."""
    from_conf = {volume.name: volume for volume in conf_volumes(run, role)}
    in_template = {volume["name"]: volume for volume in pod.spec.get("volumes", ())}
    known = {*(volume["name"] for volume in run.spec.volumes), *in_template, *from_conf}
    for index, mount in enumerate(run.role(role).volume_mounts):
        name = mount["name"]
        if name not in known:
            cause = f"names no entry of {run.name('volumes')}" + _hint(name, known)
            raise InvalidApplicationError(field_path(role, "volumeMounts", index, "name"), cause)
        if name not in from_conf or from_conf[name].path != mount["mountPath"]:
            extend(pod.container, "volumeMounts", [mount])
        elif option := _lost_option(mount, from_conf[name]):
            cause = "would be lost: sparkConf mounts this volume at the same path without it"
            raise InvalidApplicationError(field_path(role, "volumeMounts", index, option), cause)

    used = {*_used_volumes(pod), *(mount["name"] for mount in run.role(role).volume_mounts)}
    added = dict(in_template)
    for index, volume in enumerate(run.spec.volumes):
        if (name := volume["name"]) not in used:
            continue
        if name in from_conf:
            # Scratch volumes become properties, which sparkConf may add to.
            is_scratch = name.startswith(LOCAL_DIR_PREFIX)
            clashes = not (is_scratch or _is_same_storage(volume, from_conf[name]))
        elif name in added:
            clashes = added[name] != volume
        else:
            added[name], clashes = volume, False
            extend(pod.spec, "volumes", [volume])
        if clashes:
            where = "sparkConf" if name in from_conf else run.name(role, "template")
            where = where if name in from_conf or name in in_template else run.name("volumes")
            cause = f"is also the name of a different volume in {where}"
            raise InvalidApplicationError(field_path("volumes", index, "name"), cause)
        if name not in from_conf:
            _check_source(volume, "volumes", index)
    for index, volume in enumerate(in_template.values()):
        _check_source(volume, role, "template", "spec", "volumes", index)


def _check_source(volume: Mapping[str, object], *origin: str | int) -> None:
    """The API server drops a misspelt source, and makes an empty directory of a volume that has none."""
    sources = schema_of("Volume")["properties"].keys() - {"name"}
    given = [key for key in volume if key != "name"]
    if given and sources.isdisjoint(given):
        cause = "is no kind of volume" + _hint(given[0], sources)
        raise InvalidApplicationError(field_path(*origin, given[0]), cause)


def _hint(word: str, known: Iterable[str]) -> str:
    near = difflib.get_close_matches(word[:_MOST_COMPARED], sorted(known)[:_MOST_COMPARED], 1)
    return f" (did you mean {near[0]}?)" if near else ""


def _lost_option(mount: Mapping[str, object], volume: ConfVolume) -> str:
    given = (key for key, value in mount.items() if value and key not in ("name", "mountPath"))
    lost = (key for key in given if mount[key] != volume.mount_options.get(key))
    return next(lost, "")


def _is_same_storage(volume: Mapping[str, object], other: ConfVolume) -> bool:
    ((kind, source),) = other.source.items()
    given = volume.get(kind)
    return isinstance(given, dict) and all(
        given.get(key) == source.get(key) for key in ("claimName", "path", "server")
    )


def _used_volumes(pod: Pod) -> Iterator[str]:
    for container in (*pod.spec.get("initContainers", ()), *pod.spec["containers"]):
        for use in (*container.get("volumeMounts", ()), *container.get("volumeDevices", ())):
            yield use["name"]
