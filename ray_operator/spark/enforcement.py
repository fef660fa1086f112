"""Applies overrides last, and refuses a run in which one still does not hold."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ray_operator.model import labels
from ray_operator.model.connect import TOKEN
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Manifest
from ray_operator.model.spec.parse import field_path
from ray_operator.spark import conf_pod, steps
from ray_operator.spark.conf import K8S
from ray_operator.spark.conf_volumes import conf_volumes
from ray_operator.spark.connect import TOKEN_PROPERTY
from ray_operator.spark.connect_access import TOKEN_VARIABLE
from ray_operator.spark.demands import Demand, Path, comes_from
from ray_operator.spark.executor import sample_executor
from ray_operator.spark.executor_counts import COUNT_KEYS, demand_switches, fit_counts
from ray_operator.spark.gangs import VOLCANO_MARK
from ray_operator.spark.invocation import MIXED_ARGUMENTS
from ray_operator.spark.overrides import CARRIERS, FROM_PROPERTIES, RecordingConf, collect_demands
from ray_operator.spark.pod import template_container
from ray_operator.spark.spec_conf import ENV_PREFIXES, is_dynamic
from ray_operator.spark.submission import ROLES, Role, Submission

# The feature step that acts on the properties with each prefix.
_STEPS: dict[Role, dict[str, str]] = {
    role: {
        f"{K8S}{role}.secrets.": "MountSecrets",
        f"{K8S}{role}.secretKeyRef.": "EnvSecrets",
        f"{K8S}{role}.volumes.": "MountVolumes",
        f"{K8S}authenticate.{role}.": f"{role.title()}KubernetesCredentials",
        f"{K8S}hadoop.": f"HadoopConf{role.title()}",
        f"{K8S}kerberos.": f"KerberosConf{role.title()}",
        f"{K8S}local.dirs.": "LocalDirs",
        "spark.local.dir": "LocalDirs",
    }
    for role in ROLES
}
_TOKEN = ("driver", "envSecretKeyRefs", TOKEN_VARIABLE, "name")
_MEMORY_LIMIT = ("executor", "memoryLimit")
_JAVA_PROPERTY = re.compile(r"-D(spark\.[^\s='\"]+)")
_SIZES_EXECUTORS = re.compile(
    r"spark\.((yarn\.|kubernetes\.)?executor|memory|unsafe|(streaming\.)?dynamicAllocation)\."
)


@dataclass(frozen=True, slots=True)
class Rules:
    """What policies and the queue ask of the builder. The overrides' values are in the spec."""

    # Their paths. Of two that set the same thing, the later wins.
    overrides: tuple[Path, ...] = ()
    # For each value that a policy gave, which one and how.
    origins: Mapping[Path, str] = field(default_factory=dict)
    # The policy that has limits, or one of them.
    limited_by: str = ""
    # The most executors that a limit or a cap of the queue allows.
    most_executors: int | None = None


NO_RULES = Rules()


def impose(run: Submission, rules: Rules) -> frozenset[Path]:
    """Comes when the spec has become properties. Returns the overrides that have no effect."""
    conf, demands = run.conf, run.demands
    has_token = run.is_server and TOKEN_VARIABLE in run.spec.driver.env_secret_key_refs
    paths = (*([_TOKEN] if has_token else []), *rules.overrides)
    if not paths:
        return frozenset()
    assert isinstance(conf, RecordingConf)
    demanding = collect_demands(run, paths, conf.set_by)
    demand_switches(run)
    demands.impose_on_properties(conf)
    moot = fit_counts(run)
    if not is_dynamic(conf):
        conf.set_default("spark.executor.instances", 1)
    for role in ROLES:
        _keep_steps(run, role)
    # An overhead that is given in full is not computed.
    for role in ROLES:
        if any(f"spark.{old}{role}.memoryOverhead" in conf for old in ("", "yarn.")):
            moot += (f"spark.{role}.memoryOverheadFactor", f"spark.{role}.minMemoryOverhead")
    unread = set(moot)
    standing = [each for key, each in demands.properties.items() if key not in unread]
    standing += (
        each for role in ROLES for _, each in demands.of_pod(role) if each.value is not FROM_PROPERTIES
    )
    sizes = (each for _, each in demands.of_pod("driver") if each.path[-1] == "memoryLimit")
    return frozenset(demanding - {each.path for each in (*standing, *sizes)})


def impose_again(run: Submission) -> None:
    """Comes when all that follows from the user's fields has been set."""
    run.demands.impose_on_properties(run.conf)


def size_server(run: Submission) -> None:
    """Its template may size the pod, but not against an override."""
    if wanted := [each for each in run.demands.of_pod("driver") if each[1].value is FROM_PROPERTIES]:
        requests, limits = conf_pod.resources(run.conf, "driver")
        limits["memory"] = conf_pod.memory_limit(run, "driver") or limits["memory"]
        for place, (_, path) in wanted:
            amounts = requests if place[-2] == "requests" else limits
            run.demands.add("driver", place, Demand(amounts[place[-1]], path))


def _keep_steps(run: Submission, role: Role) -> None:
    """Whatever sparkVersion says, as the image may hold a newer Spark."""
    keys = [key for key, each in run.demands.properties.items() if each.value is not None]
    needed = {
        f"{steps.PACKAGE}{step}FeatureStep"
        for prefix, step in _STEPS[role].items()
        if any(key.startswith(prefix) for key in keys)
    }
    excluded = run.conf.items(key := steps.excluded_key(role))
    # Spark replaces ${...} with a value that is not known here.
    kept = [each for each in excluded if each not in needed and "$" not in each]
    if needed and kept != excluded:
        if key in run.demands.properties:
            needs = f"another override or {labels.OURS}{TOKEN} needs"
            raise run.conf.error(key, f"cannot be enforced: it names a step that {needs}")
        run.conf.replace(key, ",".join(kept))
        run.warn(
            field_path(*run.conf.origin(key)), "cannot leave out a step that an override or a token needs"
        )


