"""For `render`."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from ray_operator.kinds.connect.api import Connect
from ray_operator.kinds.connect.builder import ServerBuilder, service_of
from ray_operator.model.connect import TOKEN
from ray_operator.model.kinds import Manifest
from ray_operator.model.policy import SparkPolicy
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.manifests import BuildOptions

identity_of = Connect.identity


def inputs_of(
    resource: Connect,
    token: str | None,
    policies: Sequence[SparkPolicy],
    options: BuildOptions,
    defaults: str,
) -> tuple[RunInputs, Manifest]:
    builder = ServerBuilder()
    if token is not None:
        resource = msgspec.structs.replace(resource, options=resource.options | {TOKEN: token})
    bare = builder.inputs(options, resource, resource.identity(0, ""), policies)
    inputs = replace(bare, defaults=defaults).under(policies)
    inputs.build()
    builder.check(resource, inputs)
    return inputs, service_of(resource, inputs)
