"""Which labels and annotations a user may set. Cleanup trusts ours, and Spark trusts its own."""

import re
from collections.abc import Mapping

from ray_operator.model import labels
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.run import RunIdentity
from ray_operator.model.spec.parse import field_path
from ray_operator.spark.conf.properties import Conf
from ray_operator.spark.names import LABEL_LIMIT, is_dns_subdomain

SPARK_VERSION = "spark-version"
SPARK_APP_NAME = "spark-app-name"

_RESERVED = frozenset(
    {
        labels.APP_NAME,
        labels.CONNECT_NAME,
        labels.SUBMISSION_ID,
        labels.LAUNCHED,
        labels.CREATED,
        labels.SPARK_ROLE,
        labels.SPARK_APP_ID,
        labels.SPARK_EXECUTOR_ID,
        SPARK_VERSION,
        SPARK_APP_NAME,
        "spark-exec-resourceprofile-id",
        "spark-exec-inactive",
    }
)
_NAME = re.compile(r"[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?")
_NAME_RULE = "at most 63 letters, digits, dashes, dots and underscores, with a letter or digit at each end"


def is_reserved(key: str) -> bool:
    return key in _RESERVED or key.startswith(labels.OURS)


def is_label_value(value: str) -> bool:
    return not value or (len(value) <= LABEL_LIMIT and _NAME.fullmatch(value) is not None)


def fill_ids(value: str, application_id: str, executor_id: str = "") -> str:
    """Spark's placeholders in the labels and annotations of a pod."""
    return value.replace("{{APP_ID}}", application_id).replace("{{EXECUTOR_ID}}", executor_id)


def user_labels(given: Mapping[str, str], *origin: str | int) -> dict[str, str]:
    return _admitted(given, origin, is_label=True)


def user_annotations(given: Mapping[str, str], *origin: str | int) -> dict[str, str]:
    return _admitted(given, origin, is_label=False)


def screen_conf(conf: Conf, prefix: str, *, is_label: bool) -> None:
    """Drops the reserved keys under a prefix, and checks the others."""
    screened(conf, prefix, conf.under(prefix), is_label=is_label)


def screened(conf: Conf, prefix: str, given: Mapping[str, str], *, is_label: bool) -> dict[str, str]:
    """Like screen_conf, for a caller that has the keys under the prefix. Returns the kept entries."""
    for key, value in given.items():
        if is_reserved(key):
            conf.remove(prefix + key)
        elif fault := _fault(key, fill_ids(value, "spark-0", "0"), is_label):
            raise conf.error(prefix + key, fault)
    return {key: value for key, value in given.items() if not is_reserved(key)}


def check_selector(conf: Conf, prefix: str) -> None:
    for key, value in conf.under(prefix).items():
        if fault := _fault(key, value, is_label=True):
            raise conf.error(prefix + key, fault)


def check_labels(given: Mapping[str, str], *origin: str | int, is_label: bool = True) -> None:
    for key, value in given.items():
        if fault := _fault(key, value, is_label):
            raise InvalidApplicationError(field_path(*origin, key), fault)


def run_object(
    kind: Kind,
    name: str,
    identity: RunIdentity,
    extra_labels: Mapping[str, str] | None = None,
    extra_annotations: Mapping[str, str] | None = None,
) -> Manifest:
    metadata: Manifest = {
        "name": name,
        "namespace": identity.namespace,
        "labels": {**(extra_labels or {}), **identity.labels()},
    }
    if annotations := {**(extra_annotations or {}), **identity.annotations()}:
        metadata["annotations"] = annotations
    return {"apiVersion": kind.api_version, "kind": kind.in_manifest, "metadata": metadata}


def this_driver(identity: RunIdentity) -> dict[str, str]:
    """A label selector for this run's driver."""
    ours = identity.labels()
    return {key: ours[key] for key in (labels.APP_NAME, labels.SUBMISSION_ID)} | {labels.SPARK_ROLE: "driver"}


def _admitted(given: Mapping[str, str], origin: tuple[str | int, ...], is_label: bool) -> dict[str, str]:
    kept = {key: value for key, value in given.items() if not is_reserved(key)}
    check_labels(kept, *origin, is_label=is_label)
    return kept


def _fault(key: str, value: str, is_label: bool) -> str:
    """Checked here because the API server sees an executor's labels only once the driver is running."""
    prefix, slash, name = key.rpartition("/")
    if (
        not name
        or not is_label_value(name)
        or (slash and not is_dns_subdomain(prefix if is_label else prefix.lower()))
    ):
        return f"the key should be an optional DNS name and slash, then {_NAME_RULE}"
    if is_label and not is_label_value(value):
        return f"the value should be {_NAME_RULE}"
    return ""