def check_overrides(run: Submission, driver: Manifest) -> None:
    """On the properties and pods as they were built."""
    conf, demands = run.conf, run.demands
    if not demands:
        return
    for key, (value, path) in demands.properties.items():
        if not (comes_from(conf, key, path) or conf.values.get(key) == value or _makes_way(run, key)):
            rival = field_path(*conf.origin(key)) if key in conf and conf.was_given(key) else "the operator"
            raise _cannot(path, f"{rival} decides it")
    for role, pod in zip(ROLES, (driver, sample_executor(run)), strict=True):
        for place, (_, path) in demands.unmet_in(pod, role):
            if not _makes_way(run, CARRIERS[role].get(place, "")):
                what = ".".join(place[2:] if place[0] == "containers" else place)
                raise _cannot(path, f"the {role}'s pod would have another {what[:200]}, or none")
        _check_what_spark_adds(run, role)


def check_own_group(run: Submission) -> None:
    """The options of a gang go on the pod group that the operator makes."""
    key = f"{K8S}driver.{VOLCANO_MARK}"
    for path in sorted(run.demands.paths) if key in run.conf else ():
        if path[0] == "batchSchedulerOptions":
            raise _cannot(path, f"{field_path(*run.conf.origin(key))} names another pod group")


def _makes_way(run: Submission, key: str) -> bool:
    """For executor.memoryLimit, the CPU request may lose 1m. The overhead may grow only if that is forced."""
    if not comes_from(run.conf, key, _MEMORY_LIMIT):
        return False
    return key.endswith(".request.cores") or _MEMORY_LIMIT in run.demands.paths


def _check_what_spark_adds(run: Submission, role: Role) -> None:
    """Spark adds these after a template, where nothing can replace them."""
    added = {
        each for e in conf_volumes(run, role) for each in (("volumes", e.name), ("volumeMounts", e.path))
    }
    replaces_hooks = role == "executor" and run.conf.flag("spark.decommission.enabled")
    for place, (_, path) in run.demands.of_pod(role):
        if place[-2:] in added and (role == "executor" or run.by_spark_submit):
            raise _cannot(path, f"a property under {K8S}{role}.volumes also gives {place[-1][:200]}")
        if replaces_hooks and place[2:3] == ("lifecycle",) and path != (role, *place[2:]):
            raise _cannot(path, "Spark replaces the hooks, with spark.decommission.enabled")


def check_ways_round(run: Submission, rules: Rules) -> None:
    """Refuses what changes properties or pods where the builder cannot see the result."""
    if not (run.demands or rules.limited_by):
        return
    under = f"under {rules.limited_by or 'an override or a token'}"
    conf, spec = run.conf, run.spec
    guarded = {*run.demands.properties, steps.excluded_key("executor"), TOKEN_PROPERTY}
    guarded |= COUNT_KEYS if guarded & COUNT_KEYS else set()
    for origin, key in _java_properties(run):
        matters = key in guarded or (rules.limited_by and _SIZES_EXECUTORS.match(key))
        # The driver reads such an option where its properties lack the key.
        if matters and key not in conf and origin not in rules.origins:
            raise InvalidApplicationError(
                field_path(*origin), f"may not set -D{key[:200]} {under}; use sparkConf"
            )
    if spec.main_class.startswith(MIXED_ARGUMENTS) and ("arguments",) not in rules.origins:
        for index, argument in enumerate(spec.arguments):
            if argument.startswith("-") and not argument.startswith("--hive"):
                cause = f"may not be an option of spark-submit {under}; use sparkConf"
                raise InvalidApplicationError(field_path("arguments", index), cause)
    for key in (f"{K8S}{role}.pod.featureSteps" for role in ROLES):
        custom = any(not each.startswith(steps.PACKAGE) for each in conf.items(key))
        if custom and conf.origin(key) not in rules.origins:
            raise conf.error(key, f"may not name a custom step {under}, unless a policy gives it")


def _java_properties(run: Submission) -> Iterator[tuple[Path, str]]:
    conf = run.conf
    keys = ["spark.driver.extraJavaOptions", "spark.driver.defaultJavaOptions"]
    keys += (ENV_PREFIXES["driver"] + name for name in conf.under(ENV_PREFIXES["driver"]))
    texts = [(tuple(map(str, conf.origin(key))), conf.get(key)) for key in keys]
    texts += ((("driver", "env"), each.get("value", "")) for each in run.spec.driver.env)
    in_template = template_container(run, "driver").get("env", ())
    texts += ((("driver", "template", "spec", "containers"), each.get("value", "")) for each in in_template)
    return ((origin, key) for origin, text in texts for key in _JAVA_PROPERTY.findall(text))


def repeat_for_spark_submit(run: Submission, properties: dict[str, str]) -> dict[str, str]:
    """It gets the driver's node selector and variables as properties, from the fields."""
    prefixes = (f"{K8S}driver.node.selector.", ENV_PREFIXES["driver"])
    forced = {key: each.value for key, each in run.demands.properties.items() if key.startswith(prefixes)}
    return {key: value for key, value in (properties | forced).items() if value is not None}


def _cannot(path: Path, cause: str) -> InvalidApplicationError:
    return InvalidApplicationError(field_path(*path), f"cannot be enforced: {cause}")
