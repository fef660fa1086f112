"""What a SparkConnect runs as: an application's driver, and a service in front of it."""

from collections.abc import Sequence

import msgspec

from ray_operator.kinds.connect.as_application import application_spec, require_token, server_options
from ray_operator.kinds.connect.service import server_service
from ray_operator.model.connect import TOKEN
from ray_operator.model.kinds import Manifest
from ray_operator.model.policy import SparkPolicy
from ray_operator.model.run import RunIdentity
from ray_operator.model.spec.connect import SERVER_FIELDS
from ray_operator.model.spec.parse import checked_copy
from ray_operator.model.workload import Workload
from ray_operator.run.builder import Builder, options_under
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.manifests import BuildOptions
from ray_operator.spark.pods.driver import ui_port


class ServerBuilder(Builder):
    fields = SERVER_FIELDS

    def inputs(
        self,
        settings: BuildOptions,
        resource: Workload,
        identity: RunIdentity,
        policies: Sequence[SparkPolicy],
    ) -> RunInputs:
        token = options_under(policies, resource).get(TOKEN)
        spec = application_spec(resource.key.name, _spec(resource), token)
        return RunInputs(spec, resource.labels, identity, server_options(settings, token))

    def check(self, resource: Workload, inputs: RunInputs) -> None:
        if (token := options_under(inputs.policies, resource).get(TOKEN)) is not None:
            require_token(inputs.build().driver, inputs.sizing.conf, token)
        service_of(resource, inputs)
        ui_port(inputs.sizing.conf)


def service_of(resource: Workload, inputs: RunInputs) -> Manifest:
    given = _spec(resource).get("server", {}).get("service", {})
    return server_service(resource.identity(0, ""), given, inputs.sizing.conf)


def _spec(resource: Workload) -> Manifest:
    spec: Manifest = checked_copy(msgspec.json.decode(resource.spec))
    return spec
