"""Earlier releases' CRDs. COMMIT.crds.yaml.xz holds the files of that commit's helm/crds."""

import lzma
from contextlib import contextmanager
from pathlib import Path

import yaml

from ray_operator.kinds.registry import custom_resource_definitions
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.client import CRD
from tests.support.applications import scheduled_application, spark_application, spark_connect
from tests.support.waiting import wait_for

_LAX = {"executor": {"template": {"metadata": {"labels": {"day": 7}}}}}
_PROBES = (
    spark_application("probe", spec=_LAX),
    scheduled_application("probe", "@daily", template=spark_application("probe", spec=_LAX)["spec"]),
    spark_connect("probe", **_LAX),
)


def definitions_of(commit):
    with lzma.open(Path(__file__).with_name(f"{commit}.crds.yaml.xz")) as text:
        return list(yaml.load_all(text, yaml.CSafeLoader))


@contextmanager
def released_definitions(kube):
    """Format 2's, which stored values of the wrong type. Leaving it upgrades them in place, as users do."""
    _apply(kube, definitions_of("ffacfa2"), answer=201)
    try:
        yield
    finally:
        _apply(kube, custom_resource_definitions(), answer=422)


def _apply(kube, definitions, answer):
    for each in definitions:
        kube.patch(CRD, None, each["metadata"]["name"], {"spec": {"versions": each["spec"]["versions"]}})

    def answers():
        return {kube.send("POST", Kind.of(each).path("default") + "?dryRun=All", each)[0] for each in _PROBES}

    wait_for(lambda: answers() == {answer}, "the CRDs to be served")
