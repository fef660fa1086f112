"""$(NAME) in a property's value, where NAME is a variable that the driver takes from a Secret.

Spark's own ${env:NAME} is resolved only for keys that Spark declares, which leaves out those of catalogs and
connectors. So the property also goes on the driver's command line, where the kubelet resolves the reference.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable

from ray_operator.model.kinds import Manifest
from ray_operator.spark.conf.properties import K8S, Conf

QUIET_SHELL_FILE = "no-trace.sh"
# Spark's entrypoint runs under `set -x` in many images, which would print the command line to the log.
QUIET_SHELL = "exec {BASH_XTRACEFD}>/dev/null\n"

_DOLLAR = re.compile(r"\$\$|\$\(([-._A-Za-z0-9]+)\)|\$")
# The driver copies these into its executors' pod specs, where their own kubelet resolves references.
_FOR_PODS = (
    K8S,
    "spark.executorEnv.",
    "spark.executor.extraJavaOptions",
    "spark.executor.defaultJavaOptions",
)
_REDACTION = "spark.redaction.regex"
_SPARKS_REDACTION = "(?i)secret|password|token|access[.]?key"


def secret_properties(conf: Conf, container: Manifest) -> dict[str, str]:
    """The properties that refer to a Secret, in the kubelet's syntax."""
    sources = {each["name"]: each.get("valueFrom") for each in container.get("env", ())}
    prefixes = _shortest(
        str(each.get("prefix", "")) for each in container.get("envFrom", ()) if "secretRef" in each
    )

    def is_secret(name: str | None) -> bool:
        if name in sources:
            return isinstance(sources[name], dict) and "secretKeyRef" in sources[name]
        position = 0 if name is None else bisect_right(prefixes, name)
        return name is not None and position > 0 and name.startswith(prefixes[position - 1])

    def for_kubelet(match: re.Match[str]) -> str:
        return match[0] if is_secret(match[1]) else match[0].replace("$", "$$")

    return {
        key: _DOLLAR.sub(for_kubelet, value)
        for key, value in sorted(conf.values.items())
        if "$(" in value
        and not key.startswith(_FOR_PODS)
        and not {"=", "$"} & set(key)
        and any(is_secret(match[1]) for match in _DOLLAR.finditer(value))
    }


def _shortest(prefixes: Iterable[str]) -> list[str]:
    """Sorted prefixes, none of which starts with another, so that one bisection finds a name's prefix."""
    kept: list[str] = []
    for prefix in sorted(prefixes):
        if not kept or not prefix.startswith(kept[-1]):
            kept.append(prefix)
    return kept


def redact(conf: Conf, keys: list[str]) -> None:
    """Hides the keys in Spark's UI and event log, and with them the command line, which names them."""
    present = set(conf.get(_REDACTION).split("|"))
    patterns = [pattern for key in keys if (pattern := re.escape(key)) not in present]
    conf.replace(_REDACTION, "|".join([conf.get(_REDACTION, _SPARKS_REDACTION), *patterns]))
