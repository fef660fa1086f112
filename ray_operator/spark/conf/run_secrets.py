"""The secrets that a run was given, read back from its driver pod and the ConfigMaps that Spark mounts.

The spec and the policies may have been edited since, so only these can say which secrets its log may hold.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec

from ray_operator.model.kinds import Manifest
from ray_operator.model.logs.redaction import secrets_in
from ray_operator.spark.conf.config_map import PROPERTIES_KEY, TEMPLATE_KEY
from ray_operator.spark.conf.file_format import parse_properties

# Spark's names, which the builder uses too.
_VOLUMES = ("spark-conf-volume-driver", "pod-template-volume")


def config_maps_of(driver: Manifest) -> list[str]:
    volumes = driver.get("spec", {}).get("volumes", ())
    return sorted({v["configMap"]["name"] for v in volumes if v["name"] in _VOLUMES and "configMap" in v})


def secrets_given(driver: Manifest, config_maps: Iterable[Manifest]) -> Iterator[str]:
    yield from secrets_in(driver.get("spec"))
    for config_map in config_maps:
        files = config_map.get("data", {})
        yield from secrets_in(parse_properties(files.get(PROPERTIES_KEY, "")))
        with suppress(msgspec.DecodeError, RecursionError):
            yield from secrets_in(msgspec.json.decode(files.get(TEMPLATE_KEY, "")))
