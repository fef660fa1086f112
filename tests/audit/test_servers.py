"""G5 for the audit of Spark Connect servers."""

import time

import msgspec
import pytest

from ray_operator.audit.classify import Retention, classify
from ray_operator.audit.findings import Leak, Spared
from ray_operator.audit.inventory import Inventory, item_from, may_belong_to_spark
from ray_operator.model import labels
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Kind
from ray_operator.model.wire import decode_object
from tests.audit.planting import ended, executor, executor_config, owner, spark_labels, thing

KUBEFLOWS = {labels.CONNECT_NAME: "sql"}
OURS = KUBEFLOWS | {labels.CONNECT_UID: "first", labels.SUBMISSION_ID: "run-1"}
either = pytest.mark.parametrize("tags", [OURS, KUBEFLOWS])


def reasons(tags, servers, status=None, owned=True):
    """`servers` has the UIDs of the SparkConnects named sql, or is None if they cannot be listed."""
    items = []

    def add(manifest, uid):
        manifest["metadata"] |= {"namespace": "etl", "uid": uid, "resourceVersion": "1"}
        items.append(item_from(Kind(manifest["kind"]), decode_object(msgspec.json.encode(manifest))))
        return manifest

    resource = thing(Kind.CONNECT, "sql")
    resource["metadata"]["uid"] = "first"
    owners = [owner(resource)] * owned
    of_pod = tags | spark_labels("sql", labels.SERVER_ROLE)
    pod = add(thing(Kind.POD, "pod", of_pod, owners, status or {"phase": "Running"}), "pod")
    add(thing(Kind.SERVICE, "front", tags, owners), "front")
    add(thing(Kind.CONFIG_MAP, "conf", of_pod, [owner(pod)]), "conf")
    add(thing(Kind.CONFIG_MAP, "users-own", owners=owners), "users-own")
    add(executor("sql", tags, [owner(pod)]), "executor")
    add(executor_config("sql", [owner(pod)]), "executor-conf")
    known = None if servers is None else {uid: Key("etl", "sql", uid) for uid in servers}
    inventory = Inventory(list(filter(may_belong_to_spark, items)), [], servers=known)
    return {each.item.uid: each.reason for each in classify(inventory, Retention(), time.time())}


@either
def test_nothing_of_a_live_server_is_reported(tags):
    assert reasons(tags, ["first"]) == {}


@either
def test_a_failed_pod_stays_for_its_server_but_its_executors_are_over(tags):
    found = reasons(tags, ["first"], ended(exit_code=1))
    assert found == dict.fromkeys(["executor", "executor-conf"], Leak.DriverFinished)


@either
@pytest.mark.parametrize("servers", [[], ["another of the same name"]])
def test_what_a_deleted_server_owns_has_leaked_even_if_it_runs(tags, servers):
    assert reasons(tags, servers) == dict.fromkeys(["pod", "front"], Leak.ServerGone)


@either
def test_without_proof_a_server_is_left_alone(tags):
    assert reasons(tags, None) == dict.fromkeys(["pod", "front"], Spared.ServerUnknown)
    assert reasons(tags, [], owned=False) == {}
