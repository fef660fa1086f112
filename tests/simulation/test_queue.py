"""G11 under mixes of ordinary trouble. Each of the queue's rules is shown to be needed."""

import itertools
import random
from functools import partial

import pytest

from ray_operator.kinds.queue import admission, reservations
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.run.admit import tickets
from ray_operator.run.settings import RunSettings
from ray_operator.spark.inputs import RunInputs
from tests.simulation.network import Fault
from tests.simulation.queueing import Job, Queueing
from tests.simulation.teams import Teams
from tests.simulation.world import simulated_world

PATIENCE, CORES, CAP = 20, 14, 5
RETRIED = {"type": "OnFailure", "onFailureRetries": 9, "onFailureRetryInterval": 1}


class Day:
    """Each trouble adds its jobs and its mishaps. In the end, every job that can end must have done so."""

    def __init__(self, world, seed):
        self.world, self.chance, self.jobs = world, random.Random(seed), {}
        self.awaited = []
        self.teams = Teams(world, CORES, lambda name: self.jobs[name].run_time)
        self.teams.sidecar = lambda tags: self.jobs[tags[labels.APP_NAME]].sidecar
        self._numbers = itertools.count()
        Queueing(self.teams, self.jobs, CAP)

    def submit(self, kind, job, spec=None, priority=None, awaited=True):
        name = f"{kind}-{next(self._numbers)}"
        self.jobs[name] = job
        self.awaited += [name] * (awaited and job.run_time is not None)
        tags = {"team": job.team, "capped": str(job.capped)}
        if job.external:
            tags[labels.KUEUE_QUEUE] = "unmanaged"
        self.teams.submit(
            name,
            executors=job.executors,
            priority=priority,
            labels=tags,
            annotations={labels.OURS + "min-executors": str(job.least)} if job.least > 1 else None,
            spec={"executor": {"cores": job.cores}, "timeToLiveSeconds": None if awaited else 0}
            | (spec or {}),
        )
        return name

    def at(self, earliest, latest, action):
        self.world.loop.call_later(self.chance.uniform(earliest, latest), action)

    def job(self, **more):
        return Job(self.chance.randint(1, 4), self.chance.uniform(10, 40), **more)

    def streams(self):
        """Endless jobs, one of which crashes, beside jobs that want more than is left or than there is."""
        stream = self.submit(
            "stream", Job(1, None, always=True), {"restartPolicy": RETRIED | {"type": "Always"}}
        )
        self.submit("stream", Job(1, None), {"restartPolicy": RETRIED})
        for executors in (CORES - 2, 500):
            self.at(3, 10, partial(self.submit, "large", Job(executors, 30)))
        self.at(12, 18, partial(self._crash, stream))

    def crowd(self):
        """Small jobs that outlast the patience never stop coming, and one cannot start beside any."""

        def submit_gang():
            room = CORES - sum(each.needs(1) for each in self.jobs.values() if each.run_time is None)
            self.submit("gang", Job(room - 1, 20, least=room - 1))

        self._keep_coming("")
        self.at(30, 35, submit_gang)

    def shares(self):
        """One team has endless jobs, and the other never runs out of short ones."""
        self.teams.policy("shares", queue={"shareBy": "team"})
        for _ in range(4):
            self.submit("endless", Job(1, None, team="old"))
        self._keep_coming("new")
        self.at(10, 15, partial(self.submit, "fifth", self.job(team="old")))

    def surplus(self):
        """An endless job takes whatever comes free, also while another's driver is starting."""
        dynamic = {"dynamicAllocation": {"enabled": True, "initialExecutors": 1}}
        greedy = self.submit("greedy", Job(1, None), dynamic)
        slow = self.submit("slow", self.job())
        self.teams.unschedulable.add(slow)
        self.at(4, 6, partial(self._demand, greedy, 50))
        self.at(8, 12, partial(self._schedule, slow))
        self.at(40, 50, partial(self.submit, "late", self.job()))

    def no_node(self):
        name = self.submit("unschedulable", Job(CORES - 2, 10))
        self.teams.unschedulable.add(name)
        self.at(3, 6, partial(self.submit, "job", self.job()))
        self.at(4 * PATIENCE, 6 * PATIENCE, partial(self._schedule, name))

    def sidecars(self):
        for _ in range(5):
            self.submit("meshed", Job(1, self.chance.uniform(10, 30), sidecar=2))

    def changing_quota(self):
        """It shrinks to what the drivers use before they have started, and is later absent for a moment."""
        names = [
            self.submit("job", Job(2, 10), {"restartPolicy": RETRIED} if self.chance.random() < 0.5 else None)
            for _ in range(4)
        ]
        self.teams.unschedulable.update(names)
        self.at(4, 5, lambda: self.teams.quota(max(self.teams.used, 4)))
        for name in names:
            self.at(6, 7, partial(self._schedule, name))
        self.at(6 * PATIENCE, 6 * PATIENCE, partial(self.teams.quota, CORES))

    def caps(self):
        selector = {"matchLabels": {"capped": "True"}}
        self.teams.policy("caps", selector=selector, queue={"maxResources": {"cpu": str(CAP)}})
        for executors, external in ((30, False), (2, True), (3, True), (1, False)):
            self.at(0, 5, partial(self.submit, "capped", Job(executors, 20, capped=True, external=external)))

    def priorities(self):
        for priority in (None, "high") * 2:
            job = self.job(cores=self.chance.randint(1, 2))
            self.at(0, 40, partial(self.submit, "job", job, priority=priority))

    def faults(self):
        for _ in range(12):
            mishap = self.chance.choice([*Fault, self._restart])
            self.world.network.plan(self.chance.randrange(40), mishap)

    def _keep_coming(self, team):
        waiting = [e for e in self.world.server.all(Kind.APPLICATION) if e.state in ("", "SUBMITTED")]
        if sum(each.name.startswith(f"small{team}") for each in waiting) < 2:
            job = Job(1, self.chance.uniform(2, 4) * PATIENCE, team=team)
            self.submit(f"small{team}", job, awaited=False)
        self.at(2, 4, partial(self._keep_coming, team))

    def _restart(self):
        if self.world.processes:
            self.world.restart_operator()

    def _crash(self, name):
        if (driver := self.world.server.get(Kind.POD, f"{name}-driver")) and driver.phase == "Running":
            self.world.cluster.exit(driver, 1)

    def _demand(self, name, executors):
        self.teams.demand[name] = executors
        self.world.cluster.wake()

    def _schedule(self, name):
        self.teams.unschedulable.discard(name)
        self.world.cluster.wake()


