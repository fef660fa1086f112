"""What a quota is charged. tests/e2e/test_queue.py holds some of this against the real quota controller."""

import msgspec
import pytest

from ray_operator.model.quota import LimitRange, charge, in_words, quota_from
from ray_operator.model.wire import decode_object
from ray_operator.spark.sizing import shape_of


def container(requests=None, limits=None, **more):
    return {"resources": {"requests": requests or {}, "limits": limits or {}}, **more}


def words(ranges=(), **spec):
    return in_words(charge(shape_of({"spec": spec}), ranges))


def test_sidecars_add_up_and_an_init_container_counts_only_if_it_is_larger():
    stages = [container({"cpu": "1"}, restartPolicy="Always"), container({"cpu": "4", "memory": "1Mi"})]
    main = [container({"cpu": "2", "memory": "8Mi"})]
    assert words(initContainers=stages, containers=main) == "pods 1, requests.cpu 5, requests.memory 8Mi"


def test_a_limit_stands_for_a_request_before_the_namespaces_defaults_do():
    ranges = [LimitRange("", 1, {"cpu": "100m", "memory": "1Mi"}, {"memory": "2Mi"})]
    assert words(ranges, containers=[container(limits={"cpu": "2", "example.com/gpu": 1})]) == (
        "limits.cpu 2, limits.example.com/gpu 1, limits.memory 2Mi, pods 1, "
        "requests.cpu 2, requests.example.com/gpu 1, requests.memory 1Mi"
    )


def test_overhead_raises_a_limit_only_if_there_is_one():
    charged = words(
        containers=[container({"cpu": "1"}, {"memory": "4Mi"})], overhead={"cpu": "1", "memory": "1Mi"}
    )
    assert charged == "limits.memory 5Mi, pods 1, requests.cpu 2, requests.memory 5Mi"


def by_class(operator, *values):
    return {
        "scopeSelector": {
            "matchExpressions": [{"scopeName": "PriorityClass", "operator": operator, "values": values}]
        }
    }


@pytest.mark.parametrize(
    ("scope", "pod", "covered"),
    [
        ({"scopes": ["BestEffort"]}, {}, False),
        ({"scopes": ["NotBestEffort", "NotTerminating"]}, {}, True),
        ({"scopes": ["Terminating"]}, {"activeDeadlineSeconds": 5}, True),
        ({"scopes": ["CrossNamespacePodAffinity"]}, {}, False),
        (
            {"scopes": ["CrossNamespacePodAffinity"]},
            {"affinity": {"podAffinity": [{"namespaces": ["a"]}]}},
            True,
        ),
        (by_class("In", "high"), {"priorityClassName": "high"}, True),
        (by_class("In", "high"), {}, False),
        (by_class("NotIn", "high"), {}, True),
        (by_class("DoesNotExist"), {"priorityClassName": "high"}, False),
    ],
)
def test_scopes(scope, pod, covered):
    hard = {"cpu": "4", "requests.cpu": "3", "count/pods": "5", "services": "1", "requests.storage": "1Gi"}
    stored = {"metadata": {"resourceVersion": "1"}, "spec": {"hard": hard, **scope}}
    quota = quota_from(decode_object(msgspec.json.encode(stored)))
    assert quota.hard == {"requests.cpu": 3000, "pods": 5000}
    assert quota.covers(shape_of({"spec": {"containers": [], **pod}})) == covered
