"""The run's one ConfigMap. It holds all that the driver mounts, so creating it is what starts the run."""

from collections import Counter

import msgspec

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.spec import limits
from ray_operator.model.spec.parse import field_path
from ray_operator.spark.conf.file_format import render_properties
from ray_operator.spark.conf.properties import Conf, Origin
from ray_operator.spark.metadata import run_object
from ray_operator.spark.submission import Submission

PROPERTIES_KEY = "spark.properties"
TEMPLATE_KEY = "podspec-configmap-key"


def config_map(run: Submission, executor_template: Manifest) -> Manifest:
    data = {
        PROPERTIES_KEY: render_properties(run.conf.values),
        # JSON is YAML, and far cheaper to write.
        TEMPLATE_KEY: msgspec.json.encode(executor_template).decode(),
        **run.files,
    }
    size = sum(len(value.encode()) for value in data.values())
    if size > limits.CONFIG_MAP_BYTES:
        raise InvalidApplicationError(
            field_path(*_largest_source(run.conf)),
            f"makes the run's ConfigMap {size} bytes; the limit is {limits.CONFIG_MAP_BYTES}",
        )
    return run_object(Kind.CONFIG_MAP, run.names.config_map, run.identity) | {"immutable": True, "data": data}


def _largest_source(conf: Conf) -> Origin:
    sizes: Counter[Origin] = Counter()
    for key, value in conf.values.items():
        origin = conf.origin(key)
        sizes[origin[: 2 if origin[0] in ("driver", "executor") else 1]] += len(key) + len(value)
    return sizes.most_common(1)[0][0]
