"""What `queue` shows stays true as caps change."""

import msgspec
import pytest

from ray_operator.client.queues import queue_of
from ray_operator.kinds.queue.members import entry_from
from ray_operator.model.kinds import Kind
from ray_operator.model.policy import policy_from
from ray_operator.model.quota import ONE, amount_in_unit_of, quota_from
from ray_operator.model.wire import decode_object
from ray_operator.run.settings import RunSettings, check_options
from tests.simulation.api_server import NAMESPACE, USER
from tests.simulation.teams import Teams

PATIENCE = RunSettings().queue_patience


def shown(world):
    def wires(kind):
        return [decode_object(msgspec.json.encode(each.body)) for each in world.server.all(kind)]

    rules = [
        *map(quota_from, wires(Kind.QUOTA)),
        *(policy_from(check_options, e) for e in wires(Kind.POLICY)),
    ]
    return queue_of(NAMESPACE, rules, map(entry_from, wires(Kind.APPLICATION)))


def test_g11_room_that_was_lent_is_not_shown_as_reserved_twice(world):
    teams = Teams(world)
    teams.policy(queue={"maxResources": {"cpu": "6"}})
    dynamic = {"enabled": True, "initialExecutors": 1, "maxExecutors": 50}
    teams.submit("d", executors=1, spec={"dynamicAllocation": dynamic})
    teams.submit("w2", executors=3)
    world.run(PATIENCE + 10)
    teams.demand["d"] = 50
    world.cluster.wake()
    world.run(30)
    queue = shown(world)
    assert [(e.limit, e.reserved, e.free) for e in queue.uses] == [("6", "6", "0")]
    assert [e.reserved["requests.cpu"] for e in queue.admitted] == ["2", "4"]
    assert "waits for room that it lent in SparkPolicy rules" in queue.admitted[0].note
    teams.finish("w2")
    assert [(e.reserved["requests.cpu"], e.note) for e in shown(world).admitted] == [("6", "")]


def test_the_note_of_a_limited_run_is_true_after_its_cap_is_raised(world):
    teams = Teams(world)
    teams.policy(queue={"maxResources": {"cpu": "4"}})
    teams.submit("job", executors=30)
    world.run(5)
    teams.policy(queue={"maxResources": {"cpu": "40"}})
    world.run(5)
    assert shown(world).admitted[0].note == (
        "it keeps to 3 of its 30 executors: SparkPolicy rules had no more requests.cpu for it when it started"
    )


def test_nothing_speaks_of_a_quota_that_another_has_replaced(world):
    teams = Teams(world, cores=4)
    teams.submit("large", executors=500)
    teams.submit("next", "last")
    world.run(10)
    teams.quota(None)
    teams.cores = 4
    figures = {"spec": {"hard": {"cpu": "4"}}, "status": {"used": {"cpu": "4"}}}
    world.server.create({"kind": "ResourceQuota", "metadata": {"name": "q2"}, **figures}, USER)
    world.run(40)
    queue = shown(world)
    assert "compute" not in repr(queue) and "quota q2 is short" in queue.admitted[0].note


@pytest.mark.parametrize(
    ("executors", "words"), [(500, "more executors than quota compute can hold"), (8, "once large has its")]
)
def test_a_waiter_is_not_told_to_wait_for_what_cannot_happen(world, executors, words):
    teams = Teams(world, cores=10)
    teams.submit("stream", executors=1)
    teams.submit("large", executors=executors)
    world.run(PATIENCE + 10)
    teams.submit("small", executors=1)
    world.run(10)
    assert words in teams.message("small")


def test_an_invalid_policy_is_called_invalid(world):
    Teams(world).policy(queue={"maxResources": {"cpus": "4"}})
    queue = shown(world)
    assert [each.cap for each in queue.uses] == ["SparkPolicy rules (invalid)"]
    (note,) = queue.missing
    assert "SparkPolicy rules is invalid" in note and "cpus" in note


def test_a_run_that_a_shrunk_quota_leaves_without_executors_says_so(world):
    teams = Teams(world, cores=3)
    teams.unschedulable = {"job"}
    teams.submit("job")
    world.run(5)
    teams.other_pod("other")
    teams.quota(2)
    teams.unschedulable.clear()
    world.cluster.wake()
    for seconds in (PATIENCE / 4 + 10, PATIENCE):
        world.run(seconds)
        assert shown(world).admitted[0].note == "a quota has no room for its next executor"


@pytest.mark.parametrize(
    ("limit", "amounts", "texts"),
    [
        (20 * 10**9, [20 * 10**9, 4299 << 20, 0, -5], ["20G", "4.51G", "0", "0"]),
        (1 << 40, [100 << 20], ["0.000095Ti"]),
        (40, [40, 1.5, 0.001], ["40", "1.5", "0.001"]),
        (0, [3 << 30], ["3Gi"]),
    ],
)
def test_a_row_has_the_unit_of_its_limit(limit, amounts, texts):
    assert [amount_in_unit_of(int(each * ONE), limit * ONE) for each in amounts] == texts
