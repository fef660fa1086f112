import json

import pytest
import yaml

from ray_operator.cli.main import main
from tests.support.applications import spark_application


@pytest.fixture
def render(tmp_path, capsys):
    def run(spec, namespace=None):
        metadata = {"name": "etl", "namespace": namespace}
        policy = {
            "apiVersion": "ray-operator.dev/v1alpha1",
            "kind": "SparkPolicy",
            "metadata": metadata,
            "spec": spec,
        }
        for name, manifest in (("job", spark_application("job")), ("policy", policy)):
            (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(manifest))
        code = main(
            ["render", str(tmp_path / "job.yaml"), "--policy", str(tmp_path / "policy.yaml"), "-o", "json"]
        )
        return code, *capsys.readouterr()

    return run


@pytest.mark.parametrize(("namespace", "applies"), [(None, True), ("default", True), ("elsewhere", False)])
def test_a_policy_shapes_the_run_and_each_of_its_values_is_named(render, namespace, applies):
    code, out, err = render({"overrides": {"driver": {"serviceAccount": "etl"}}}, namespace)
    assert code == 0
    assert (json.loads(out)["items"][0]["spec"].get("serviceAccountName") == "etl") == applies
    assert ("spec.driver.serviceAccount: override of SparkPolicy etl" in err) == applies


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        ({"maxExecutors": 1}, "spec.executor.instances: asks for 2"),
        ({"maxCores": "many"}, "spec.limits.maxCores"),
    ],
)
def test_a_limit_or_a_malformed_policy_is_an_error(render, limits, words):
    code, out, err = render({"limits": limits})
    assert (code, out) == (1, "") and words in err
