"""The settings that decisions depend on, and the annotations that override them for one resource."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from ray_operator.engine.placement import DEDICATED, PACKED
from ray_operator.model import connect, labels, triggers
from ray_operator.model import setting_forms as forms
from ray_operator.model.durations import NEVER
from ray_operator.model.keys import Key
from ray_operator.model.pods.web_ui import Route
from ray_operator.model.policy import DEFAULT_POLICY, SparkPolicy, policy_of
from ray_operator.model.reasons import STABLE_AFTER
from ray_operator.model.setting_forms import Form, Option, declared, option_only, setting
from ray_operator.model.spec.policy import SparkPolicySpec
from ray_operator.model.status import learnt_memory
from ray_operator.spark.manifests import BUILT_IN, SPARK_SUBMIT, BuildOptions
from ray_operator.spark.services.selectors import namespace_selector

# Each of these times ends in a delete, so a typo must mean waiting, not losing.
_TIME = Option(forms.DURATION, NEVER, "treated as never")
# Executors tell of their progress every 10 s.
_STALL_TIME = replace(_TIME, form=forms.DURATION.within(20))
# A job that may not run twice must not be repeated over a typo.
_RETRIES = Option(forms.COUNT, 0, "it has no effect")
_RIGHT_SIZE = forms.switch_or("advise")
_LINES = forms.COUNT.within(0, 200)


def _default_policy(spec: dict[str, Any]) -> SparkPolicy | None:
    if not spec:
        return None
    policy = policy_of(Key("", DEFAULT_POLICY, DEFAULT_POLICY), spec, check_options)
    if policy.problem:
        raise ValueError(policy.problem.removeprefix("spec."))
    return policy


_POLICY_FIELDS = list(SparkPolicySpec.model_fields)
_POLICY = forms.json_form(
    f"an object with no fields but {', '.join(_POLICY_FIELDS)}",
    {"type": "object", "propertyNames": {"enum": _POLICY_FIELDS}},
    dict,
    _default_policy,
)


@dataclass(frozen=True, slots=True)
class RunSettings(BuildOptions):
    """Durations are seconds, and sizes are bytes."""

    finalizer: bool = setting(
        forms.SWITCH,
        "off",
        "Hold a deleted application until its objects are gone. Deletes then need the operator.",
    )
    keep_succeeded_driver: float = setting(
        forms.DURATION, "10m", "How long the driver pod of a COMPLETED run stays.", _TIME
    )
    keep_failed_driver: float = setting(
        forms.DURATION, "24h", "How long the driver pod of a FAILED run stays.", _TIME
    )
    default_time_to_live: float = setting(
        forms.TIMEOUT, "never", "How long a finished application without `timeToLiveSeconds` stays."
    )
    max_retry_backoff: float = setting(forms.TIMEOUT, "5m", "The cap on the growing pause before a retry.")
    recheck_interval: float = setting(
        forms.TIMEOUT,
        "10m",
        "How often an unfinished application and its driver are reread, in case an event was lost.",
    )

    queueing: bool = setting(
        forms.SWITCH, "on", "Start a run only when it fits in its namespace's quotas and caps."
    )
    queue_patience: float = setting(
        forms.TIMEOUT,
        "2m",
        "How long free room may stand idle for the run that is next, and a quota may refuse an admitted run.",
    )
    default_policy: SparkPolicy | None = setting(
        _POLICY, "{}", "The spec of a SparkPolicy for every namespace, as JSON."
    )

    driver_start_timeout: float = setting(
        forms.TIMEOUT, "15m", "How long a driver may take to start once it has a node.", _TIME
    )
    submission_timeout: float = setting(
        forms.TIMEOUT,
        "15m",
        "How long a run's objects may be impossible to create, for another reason than quota.",
        _TIME,
    )
    capacity_timeout: float = setting(
        forms.TIMEOUT, "never", "How long a driver may wait for a node, or for quota.", _TIME
    )
    executor_timeout: float = setting(
        forms.TIMEOUT, "never", "How long a driver may run with no executor running.", _TIME
    )
    run_timeout: float = setting(forms.TIMEOUT, "never", "How long an attempt's driver may run.", _TIME)
    force_delete_after: float = setting(
        forms.DURATION,
        "never",
        "How long past its grace period a pod on a silent node is deleted by force. It may still run.",
        _TIME,
    )
    oom_retries: int = setting(
        forms.COUNT, "0", "Further attempts, each with more memory, after running out of it.", _RETRIES
    )
    oom_max_memory: int = setting(forms.MEMORY, "64g", "The most memory that a retry gives one pod.")
    disruption_retries: int = setting(
        forms.COUNT,
        "0",
        "Further attempts after the driver was evicted, preempted or lost with its node.",
        _RETRIES,
    )
    right_size: str = setting(
        _RIGHT_SIZE,
        "advise",
        "`advise` has `explain` name a smaller size for executors, and `on` gives it to the job's next run.",
        Option(_RIGHT_SIZE, "advise", "treated as advise"),
    )
    log_tail_lines: int = setting(
        _LINES,
        "40",
        "Lines of a failed driver's log to keep in status. 0 is none.",
        Option(_LINES, 0, "treated as 0"),
    )
    archive_url: str = setting(
        forms.BUCKET_URL, "", "Archive drivers' logs at `s3://bucket/prefix`. This turns `finalizer` on."
    )
    archive_endpoint_url: str = setting(
        forms.HTTP_URL,
        "",
        "The address of a store other than Amazon's. Empty leaves it to AWS's own configuration.",
    )
    archive_timeout: float = setting(
        forms.DURATION.within(1, 86400), "5m", "How long archiving may delay the deletion of a driver."
    )
    profiles_per_namespace: int = setting(
        forms.COUNT, "1000", "How many jobs of a namespace get a profile. The others share one."
    )
    metrics_labels: tuple[str, ...] = setting(
        forms.METRIC_LABELS,
        "",
        "Applications' labels, or `namespace`, to split Kubeflow's metrics and usage by. Use commas.",
    )
    reach_drivers: str = setting(
        forms.choice(*Route),
        Route.AUTO.value,
        "How drivers are read: `direct`, `proxy` or `port-forward`. `auto` is `direct` only in a pod.",
    )

    idle_timeout: float = option_only(
        NEVER, "How long a server may have no work before it stops. A history server's default is 15m.", _TIME
    )
    stall_timeout: float = option_only(
        NEVER, "How long a batch or a stage may make no progress before the run fails.", _STALL_TIME
    )
    rollback: bool = option_only(
        False,
        "Go back to the last good spec when an edit fails.",
        Option(forms.SWITCH, False, "treated as off"),
    )
    stable_after: float = option_only(
        STABLE_AFTER,
        "How long a spec must run to count as good.",
        Option(forms.TIMEOUT, STABLE_AFTER, "treated as 10m"),
    )
    sidecar_timeout: float = option_only(600.0, "How long the driver's sidecars may outlive Spark.", _TIME)
    min_executors: int | None = option_only(
        None,
        "The fewest executors that the queue starts a run with.",
        Option(forms.COUNT, None, "it has no effect"),
    )

    # Tells apart the finalizers of two operators in one cluster.
    installation: str = "ray-operator"
    # For schedules that name no time zone.
    local_zone: str = "UTC"

    @property
    def uses_finalizer(self) -> bool:
        """Without it, the garbage collector would take a deleted application's log before we could."""
        return self.finalizer or bool(self.archive_url)

    def overridden(self, options: Mapping[str, str]) -> tuple[Self, list[str]]:
        """The settings of one resource, and what is wrong with its annotations."""
        changes, problems = {}, []
        for name, text in sorted(options.items()):
            if name in _READ_ELSEWHERE:
                continue
            where = f"metadata.annotations[{labels.OURS}{name}]"
            if (option := _OPTIONS.get(name) or _CHECKED_ONLY.get(name)) is None:
                problems.append(f"{where}: no such option")
                continue
            try:
                value = option.form.parse(text)
            except ValueError as error:
                value = option.fallback
                problems.append(f"{where}: {error}; {option.consequence}")
            if name in _OPTIONS:
                changes[name.replace("-", "_")] = value
        return replace(self, **changes) if changes else self, problems


