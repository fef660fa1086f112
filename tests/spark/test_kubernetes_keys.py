"""Spark's table of Kubernetes properties, key by key."""

import pytest

from ray_operator.model.errors import InvalidApplicationError
from tests.spark import kubernetes_keys as keys
from tests.spark.building import build, properties

K = "spark.kubernetes."
TWO_CONTAINERS = {"template": {"spec": {"containers": [{"name": "first"}, {"name": "second"}]}}}


def built(conf):
    return build(
        sparkVersion="4.3.0", sparkConf={K + key: value for key, value in conf.items()}, driver=TWO_CONTAINERS
    )


def objects(conf):
    run = built(conf)
    return run.driver, run.attachments


@pytest.mark.parametrize("key", keys.ACT_AT_SUBMISSION)
def test_a_key_that_acts_at_submission_changes_the_objects(key):
    value, company = keys.ACT_AT_SUBMISSION[key]

    assert objects(company | {key: value}) != objects(company)


def test_the_keys_that_the_driver_reads_reach_it():
    arrived = properties(built(keys.READ_BY_THE_DRIVER))

    assert {key: arrived.get(K + key) for key in keys.READ_BY_THE_DRIVER} == keys.READ_BY_THE_DRIVER


def test_the_keys_for_spark_submit_itself_are_accepted():
    assert objects(dict.fromkeys(keys.WITHOUT_EFFECT, "1")) == objects({})


@pytest.mark.parametrize("key", keys.REFUSED)
def test_a_refusal_names_the_key(key):
    with pytest.raises(InvalidApplicationError) as raised:
        built({key: "hunter2"})

    assert raised.value.field == f"spec.sparkConf[{K}{key}]" and "hunter2" not in str(raised.value)
