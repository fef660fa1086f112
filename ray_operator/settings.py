"""The operator's settings: flag --some-name, or variable RAY_OPERATOR_SOME_NAME."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from ray_operator.model import labels
from ray_operator.model import setting_forms as values
from ray_operator.model.errors import OperatorError
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Internal
from ray_operator.model.policy import DEFAULT_POLICY, SparkPolicy, memory_bytes, policy_of
from ray_operator.model.run import app_name_label
from ray_operator.run.settings import MOST_LOG_TAIL_LINES, RunSettings, check_options
from ray_operator.spark.manifests import BuildOptions

ENV_PREFIX = "RAY_OPERATOR_"
_ACCOUNT = r"^([a-z0-9]([-a-z0-9]{0,251}[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$"


def spark_policy(spec: dict[str, Any]) -> SparkPolicy:
    return policy_of(Key("", DEFAULT_POLICY, DEFAULT_POLICY), spec, check_options)


def _policy_spec(spec: dict[str, Any]) -> dict[str, Any]:
    if problem := spark_policy(spec).problem:
        raise ValueError(problem.removeprefix("spec."))
    return spec


Name = Annotated[str, AfterValidator(values.dns_label)]
Address = Annotated[str, AfterValidator(values.host_and_port)]
Duration = Annotated[float, BeforeValidator(values.duration)]


def _duration_field(default: str, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=ENV_PREFIX, env_ignore_empty=True, frozen=True)

    namespaces: Annotated[tuple[str, ...], NoDecode, BeforeValidator(values.namespaces)] = Field(
        (), description="Namespaces to serve, separated by commas. Empty means all."
    )
    namespace_selector: str = Field(
        "", description="Also serve the namespaces with these labels. Needs cluster-wide permissions."
    )
    shards: int = Field(
        2, ge=1, le=labels.BUCKETS, description="Ray actors that share the watches and the work."
    )
    dedicated_actors: Annotated[int | Literal["unlimited"], BeforeValidator(values.pool_size)] = Field(
        32,
        description="How many running applications get a Ray process each: a number, or `unlimited`.",
    )
    finalizer: bool = Field(
        False,
        description="Hold a deleted application until its sweep is done. Deletes then need the operator.",
    )
    keep_succeeded_driver: Duration = _duration_field(
        "10m", "How long the driver pod of a COMPLETED run stays."
    )
    keep_failed_driver: Duration = _duration_field("24h", "How long the driver pod of a FAILED run stays.")
    default_time_to_live: Duration = _duration_field(
        "never", "How long a finished application without `timeToLiveSeconds` stays.", ge=1
    )
    max_retry_backoff: Duration = _duration_field("5m", "The cap on the growing pause before a retry.", ge=1)
    recheck_interval: Duration = _duration_field(
        "10m",
        "How often an unfinished application and its driver are reread, in case an event was lost.",
        ge=1,
    )

    queueing: bool = Field(
        True, description="Start a run only when it fits in its namespace's quotas and caps."
    )
    queue_patience: Duration = _duration_field(
        "2m",
        "How long free room may stand idle for the run that is next, and a quota may refuse an admitted run.",
        ge=1,
    )
    default_policy: Annotated[
        dict[str, Any], NoDecode, BeforeValidator(values.from_json), AfterValidator(_policy_spec)
    ] = Field({}, description="The spec of a SparkPolicy for every namespace, as JSON.")

    driver_start_timeout: Duration = _duration_field(
        "15m", "How long a driver may take to start once it has a node.", ge=1
    )
    submission_timeout: Duration = _duration_field(
        "15m", "How long a run's objects may be impossible to create, for another reason than quota.", ge=1
    )
    capacity_timeout: Duration = _duration_field(
        "never", "How long a driver may wait for a node, or for quota.", ge=1
    )
    executor_timeout: Duration = _duration_field(
        "never", "How long a driver may run with no executor running.", ge=1
    )
    run_timeout: Duration = _duration_field("never", "How long an attempt's driver may run.", ge=1)
    force_delete_after: Duration = _duration_field(
        "never",
        "How long past its grace period a pod on a silent node is deleted by force. It may still run.",
    )
    oom_retries: int = Field(
        0, ge=0, description="Further attempts, each with more memory, after running out of it."
    )
    oom_max_memory: Annotated[str, AfterValidator(values.memory)] = Field(
        "64g", description="The most memory that those attempts give one pod."
    )
    disruption_retries: int = Field(
        0, ge=0, description="Further attempts after the driver was evicted, preempted or lost with its node."
    )
    log_tail_lines: int = Field(
        40,
        ge=0,
        le=MOST_LOG_TAIL_LINES,
        description="Lines of a failed driver's log to keep in status. 0 is none.",
    )
    archive_url: Annotated[str, AfterValidator(values.bucket_url)] = Field(
        "", description="Archive drivers' logs at `s3://bucket/prefix`. This turns `finalizer` on."
    )
    archive_endpoint_url: Annotated[str, AfterValidator(values.http_url)] = Field(
        "",
        description="The address of a store other than Amazon's. Empty leaves it to AWS's own configuration.",
    )
    archive_timeout: Duration = _duration_field(
        "5m", "How long archiving may delay the deletion of a driver.", ge=1, le=86400
    )

    default_service_account: str = Field(
        "",
        pattern=_ACCOUNT,
        description="The service account of a driver or a Connect server that names none.",
    )
    fallback_service_account: str = Field(
        "",
        pattern=_ACCOUNT,
        description="The same, but only in namespaces where it can run Spark and `default` cannot.",
    )
    enable_ui_service: bool = Field(True, description="Create a service for each driver's web UI.")
    ingress_url_format: str = Field(
        "", description="Create an ingress for the UI, such as `{{$appName}}.spark.example.com`."
    )
    ingress_class_name: str = Field("", description="The class of the ingresses.")
    ingress_tls: Annotated[list[dict[str, Any]], NoDecode, BeforeValidator(values.from_json)] = Field(
        [], description="Default `tls` of the ingresses, as a JSON list."
    )
    ingress_annotations: Annotated[dict[str, str], NoDecode, BeforeValidator(values.from_json)] = Field(
        {}, description="Default annotations of the ingresses, as a JSON object."
    )
    gateway: Annotated[str, AfterValidator(values.gateway)] = Field(
        "",
        description="Create HTTPRoutes for this Gateway in place of ingresses: `namespace/name[:listener]`.",
    )
    history_server_url: Annotated[str, AfterValidator(values.http_url)] = Field(
        "", description="The address of Spark's history server, for the link in each run's status."
    )

    resize_executors: bool = Field(
        True, description="Reach `executor.memoryLimit` by a resize in place, not by a larger request."
    )
    enable_driver_pdb: bool = Field(False, description="Honour `driverPodDisruptionBudget`.")
    enable_batch_scheduler: bool = Field(False, description="Schedule gangs as `batchScheduler` asks.")
    kube_scheduler_names: Annotated[tuple[str, ...], NoDecode, BeforeValidator(values.words)] = Field(
        (), description="Schedulers that run the coscheduling plugin, separated by commas."
    )
    default_batch_scheduler: str = Field(
        "", description="The `batchScheduler` of applications that name none."
    )

    submitter: Literal["built-in", "spark-submit"] = Field(
        "built-in", description="What creates the driver: `built-in`, or `spark-submit`, which allows it too."
    )
    allow_spark_submit: bool = Field(
        False, description="Let applications choose spark-submit. They can then run code as the operator."
    )
    spark_submit_path: str = Field("spark-submit", description="The program, by name or by path.")
    spark_submit_files: Annotated[str, AfterValidator(values.directory)] = Field(
        "", description="The directory whose files spark-submit may upload or log in with. Empty means none."
    )
    spark_submit_concurrency: int = Field(2, ge=1, description="How many run at once in each shard.")
    spark_submit_timeout: Duration = _duration_field(
        "2m", "When a spark-submit is killed, which fails the attempt.", ge=1, le=3600
    )

    leader_election: bool = Field(
        False, description="Act only while holding a Lease, so that replicas can stand by."
    )
    leader_election_namespace: Name = Field("", description="The Lease's namespace. Empty means our own.")
    leader_election_lock_name: Name = Field(
        "ray-operator", description="The Lease's name. With its namespace, it tells installations apart."
    )
    lease_duration: Duration = _duration_field(
        "15s",
        "How long a standby waits for a silent leader, which stops after two thirds of it.",
        ge=3,
        le=3600,
    )
    kubeflow_leases: Annotated[tuple[str, ...], NoDecode, BeforeValidator(values.leases)] = Field(
        ("spark-operator-controller-lock", "spark-operator-lock"),
        description="Refuse to start while one of these is held: `name`, `namespace/name` or `none`.",
    )

    kube_api_qps: float = Field(
        0, ge=0, allow_inf_nan=False, description="Cap on requests a second, over all shards. 0 means none."
    )
    watch_timeout: Duration = _duration_field(
        "1m", "How often watches are renewed. One that is silent for a quarter longer is dead.", ge=1, le=3600
    )
    ray_address: Address = Field(
        "", description="An existing Ray cluster, as host:port. Empty starts our own."
    )
    ray_listen: Address = Field(
        "", description="Where our own Ray head lets workers join, as ip:port. Empty keeps it on loopback."
    )
    http_host: str = Field(
        "", description="The address of /healthz, /readyz and /metrics. Empty means all, in IPv4 and IPv6."
    )
    http_port: int = Field(8080, ge=0, le=65535, description="The port of /healthz, /readyz and /metrics.")
    metrics_prefix: Annotated[str, AfterValidator(values.metrics_prefix)] = Field(
        "", description="Put before the names of Kubeflow's metrics."
    )
    metrics_labels: Annotated[tuple[str, ...], NoDecode, BeforeValidator(values.metrics_labels)] = Field(
        (), description="Applications' labels, or `namespace`, to split Kubeflow's metrics by. Use commas."
    )
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(values.lower)] = Field(
        "info", description="`debug`, `info`, `warning` or `error`."
    )
    log_format: Annotated[Literal["text", "json"], BeforeValidator(values.lower)] = Field(
        "text", description="`text` or `json`."
    )

    @model_validator(mode="after")
    def _check_default_scheduler(self) -> Self:
        if self.default_batch_scheduler not in ("", "volcano", "yunikorn", *self.kube_scheduler_names):
            raise ValueError(
                "default_batch_scheduler must be volcano, yunikorn or one of kube_scheduler_names"
            )
        return self

    @property
    def watched_namespaces(self) -> tuple[str | None, ...]:
        """None is the whole cluster. A selector may match thousands, too many to watch one by one."""
        return self.namespaces if self.namespaces and not self.namespace_selector else (None,)

    @property
    def most_dedicated(self) -> int | None:
        return None if self.dedicated_actors == "unlimited" else self.dedicated_actors

    @property
    def uses_finalizer(self) -> bool:
        """Without it, the garbage collector would take a deleted application's log before we could."""
        return self.finalizer or bool(self.archive_url)

    @property
    def has_limited_scope(self) -> bool:
        return bool(self.namespaces or self.namespace_selector)

    @property
    def may_run_spark_submit(self) -> bool:
        return self.allow_spark_submit or self.submitter == "spark-submit"

    def lease_namespace(self, connection_namespace: str) -> str:
        return self.leader_election_namespace or connection_namespace

    def installation(self, connection_namespace: str) -> str:
        """Stored in a label, so it must stay the same from release to release."""
        return app_name_label(
            f"{self.lease_namespace(connection_namespace)}.{self.leader_election_lock_name}"
        )

    def policy(self, api_server: str, connection_namespace: str = "default") -> RunSettings:
        return RunSettings(
            keep_succeeded_driver=self.keep_succeeded_driver,
            keep_failed_driver=self.keep_failed_driver,
            default_time_to_live=self.default_time_to_live,
            max_retry_backoff=self.max_retry_backoff,
            recheck_interval=self.recheck_interval,
            queue_patience=self.queue_patience,
            driver_start_timeout=self.driver_start_timeout,
            submission_timeout=self.submission_timeout,
            capacity_timeout=self.capacity_timeout,
            executor_timeout=self.executor_timeout,
            run_timeout=self.run_timeout,
            force_delete_after=self.force_delete_after,
            oom_retries=self.oom_retries,
            oom_max_memory=memory_bytes(self.oom_max_memory),
            disruption_retries=self.disruption_retries,
            log_tail_lines=self.log_tail_lines,
            archive=bool(self.archive_url),
            archive_timeout=self.archive_timeout,
            finalizer=self.uses_finalizer,
            installation=self.installation(connection_namespace),
            local_zone=os.environ.get("TZ", "").removeprefix(":") or "UTC",
            default_policy=spark_policy(self.default_policy) if self.default_policy else None,
            disabled=frozenset(() if self.queueing else (Internal.QUEUE,)),
            build=BuildOptions(
                api_server=api_server,
                default_service_account=self.default_service_account,
                fallback_service_account=self.fallback_service_account,
                enable_ui_service=self.enable_ui_service,
                ingress_url_format=self.ingress_url_format,
                ingress_class_name=self.ingress_class_name,
                ingress_tls=self.ingress_tls,
                ingress_annotations=self.ingress_annotations,
                gateway=self.gateway,
                history_server_url=self.history_server_url,
                can_resize=self.resize_executors,
                enable_driver_pdb=self.enable_driver_pdb,
                enable_batch_scheduler=self.enable_batch_scheduler,
                default_batch_scheduler=self.default_batch_scheduler,
                kube_scheduler_names=self.kube_scheduler_names,
                submitter=self.submitter,
                allow_spark_submit=self.may_run_spark_submit,
                spark_submit_files=self.spark_submit_files,
            ),
        )


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def bad_setting(name: str, cause: str) -> OperatorError:
    return OperatorError(f"bad setting {flag_of(name)} ({ENV_PREFIX}{name.upper()}): {cause}")


def load_settings(flags: Mapping[str, Any]) -> Settings:
    """Flags win over the environment."""
    try:
        return Settings(**flags)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = problem["msg"].removeprefix("Value error, ")
        if not problem["loc"]:
            raise OperatorError(f"bad settings: {cause}") from None
        name = str(problem["loc"][0])
        if problem["type"] == "greater_than_equal" and isinstance(Settings.model_fields[name].default, str):
            cause = f"must be at least {problem['ctx']['ge']:g}s; a time without end is written as never"
        raise bad_setting(name, cause) from None
