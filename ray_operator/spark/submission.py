"""What every step of the builder works from."""

from dataclasses import dataclass, field
from typing import Literal

from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.run import RunIdentity
from ray_operator.model.spec import SparkApplicationSpec
from ray_operator.model.spec.roles import RoleSpec
from ray_operator.spark.conf import Conf
from ray_operator.spark.demands import Demands
from ray_operator.spark.names import GeneratedNames
from ray_operator.spark.versions import Version, version_of

Role = Literal["driver", "executor"]
ROLES: tuple[Role, Role] = ("driver", "executor")


@dataclass(frozen=True, slots=True)
class Submission:
    spec: SparkApplicationSpec
    identity: RunIdentity
    names: GeneratedNames
    conf: Conf
    by_spark_submit: bool = False
    # What the run does otherwise than the spec says, by field.
    warnings: dict[str, str] = field(default_factory=dict)
    # Further files for the run's ConfigMap.
    files: dict[str, str] = field(default_factory=dict)
    # What must stand before a role's `env` in its template.
    early_variables: dict[Role, list[Manifest]] = field(default_factory=dict)
    # What overrides ask of the properties and the pods.
    demands: Demands = field(default_factory=Demands)

    def warn(self, path: str, what: str) -> None:
        self.warnings[path] = what

    def role(self, role: Role) -> RoleSpec:
        return self.spec.driver if role == "driver" else self.spec.executor

    @property
    def is_server(self) -> bool:
        return self.identity.kind is Kind.CONNECT

    @property
    def version(self) -> Version:
        return version_of(self.spec.spark_version)

    @property
    def language(self) -> Literal["java", "python", "r"]:
        """Spark goes by the main file's suffix, whatever spec.type says."""
        main = self.spec.main_application_file
        return "python" if main.endswith(".py") else "r" if main.endswith(".R") else "java"
