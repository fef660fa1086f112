"""What the builder takes and gives."""

from dataclasses import dataclass, field

from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.status.fields import DriverInfo, Requests
from ray_operator.spark.submission import KindOptions

BUILT_IN, SPARK_SUBMIT = "built-in", "spark-submit"


@dataclass(frozen=True, slots=True)
class BuildOptions:
    """The operator's settings that shape a run, and what its kind asks for."""

    api_server: str = "https://kubernetes.default.svc:443"
    default_service_account: str = ""
    fallback_service_account: str = ""
    enable_ui_service: bool = True
    ingress_url_format: str = ""
    ingress_class_name: str = ""
    ingress_tls: list[Manifest] = field(default_factory=list)
    ingress_annotations: dict[str, str] = field(default_factory=dict)
    gateway: str = ""
    history_server_url: str = ""
    submitter: str = BUILT_IN
    allow_spark_submit: bool = False
    spark_submit_files: str = ""
    enable_driver_pdb: bool = False
    enable_batch_scheduler: bool = False
    default_batch_scheduler: str = ""
    kube_scheduler_names: tuple[str, ...] = ()
    # Whether the operator can raise the memory limit of a pod that exists.
    can_resize: bool = True
    kind: KindOptions = field(default_factory=KindOptions)

    @property
    def optional_kinds(self) -> list[Kind]:
        """The kinds that the operator may touch only while a setting is on."""
        enabled = {
            Kind.DISRUPTION_BUDGET: self.enable_driver_pdb,
            Kind.VOLCANO_GROUP: self.enable_batch_scheduler,
            Kind.COSCHEDULING_GROUP: self.enable_batch_scheduler and self.kube_scheduler_names,
        }
        return [kind for kind, is_on in enabled.items() if is_on]

    @property
    def readable_kinds(self) -> list[Kind]:
        """The kinds of a run's objects that we may read. The role lacks those whose setting is off."""
        return [
            Kind.SERVICE,
            Kind.INGRESS,
            *([Kind.HTTP_ROUTE] if self.gateway else []),
            Kind.CONFIG_MAP,
            Kind.VOLUME_CLAIM,
            Kind.NETWORK_POLICY,
            *self.optional_kinds,
        ]


@dataclass(frozen=True, slots=True)
class Attachment:
    """An object that is created once the run is recorded in status."""

    manifest: Manifest
    # The driver cannot work without it, so it must exist before the ConfigMap lets the driver start.
    required: bool
    # The driver's UID is not known yet, so whoever creates the object adds that owner reference.
    owned_by_driver: bool
    made_by_spark_submit: bool = False


@dataclass(frozen=True, slots=True)
class Probe:
    """A pod to create as a dry run first: only the API server can check free-form pod fields."""

    field: str
    pod: Manifest
    # Whether to ask for its unknown fields, of which the user is warned.
    strict: bool


@dataclass(frozen=True, slots=True, repr=False)
class Invocation:
    """One call of real spark-submit."""

    arguments: tuple[str, ...]
    properties: dict[str, str]
    # Each role's pod template, as JSON.
    templates: dict[str, bytes]
    # The user's values that must not be quoted from its output.
    secrets: tuple[str, ...]
    # Whether the pods mount files from the ConfigMap that the built-in submitter makes.
    needs_our_config_map: bool = False


@dataclass(frozen=True, slots=True)
class RunManifests:
    driver: Manifest
    attachments: tuple[Attachment, ...]
    # Owned by the driver and created last: the driver cannot start without it.
    config_map: Manifest
    probes: tuple[Probe, ...]
    spark_application_id: str
    driver_info: DriverInfo
    requests: Requests
    # Created before the driver, because Volcano admits no pod whose group is missing. Also an attachment.
    pod_group: Manifest | None = None
    warnings: tuple[str, ...] = ()
    # Whether the executors reach their memory limit only if the operator resizes them.
    needs_resizing: bool = False
    # If set, spark-submit makes the driver and its ConfigMaps in its own way.
    invocation: Invocation | None = None
