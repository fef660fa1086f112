"""A role's `env` where it goes through a pod template, and so comes before the variables that Spark adds.

The kubelet replaces $(NAME) only with an earlier variable. So those that `env` refers to are defined twice:
once before it, and once more by Spark, with the same value.
"""

import re
from collections.abc import Iterable, Mapping

from ray_operator.model import labels
from ray_operator.model.kinds import Manifest
from ray_operator.model.spec.parse import field_path
from ray_operator.spark.conf.from_spec import ENV_PREFIXES
from ray_operator.spark.pods import from_conf
from ray_operator.spark.submission import Role, Submission

# A property is applied after Spark sets these variables, and so can carry the value from `env`.
REPLACEABLE = {"driver": ("SPARK_USER",), "executor": ("SPARK_USER", "SPARK_CONF_DIR")}

_REFERENCE = re.compile(r"\$\$|\$\(([^()$]+)\)")
_POD_FIELDS = {
    "driver": {
        "SPARK_APPLICATION_ID": f"metadata.labels['{labels.SPARK_APP_ID}']",
        "SPARK_DRIVER_BIND_ADDRESS": "status.podIP",
    },
    "executor": {
        "SPARK_APPLICATION_ID": f"metadata.labels['{labels.SPARK_APP_ID}']",
        "SPARK_EXECUTOR_ID": f"metadata.labels['{labels.SPARK_EXECUTOR_ID}']",
        "SPARK_RESOURCE_PROFILE_ID": "metadata.labels['spark-exec-resourceprofile-id']",
        "SPARK_EXECUTOR_POD_IP": "status.podIP",
        "SPARK_EXECUTOR_POD_NAME": "metadata.name",
    },
}
_KNOWN_ONLY_TO_SPARK = re.compile(r"SPARK_(USER|CONF_DIR|LOCAL_DIRS|DRIVER_URL|JAVA_OPT_[0-9]+)")


def define_early(run: Submission, role: Role) -> None:
    """Fills run.early_variables, and warns of `env` entries that Spark overrides or leaves unresolved."""
    own = _of_spark(run, role)
    given = [{"name": name, "value": value} for name, value in run.conf.under(ENV_PREFIXES[role]).items()]
    available = own | {each["name"]: each for each in (*given, *from_conf.secret_variables(run.conf, role))}
    defined: set[str] = set()
    wanted: set[str] = set()
    for index, variable in enumerate(run.role(role).env):
        name, field = variable["name"], field_path(role, "env", index)
        for reference in _references([variable]):
            if reference in available and reference not in defined:
                wanted.add(reference)
            elif reference not in defined and _KNOWN_ONLY_TO_SPARK.fullmatch(reference):
                run.warn(field, f"$({reference}) stays as text in {name}: Spark sets that variable later")
        is_replaced = name in REPLACEABLE[role] and "value" in variable
        if is_set_by_spark(role, name) and not is_replaced:
            run.warn(field, f"has no effect: Spark sets {name} later")
        defined.add(name)
    wanted.update(_references([available[name] for name in wanted]))
    run.early_variables[role] = [variable for name, variable in available.items() if name in wanted]


def is_set_by_spark(role: Role, name: str) -> bool:
    sizes = ("SPARK_EXECUTOR_CORES", "SPARK_EXECUTOR_MEMORY") if role == "executor" else ()
    return name in _POD_FIELDS[role] or name in sizes or _KNOWN_ONLY_TO_SPARK.fullmatch(name) is not None


def _of_spark(run: Submission, role: Role) -> dict[str, Manifest]:
    sources: dict[str, Manifest] = {
        name: {"valueFrom": {"fieldRef": {"fieldPath": path}}} for name, path in _POD_FIELDS[role].items()
    }
    if role == "executor":
        sources["SPARK_EXECUTOR_CORES"] = {"value": run.conf.get("spark.executor.cores").strip()}
        sources["SPARK_EXECUTOR_MEMORY"] = {"value": f"{from_conf.heap_mebibytes(run.conf, role)}m"}
    return {name: {"name": name, **source} for name, source in sources.items()}


def _references(variables: Iterable[Mapping[str, object]]) -> list[str]:
    return [name for each in variables for name in _REFERENCE.findall(str(each.get("value", ""))) if name]