def simulate(seed, troubles):
    with simulated_world(RunSettings(queue_patience=PATIENCE, keep_succeeded_driver=0)) as world:
        day = Day(world, seed)
        world.cluster.seconds_to_stop_executor = day.chance.choice([0, 2])
        for trouble in troubles:
            trouble(day)
        world.run(50)
        end = world.now + 30 * PATIENCE * len(troubles)
        while unfinished := [e for e in day.awaited if day.teams[e].state not in ("COMPLETED", "FAILED")]:
            assert world.now < end, f"G11: {unfinished} starve"
            world.run(10)
        for name in day.teams.in_state("FAILED"):
            run = day.teams[name]
            cause = run.status["attemptHistory"][-1]["cause"]
            stopped = cause == "Preempted" and "restartPolicy" not in run.spec
            never_fitted = cause == "ExecutorsRefused" and not run.status.get("executionAttempts")
            assert Day.changing_quota in troubles and (stopped or never_fitted), (
                f"G11: {name} failed: {cause}"
            )


def _nothing(*_):
    return []


def _unmeasured(ticket, _inputs):
    yield from ()
    return ticket


def _without_doubling(survey, since, _doublings=0, decide=admission.is_out_of_patience):
    return decide(survey, since)


# The trouble that needs each rule, the violation that follows without it, and how it is taken out.
RULES = {
    "time decides": (Day.streams, "stand idle", admission, "is_out_of_patience", _nothing),
    "patience grows": (Day.crowd, "starve", admission, "is_out_of_patience", _without_doubling),
    "being passed counts": (Day.shares, "starve", admission, "count_passing", _nothing),
    "the head gets surplus": (Day.surplus, "starve", admission, "reclaim", _nothing),
    "unused room is lent": (Day.no_node, "stand idle", reservations, "lend", _nothing),
    "a stream keeps its room": (Day.streams, "lost its room", tickets, "between_attempts", tickets.only_age),
    "sizes are measured": (Day.sidecars, "have reserved", tickets, "measured", _unmeasured),
    "surplus is taken back": (Day.surplus, "(refused all|starve)", reservations, "reclaim", _nothing),
    "drivers are stopped": (Day.changing_quota, "refused all", reservations, "stop_drivers", _nothing),
    "a cap is a cap": (Day.caps, "capped team holds", RunInputs, "within", lambda inputs, _: inputs),
}
TROUBLES = list(dict.fromkeys(trouble for trouble, *_ in RULES.values()))


@pytest.mark.parametrize("trouble", TROUBLES, ids=lambda each: each.__name__)
def test_g11_holds_through_each_trouble(trouble):
    simulate(0, [trouble])


@pytest.mark.parametrize("rule", RULES)
def test_g11_fails_without_any_one_rule(rule, monkeypatch):
    trouble, violation, *taken_out = RULES[rule]
    monkeypatch.setattr(*taken_out)
    with pytest.raises(AssertionError, match=f"G11: .*{violation}"):
        simulate(0, [trouble])


def mix(seed):
    troubles = random.Random(seed).sample(TROUBLES, 3)
    # Its endless jobs would leave some of the others no room, however the queue decided.
    if Day.shares in troubles:
        troubles = [each for each in troubles if each not in (Day.streams, Day.sidecars)]
    return [*troubles, Day.priorities, Day.faults]


@pytest.mark.parametrize("seed", range(1, 4))
def test_g11_holds_through_mixed_troubles_and_faults(seed):
    simulate(seed, mix(seed))
