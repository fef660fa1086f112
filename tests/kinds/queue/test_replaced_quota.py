"""G11 while a quota is deleted and made again."""

import pytest

from ray_operator.model.kinds import Kind
from tests.simulation.api_server import CLUSTER, USER
from tests.simulation.teams import Teams, ticket_of
from tests.support.applications import spark_connect


def make_quota(world, name, **more):
    body = {"kind": "ResourceQuota", "metadata": {"name": name}, "spec": {"hard": {"cpu": "4"}}}
    return world.server.create(body | more, USER)


@pytest.mark.parametrize("waiters", [["b"], []])
def test_g11_a_newcomer_queues_while_the_quota_is_absent(world, waiters):
    teams = Teams(world, cores=4)
    teams.submit("a", *waiters)
    world.run(5)
    teams.quota(None)
    world.run(1)
    teams.submit("new")
    world.server.create(spark_connect("sql", executor={"instances": 2}), USER)
    world.run(3)
    assert "is gone" in teams.message("new") and ticket_of(teams["a"])["admitted"]
    teams.quota(4)
    world.run(300)
    assert teams.admissions == ["a"] and teams.used == 3
    teams.finish("a")
    assert teams.in_state("RUNNING") == [*waiters, "new"][:1]


def test_g11_a_replacement_admits_nobody_before_its_use_is_counted(world):
    teams = Teams(world, cores=4)
    teams.other_pod("x")
    teams.other_pod("y")
    teams.submit("b")
    world.run(5)
    teams.quota(None)
    world.run(3)
    quota = make_quota(world, "compute", status={})
    world.run(3)
    world.server.patch(quota, {"status": {"used": {"cpu": "2"}}}, CLUSTER)
    world.run(60)
    assert not teams.admissions


def test_a_newcomer_too_large_for_a_deleted_quota_starts_once_that_stays_away(world):
    teams = Teams(world, cores=4)
    teams.quota(None)
    world.run(1)
    teams.submit("large", spec={"driver": {"cores": 8}})
    world.run(35)
    assert teams.executors("large") == 2 and not ticket_of(teams["large"])
    teams.submit("later")
    world.run(3)
    assert teams.executors("later") == 2 and teams.admissions == ["large"]


def test_tickets_name_the_quota_that_replaced_theirs(world):
    teams = Teams(world, cores=4)
    teams.submit("a", "b", "c")
    world.server.create(spark_connect("sql", executor={"instances": 2}), USER)
    world.run(5)
    teams.quota(None)
    make_quota(world, "q2", status={"used": {"cpu": "3"}})
    world.run(40)
    runs = [*world.server.all(Kind.APPLICATION), *world.server.all(Kind.CONNECT)]
    assert [ticket_of(each)["caps"] for each in runs] == [["quota q2"]] * 4
    assert all("in quota q2" in teams.message(name) for name in "bc")
