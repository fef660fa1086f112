"""What a quota is charged. tests/e2e/test_queue.py holds some of this against the real quota controller."""

import msgspec
import pytest

from ray_operator.model.quota import ALL_PODS, amount_text, charge, in_words, quota_from
from ray_operator.model.wire import decode_object
from ray_operator.spark.sizing import shape_of


def container(requests=None, limits=None, **more):
    return {"resources": {"requests": requests or {}, "limits": limits or {}}, **more}


def words(**spec):
    charged = charge(shape_of({"spec": spec}))
    assert charged.pop(ALL_PODS) == charged["pods"]
    return in_words(charged)


def test_sidecars_add_up_and_an_init_container_counts_only_if_it_is_larger():
    stages = [container({"cpu": "1"}, restartPolicy="Always"), container({"cpu": "4", "memory": "1Mi"})]
    main = [container({"cpu": "2", "memory": "8Mi"})]
    assert words(initContainers=stages, containers=main) == "pods 1, requests.cpu 5, requests.memory 8Mi"


def test_a_limit_stands_for_a_request():
    assert words(containers=[container(limits={"cpu": "2", "example.com/gpu": 1})]) == (
        "limits.cpu 2, limits.example.com/gpu 1, pods 1, requests.cpu 2, requests.example.com/gpu 1"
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
    assert quota(hard={"cpu": "4"}, **scope).covers(shape_of({"spec": {"containers": [], **pod}})) == covered


def quota(**spec):
    return quota_from(
        decode_object(msgspec.json.encode({"metadata": {"resourceVersion": "1"}, "spec": spec}))
    )


def test_g11_a_quota_counts_what_kubernetes_charges_a_run_and_nothing_else():
    counted = {"cpu": "4", "requests.cpu": "3", "pods": "4", "count/pods": "5", "count/configmaps": "2"}
    counted |= {"memory": "1e12", "requests.nvidia.com/gpu": "1", "memory.example.com/x": "1"}
    ignored = dict.fromkeys(("limits.nvidia.com/gpu", "limits.hugepages-2Mi", "count/jobs.batch"), "0")
    assert {name: each // 1000 for name, each in quota(hard=counted | ignored).hard.items()} == {
        "requests.cpu": 3,
        "pods": 4,
        "count/pods": 5,
        "configmaps": 2,
        "requests.memory": 10**12,
        "requests.nvidia.com/gpu": 1,
    }


@pytest.mark.parametrize(
    ("amount", "text"),
    [
        (1.5, "1500m"),
        (4000, "4000"),
        (20 * 10**9, "20G"),
        (10**12, "1T"),
        (3 << 30, "3Gi"),
        (1408 << 20, "1408Mi"),
        (20 * 10**9 - (896 << 20), "17.75Gi"),
    ],
)
def test_amounts_are_readable(amount, text):
    assert amount_text(int(amount * 1000)) == text
