"""Volumes that are given as spark.kubernetes.<role>.volumes.<type>.<name>.* properties."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ray_operator.model import labels
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.spec import limits
from ray_operator.spark import metadata, versions
from ray_operator.spark.conf.properties import K8S, under
from ray_operator.spark.names import is_dns_label, is_dns_subdomain
from ray_operator.spark.pods import feature_steps
from ray_operator.spark.submission import Role, Submission

LOCAL_DIR_PREFIX = "spark-local-dir-"
_ON_DEMAND = "OnDemand"

_CLAIM = "persistentVolumeClaim"
# For each type, the options that it needs and those that it may have.
_OPTIONS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "emptyDir": ((), ("medium", "sizeLimit")),
    "hostPath": (("path",), ("type",)),
    "nfs": (("path", "server"), ("readOnly",)),
    _CLAIM: (("claimName",), ("readOnly", "storageClass", "sizeLimit")),
}


@dataclass(frozen=True, slots=True)
class ConfVolume:
    name: str
    source: Manifest
    path: str
    mount_options: Manifest
    # The claim to create, for a driver only. Spark creates the executors' claims.
    claim: Manifest | None


def set_local_dir_volumes(run: Submission, role: Role) -> None:
    """Kubeflow hands scratch volumes to Spark as properties, which sparkConf can then add to.

    A volume that properties cannot express is mounted like any other.
    """
    scratch = {volume["name"]: _scratch_source(volume) for volume in run.spec.volumes}
    for index, mount in enumerate(run.role(role).volume_mounts):
        name = mount["name"]
        if (found := scratch.get(name)) and mount.keys() <= {"name", "mountPath", "subPath", "readOnly"}:
            kind, source = found
            required, optional = _OPTIONS[kind]
            settings = {
                "mount.path": mount["mountPath"],
                "mount.subPath": mount.get("subPath"),
                "mount.readOnly": mount.get("readOnly") or None,
                **{f"options.{option}": source.get(option) or None for option in required + optional},
            }
            for key, value in settings.items():
                run.conf.set_if_given(
                    f"{K8S}{role}.volumes.{kind}.{name}.{key}", value, role, "volumeMounts", index
                )


def _scratch_source(volume: Mapping[str, Any]) -> tuple[str, Manifest] | None:
    """The type and source of a scratch volume that properties can express."""
    name, kinds = volume["name"], [key for key in volume if key != "name"]
    if not (name.startswith(LOCAL_DIR_PREFIX) and is_dns_label(name)) or len(kinds) != 1:
        return None
    source = volume[kinds[0]]
    is_flat = isinstance(source, dict) and all(isinstance(value, str | int) for value in source.values())
    return (kinds[0], source) if is_flat and kinds[0] in _OPTIONS else None


def conf_volumes(run: Submission, role: Role) -> list[ConfVolume]:
    conf = run.conf
    if not feature_steps.takes(run, role, "MountVolumes"):
        return []
    prefix = f"{K8S}{role}.volumes."
    groups: dict[tuple[str, str], dict[str, str]] = {}
    for key, value in conf.under(prefix).items():
        kind, _, rest = key.partition(".")
        name, _, setting = rest.partition(".")
        if kind not in _OPTIONS:
            raise conf.error(prefix + key, f"the volume type should be one of {', '.join(_OPTIONS)}")
        if not is_dns_label(name) or not setting:
            raise conf.error(
                prefix + key, "should go on with a volume name, which is a DNS label, and a setting"
            )
        groups.setdefault((kind, name), {})[setting] = value
    volumes, claims = [], 0
    for index, ((kind, name), settings) in enumerate(groups.items()):
        volumes.append(volume := _volume(run, role, kind, name, settings, index))
        claims += volume.claim is not None
        if claims > limits.DRIVER_CLAIMS:
            raise conf.error(
                f"{prefix}{kind}.{name}.options.storageClass",
                f"makes the run create over {limits.DRIVER_CLAIMS} claims for its driver, which is the limit",
            )
    return volumes


def _volume(
    run: Submission, role: Role, kind: str, name: str, settings: dict[str, str], index: int
) -> ConfVolume:
    conf, prefix = run.conf, f"{K8S}{role}.volumes.{kind}.{name}."
    required, optional = _OPTIONS[kind]
    for key in ("mount.path", *(f"options.{option}" for option in required)):
        if not settings.get(key):
            raise conf.error(prefix + next(iter(settings)), f"the volume needs {key} too")
    if settings.get("mount.subPath") and settings.get("mount.subPathExpr"):
        raise conf.error(f"{prefix}mount.subPathExpr", "is not allowed together with mount.subPath")

    read_only = conf.flag(f"{prefix}mount.readOnly")
    source: Manifest = {
        option: value for option in required + optional if (value := settings.get(f"options.{option}"))
    }
    if "sizeLimit" in source:
        source["sizeLimit"] = conf.quantity(f"{prefix}options.sizeLimit")
    # Spark never reads options.readOnly: it goes by the mount's.
    source.pop("readOnly", None)
    claim = None
    if kind == _CLAIM:
        if role == "driver":
            generated = f"{run.names.resource_prefix}-driver-pvc-{index}"
            source["claimName"] = source["claimName"].replace(_ON_DEMAND, generated)
            claim = _driver_claim(run, prefix, settings, source["claimName"])
        source = {"claimName": source["claimName"], "readOnly": read_only}
    options: Manifest = {
        key: settings[f"mount.{key}"] for key in ("subPath", "subPathExpr") if f"mount.{key}" in settings
    }
    return ConfVolume(
        name,
        {kind: source},
        settings["mount.path"],
        options | ({"readOnly": True} if read_only else {}),
        claim,
    )


def _driver_claim(run: Submission, prefix: str, settings: dict[str, str], name: str) -> Manifest | None:
    conf, options = run.conf, f"{prefix}options."
    if f"{options}storageClass" not in conf or f"{options}sizeLimit" not in conf:
        if _ON_DEMAND in conf.get(f"{options}claimName"):
            raise conf.error(f"{options}claimName", "an on-demand claim needs storageClass and sizeLimit")
        return None
    if not is_dns_subdomain(name):
        raise conf.error(f"{options}claimName", "should be a lower-case DNS name")
    tags, annotations = (
        metadata.screened(conf, prefix + part, under(settings, part), is_label=part == "label.")
        for part in ("label.", "annotation.")
    )
    tags[labels.SPARK_APP_ID] = run.names.application_id
    claim = metadata.run_object(Kind.VOLUME_CLAIM, name, run.identity, tags, annotations)
    mode_key = f"{K8S}legacy.useReadWriteOnceAccessMode"
    legacy = conf.flag(mode_key) if mode_key in conf else run.version < versions.SINGLE_POD_CLAIMS
    claim["spec"] = {
        "accessModes": ["ReadWriteOnce" if legacy else "ReadWriteOncePod"],
        "storageClassName": conf.get(f"{options}storageClass"),
        "resources": {"requests": {"storage": conf.quantity(f"{options}sizeLimit")}},
    }
    return claim
