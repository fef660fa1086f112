"""Whatever is wrong with a server or with its policies, the result is a named field and nothing else."""

import json

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ray_operator.kinds.connect.api import connect_from
from ray_operator.kinds.connect.builder import ServerBuilder, service_of
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.keys import Key
from ray_operator.model.policy import policy_of
from ray_operator.model.quota import caps_of
from ray_operator.model.status.ticket import Ticket
from ray_operator.model.wire import decode_object
from ray_operator.run.admit.tickets import sized, why_queued
from ray_operator.run.settings import check_options
from ray_operator.spark.manifests import BuildOptions
from tests.spark.test_refusals import _JUNK, _places

RESOURCES = {"requests": {"cpu": "1"}, "limits": {"memory": "2Gi"}}
ROLE = {
    "cores": 1,
    "memory": "1g",
    "gpu": {"name": "nvidia.com/gpu", "quantity": 1},
    "template": {
        "metadata": {"labels": {"a": "b"}, "annotations": {"a": "b"}},
        "spec": {
            "serviceAccountName": "spark",
            "nodeSelector": {"pool": "a"},
            "resources": RESOURCES,
            "overhead": {"cpu": "1"},
            "affinity": {"podAffinity": {"namespaces": ["a"]}},
            "initContainers": [{"name": "i", "image": "i", "resources": RESOURCES}],
            "containers": [
                {
                    "name": "spark",
                    "image": "spark:4",
                    "args": ["a"],
                    "env": [{"name": "A", "value": "b"}],
                    "ports": [{"name": "p", "containerPort": 1}],
                    "readinessProbe": {"tcpSocket": {"port": 1}},
                    "resources": RESOURCES,
                }
            ],
        },
    },
}
SERVICE = {
    "metadata": {"name": "front", "labels": {"a": "b"}, "annotations": {"a": "b"}, "finalizers": ["a/b"]},
    "spec": {"type": "NodePort", "selector": {"a": "b"}, "ports": [{"name": "a", "port": 15002}]},
}
SERVER = {
    "sparkVersion": "4.0.1",
    "sparkConf": {"spark.connect.grpc.binding.port": "15003", "spark.executorEnv.A": "c"},
    "hadoopConf": {"a": "b"},
    "deps": {"jars": ["local:///a.jar"]},
    "dynamicAllocation": {"enabled": True, "minExecutors": 1},
    "server": ROLE | {"service": SERVICE},
    "executor": ROLE | {"instances": 1},
}
POLICY = {
    "selector": {"matchExpressions": [{"key": "a", "operator": "NotIn", "values": ["b"]}]},
    "defaults": {"image": "i", "nodeSelector": {"pool": "b"}, "driver": {"env": [{"name": "A"}]}},
    "overrides": {"dynamicAllocation": {"minExecutors": 1}, "executor": {"envVars": {"A": "d"}}},
    "limits": {"maxExecutors": 9, "maxMemory": "64g", "maxCores": "8", "images": ["*"]},
    "options": {"run-timeout": "6h"},
    "queue": {"maxRunning": 2, "maxResources": {"cpu": "4"}, "shareBy": "team"},
}


def prepare(server, rules):
    metadata = {"name": "notebook", "namespace": "jobs", "uid": "u", "resourceVersion": "1"}
    metadata["annotations"] = {"ray-operator.dev/connect-token": "token"}
    resource = connect_from(decode_object(msgspec.json.encode({"metadata": metadata, "spec": server})))
    policy = policy_of(Key("jobs", "rules", "p"), rules, check_options)
    builder = ServerBuilder()
    inputs = builder.inputs(BuildOptions(), resource, resource.identity(1, "id"), [policy]).under([policy])
    builder.check(resource, inputs)
    caps = {str(policy): caps_of(policy)}
    why_queued(sized(Ticket(since=None), inputs, None, caps), caps)
    return service_of(resource, inputs)


def test_the_server_that_is_filled_with_junk_is_valid_without():
    assert prepare(SERVER, POLICY)["metadata"]["name"] == "front"


@pytest.mark.filterwarnings("ignore:.*has no field")
@settings(
    derandomize=True, database=None, max_examples=200, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(st.data())
def test_junk_anywhere_gives_a_server_or_a_named_field(data):
    both = json.loads(json.dumps([SERVER, POLICY]))
    places = [*_places(both[0]), *_places(both[1])]
    parent, key = places[data.draw(st.integers(0, len(places) - 1))]
    parent[key] = data.draw(_JUNK)
    try:
        prepare(*both)
    except InvalidApplicationError as error:
        assert error.field.startswith(("spec.", "metadata."))
