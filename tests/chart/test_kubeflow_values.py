"""A values file made for Kubeflow's chart installs, and the notes name what has no effect."""

import json
import re

import pytest
import yaml

from tests.chart.rendering import KUBEFLOW, of_kind, pod_templates, settings_of
from tests.support.helm import CHART, RELEASE, helm, render

HOME = "operator"
TMP, TMP_MOUNT = KUBEFLOW["controller"]["volumes"][0], KUBEFLOW["controller"]["volumeMounts"][0]


def paths_in(schema, prefix=""):
    for name, inner in schema.get("properties", {}).items():
        yield prefix + name, inner
        yield from paths_in(inner, f"{prefix}{name}.")


SCHEMA = dict(paths_in(json.loads((CHART / "values.schema.json").read_text())))
UNUSED = {path for path, schema in SCHEMA.items() if schema.get("$ref") == "#/definitions/unused"}


def test_its_values_reach_the_settings_and_the_objects():
    manifests = render(KUBEFLOW, HOME, "etl")

    settings, (deployment,) = settings_of(manifests), of_kind(manifests, "Deployment")
    assert (settings.lease_duration, settings.metrics_labels) == (30, ("app_type",))
    assert settings.default_time_to_live == float("inf"), "its feature gate is off"
    assert (deployment["metadata"]["name"], deployment["metadata"]["annotations"]) == (
        "etl-jobs-controller",
        {"reload": "yes"},
    )
    pod = deployment["spec"]["template"]["spec"]
    assert (deployment["spec"]["revisionHistoryLimit"], pod["hostUsers"]) == (0, True)
    assert pod["containers"][0]["image"] == "ray-operator:0.1.0"
    assert pod["containers"][0]["resources"] == dict.fromkeys(
        ("requests", "limits"), KUBEFLOW["controller"]["resources"]["limits"]
    )
    accounts = {each["metadata"]["name"]: each for each in of_kind(manifests, "ServiceAccount")}
    assert accounts["etl-jobs-spark"]["automountServiceAccountToken"] is False


@pytest.mark.parametrize(
    ("given", "volume"),
    [
        ({"volumes": [TMP], "volumeMounts": [TMP_MOUNT]}, TMP),
        ({"volumes": [TMP]}, TMP),
        ({"volumeMounts": [TMP_MOUNT]}, {"name": "tmp", "emptyDir": {}}),
    ],
)
def test_its_tmp_takes_the_place_of_ours(given, volume):
    for template in pod_templates(render({"controller": given, "ray": {"workers": {"replicas": 1}}}, HOME)):
        volumes = {each["name"]: each for each in template["spec"]["volumes"]}
        mounts = template["spec"]["containers"][0]["volumeMounts"]

        assert [each["mountPath"] for each in mounts] == ["/dev/shm", "/tmp"]
        assert (volumes[mounts[1]["name"]], len(volumes)) == (volume, 2)


def test_a_key_with_nothing_after_it_is_an_empty_value():
    def blanked(values):
        return {
            name: blanked(value) if value else None
            for name, value in values.items()
            if isinstance(value, dict) or value in ([], "")
        }

    blank = blanked(yaml.safe_load((CHART / "values.yaml").read_text()))

    assert render(blank, HOME) == render({}, HOME)


def test_the_notes_of_an_install_name_all_that_has_no_effect(control_plane, namespace):
    command = ("install", RELEASE, CHART, "--namespace", namespace, "--dry-run=server", "--skip-crds")

    notes = helm(*command, values=KUBEFLOW, kubeconfig=control_plane.kubeconfig).partition("NOTES:")[2]

    listed = re.search(r"no effect here .*?: (.*)\.\n", notes)[1].split(", ")
    assert set(listed) == UNUSED | {"the feature gate LoadSparkDefaults"}
    for words in (
        "run ray-operator:0.1.0 instead",
        "No hook upgrades",
        "DefaultTimeToLive is off",
        "20 requests",
    ):
        assert words in notes


def test_the_docs_say_what_becomes_of_each_value_without_effect():
    page = (CHART.parent / "docs/migrating.md").read_text()

    assert [path for path in UNUSED if f"`{path.removeprefix('controller.')}`" not in page] == []
