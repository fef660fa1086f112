"""What counts as an edit. tests/clients_go checks every field against the real Go types."""

import msgspec
import pytest

from ray_operator.client.documents import documents_in
from ray_operator.client.errors import InvalidError
from ray_operator.client.rendering import render
from ray_operator.kinds.application.api import application_from
from ray_operator.model.spec.canonical import hash_as_written, hash_of, meaning_of
from ray_operator.model.spec.connect import SparkConnectSpec
from ray_operator.model.wire import decode_object
from ray_operator.run.settings import RunSettings
from tests.support.applications import spark_application


def sized(size):
    return {"volumes": [{"name": "v", "emptyDir": {"sizeLimit": size}}]}


def pod(**fields):
    return {"driver": {"template": {"spec": fields}}}


def claim(**fields):
    return {"volumes": [{"name": "v", "ephemeral": {"volumeClaimTemplate": {"spec": fields}}}]}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (sized(0.5), sized("500m")),
        (sized("1.5Gi"), sized("1536Mi")),
        (sized("1e3"), sized("1k")),
        ({"dynamicAllocation": {"enabled": False}, "type": ""}, {}),
        ({"arguments": [7, False]}, {"arguments": ["7", "false"]}),
        (pod(hostPID=False, noSuchField=1), {}),
        *(({"driver": {"memory": each}}, {"driver": {"memory": "2g"}}) for each in ("2048m", "2GB", 2048)),
        ({"executor": {"memoryOverhead": "1024"}}, {"executor": {"memoryOverhead": "1g"}}),
        ({"executor": {"memoryLimit": "4096Mi"}}, {"executor": {"memoryLimit": "4g"}}),
        ({"executor": {"coreRequest": "0.5"}}, {"executor": {"coreRequest": "500m"}}),
        ({"sparkConf": {"spark.driver.memory": "1024m"}}, {"sparkConf": {"spark.driver.memory": "1g"}}),
        ({"type": "Scala", "mode": "cluster", "restartPolicy": {"type": "Never"}}, {}),
        ({"driver": {"cores": 1, "memory": "1024m"}, "executor": {"instances": 1}}, {}),
        ({"restartPolicy": {"onFailureRetryInterval": 5, "onSubmissionFailureRetryInterval": 5}}, {}),
        ({"dynamicAllocation": {"shuffleTrackingEnabled": True}}, {}),
    ],
)
def test_g2_another_spelling_is_no_edit(one, other):
    assert meaning_of(one) == meaning_of(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (sized("1G"), sized("1Gi")),
        (sized("10GB"), sized("10G")),
        ({"arguments": ["0.5"]}, {"arguments": ["500m"]}),
        ({"arguments": [7]}, {"arguments": ["07"]}),
        ({"sparkConf": {"spark.a": ""}}, {}),
        ({"sparkConf": {"enabled": "0"}}, {}),
        ({"executor": {"instances": 0}}, {}),
        (pod(automountServiceAccountToken=False), {}),
        (pod(securityContext={"runAsUser": 0}), {}),
        (claim(storageClassName=""), claim()),
        ({"driver": {"memory": "1.5g"}}, {"driver": {"memory": "1536m"}}),
        ({"driver": {"memory": "2000m"}}, {"driver": {"memory": "2g"}}),
        ({"driver": {"memoryLimit": "2048"}}, {"driver": {"memoryLimit": "2g"}}),
        ({"sparkConf": {"spark.mine": "1024m"}}, {"sparkConf": {"spark.mine": "1g"}}),
        *(
            (rival | {"executor": {"instances": 1}}, rival)
            for rival in (
                {"sparkConf": {"spark.executor.instances": "4"}},
                {"sparkConf": {"spark.dynamicAllocation.enabled": "true"}},
                {"dynamicAllocation": {"enabled": True}},
                {"sparkConfigMap": "defaults"},
            )
        ),
    ],
)
def test_another_meaning_is_an_edit(one, other):
    assert meaning_of(one) != meaning_of(other)


def test_g2_a_server_takes_sizes_by_value_too():
    one, other = (meaning_of({"server": {"memory": each}}, SparkConnectSpec) for each in ("2g", "2048m"))

    assert one == other == {"server": {"memory": "2g"}}


@pytest.mark.parametrize("size", ["1", "500m", "1G", "500Mi", "2Gi"])
def test_g2_a_plainly_written_spec_keeps_the_hash_that_was_stored(size):
    spec = spark_application("job", spec=sized(size))["spec"]

    assert hash_of(meaning_of(spec)) == hash_as_written(spec)


@pytest.mark.parametrize(("change", "edited"), [({"suspend": True}, False), (sized("0.6"), True)])
def test_g2_a_hash_of_the_spec_as_written_still_tells_an_edit(change, edited):
    status = {"applicationState": {"state": "COMPLETED"}, "specHash": hash_as_written(sized("0.5"))}
    stored = {
        "metadata": {"resourceVersion": "1", "generation": 2},
        "spec": sized("0.5") | change,
        "status": status | {"observedGeneration": 1},
    }

    assert application_from(decode_object(msgspec.json.encode(stored))).edited is edited


def test_numbers_in_a_dictionary_are_sent_as_text_where_text_is_meant():
    spec = {"arguments": (7, 0.5, True), **pod(priority=1, nodeSelector={"zone": 1})}

    (document,) = documents_in("given", spark_application("job", spec=spec))

    assert document.manifest["spec"]["arguments"] == ["7", "0.5", "true"]
    assert document.manifest["spec"]["driver"]["template"]["spec"] == {
        "priority": 1,
        "nodeSelector": {"zone": "1"},
    }


def test_render_refuses_what_the_crd_would():
    (document,) = documents_in("given", spark_application("job", spec=sized("10GB")))

    with pytest.raises(InvalidError, match=r"volumes\[0\]\.emptyDir\.sizeLimit: should be a quantity"):
        render(document, None, RunSettings())