_OPTIONS = {name.replace("_", "-"): each for name, each in declared(RunSettings, Option).items()}
# An empty selector takes back a SparkPolicy's default.
_SELECTOR = Form("a label selector", "(?s:.*)", lambda text: text.strip() and namespace_selector(text))
# These annotations set no field, since their readers take them from the resource.
_CHECKED_ONLY = {
    labels.PLACEMENT_OPTION: Option(
        forms.choice(DEDICATED, PACKED),
        None,
        "ignored",
        "`dedicated` goes first for a Ray process of its own, and `packed` never gets one.",
    ),
    connect.CONNECT_FROM: Option(
        _SELECTOR,
        None,
        "no other namespace is admitted",
        "A selector of further namespaces that may reach a server.",
    ),
}
# Each with its help. Users do not write one that has none.
_READ_ELSEWHERE = {
    connect.TOKEN: "The Secret whose token a Connect server demands, as `NAME` or `NAME/KEY`.",
    labels.JOB_OPTION: "The job in whose history the runs are kept.",
    labels.SUBMITTER_OPTION: "What creates the driver: `built-in` or `spark-submit`.",
    triggers.RERUN: "Each new value starts a new run.",
    triggers.RECONCILE: "Each new value makes the operator reread the application and act.",
    learnt_memory.OPTION: "",
}


def needing_the_ui(settings: RunSettings) -> list[str]:
    """What is wrong with the options of a run whose Spark UI is off."""
    words = "has no effect while spark.ui.enabled is false, as progress is read from the UI's REST API"
    return [f"metadata.annotations[{labels.OURS}stall-timeout]: {words}"] * (settings.stall_timeout < NEVER)


def options_without_a_setting() -> Iterator[tuple[str, object, str]]:
    """The name, the default and the help of each, for the manual."""
    defaults = RunSettings()
    for name, option in (_OPTIONS | _CHECKED_ONLY).items():
        if option.help:
            yield name, getattr(defaults, name.replace("-", "_"), None), option.help
    yield from ((name, None, help) for name, help in _READ_ELSEWHERE.items() if help)


def check_options(options: Mapping[str, str]) -> list[str]:
    """For a SparkPolicy's defaults."""
    if triggering := options.keys() & {triggers.RECONCILE, triggers.RERUN}:
        return [f"{name}: is a trigger, and can have no default" for name in triggering]
    if own := options.keys() & {labels.JOB_OPTION, learnt_memory.OPTION}:
        return [f"{name}: belongs to one run, and can have no default" for name in sorted(own)]
    if options.get(labels.SUBMITTER_OPTION, BUILT_IN) not in (BUILT_IN, SPARK_SUBMIT):
        return [f"{labels.SUBMITTER_OPTION}: must be {BUILT_IN} or {SPARK_SUBMIT}"]
    return RunSettings().overridden(options)[1]
