"""G11, checked against the pods that exist and against what each job truly needs."""

from dataclasses import dataclass

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.simulation.api_server import OPERATOR, seconds
from tests.simulation.cluster import is_driver, is_executor
from tests.simulation.teams import cores_of, ticket_of

# For watches that lag, requests that fail, and an operator that starts anew.
_SLACK = 12.0
_LOOKS_EVERY = 2.0


@dataclass
class Job:
    executors: int
    # None never ends.
    run_time: float | None
    cores: int = 1
    least: int = 1
    sidecar: int = 0
    team: str = ""
    capped: bool = False
    external: bool = False
    always: bool = False

    def needs(self, executors):
        return 1 + self.sidecar + executors * (self.cores + self.sidecar)


def _rank(run):
    ticket = ticket_of(run)
    return -ticket.get("priority", 0), seconds(ticket["since"]), ticket["order"]


class Queueing:
    """Reports to the world's guarantees. `jobs` has every application, by name."""

    def __init__(self, teams, jobs, cap):
        self._teams, self._world, self._jobs, self._cap = teams, teams.world, jobs, cap
        self._patience = teams.world.settings.queue_patience
        self._runs = {}
        self._waits_since = {}
        self._admitted_at = {}
        self._has_worked = set()
        self._quotas = [(self._world.now, teams.cores)]
        # Since when each thing that may not last has been so.
        self._since = {}
        teams.server.listeners.append(self._changed)
        self._world.soon(self._look)

    def _require(self, holds, violation):
        self._world.guarantees.require(holds, f"G11: {violation}")

    def _quotas_since(self, at):
        before = [cores for since, cores in self._quotas if since <= at - _SLACK][-1:]
        return before + [cores for since, cores in self._quotas if since > at - _SLACK]

    def _changed(self, change):
        old, new, now = change.old, change.new, self._world.now
        if new.kind is Kind.QUOTA and self._teams.cores not in (None, self._quotas[-1][1]):
            self._quotas.append((now, self._teams.cores))
        elif is_executor(new):
            self._has_worked.update(new.owners)
        elif is_driver(new) and not old:
            self._check_booking(new.labels[labels.APP_NAME])
        elif new.kind is Kind.APPLICATION and old:
            self._ticket_changed(new, ticket_of(old), ticket_of(new), change.by)

    def _ticket_changed(self, run, old, new, by):
        self._runs[run.name] = run
        if "driver" not in new:
            del self._runs[run.name]
        if new.get("admitted") and not old.get("admitted"):
            self._admitted_at[run.name] = self._world.now
            self._check_order(run)
        if "driver" in new and not new.get("admitted"):
            self._waits_since.setdefault(run.name, self._world.now)
        else:
            self._waits_since.pop(run.name, None)
        if new.get("admitted") and new.get("executors", 0) > old.get("executors", 0) * old.get("admitted", 0):
            self._since.pop("idle", None)
        if any(name in new and new[name] != old.get(name) for name in ("stop", "keep")):
            # Whoever then loses the race for the room has as long again.
            self._since = {key: at for key, at in self._since.items() if key[0] != "starved"}
        if "stop" in new and "stop" not in old:
            self._require(old.get("stage") != "Working", f"{run} is stopped although it has had executors")
        if self._jobs[run.name].always and old.get("stage") == "Working" and by == OPERATOR:
            self._require(new.get("admitted"), f"the stream {run} has lost its room")

    def _check_booking(self, name):
        """No driver is made unless what it and the others have reserved fits, at their true sizes."""
        with_drivers = {each.labels[labels.APP_NAME] for each in self._teams.pods.values() if is_driver(each)}
        tickets = {each: ticket_of(self._runs[each]) for each in with_drivers & self._runs.keys()}
        if name in tickets and not self._jobs[name].external and "lentAbove" not in tickets[name]:
            ours = {each: ticket for each, ticket in tickets.items() if not self._jobs[each].external}
            reserved = sum(self._jobs[each].needs(e.get("executors", 0)) for each, e in ours.items())
            quota = max(self._quotas_since(self._admitted_at[name]))
            self._require(reserved <= quota, f"{sorted(ours)} have reserved {reserved} of {quota} cores")

    def _check_order(self, run):
        job, now = self._jobs[run.name], self._world.now
        ahead = [self._runs[name] for name in self._waits_since if _rank(self._runs[name]) < _rank(run)]
        overtaken = any("overtakenAt" in ticket_of(each) for each in ahead)
        for other in (each for each in ahead if now > self._waits_since[each.name] + _SLACK):
            its = self._jobs[other.name]
            too_large = its.needs(its.least) > min(self._quotas_since(now))
            shares = its.team != job.team and _rank(other)[0] == _rank(run)[0]
            elsewhere = its.capped > job.capped or job.external
            self._require(too_large or overtaken or shares or elsewhere, f"{run} went before {other}")

    def _look(self):
        self._world.loop.call_later(_LOOKS_EVERY, self._look)
        teams, lasting = self._teams, {}
        if teams.cores is None:
            return
        drivers = {
            each.labels[labels.APP_NAME]: each
            for each in teams.pods.values()
            if is_driver(each) and each.phase == "Running" and not each.deleting
        }
        executors = {name: teams.executors(name) for name in drivers}
        free = teams.cores - teams.used
        capped = sum(
            cores_of(each)
            for each in teams.pods.values()
            if (job := self._jobs.get(each.labels.get(labels.APP_NAME))) and job.capped
        )
        if capped > self._cap:
            lasting["cap"] = _SLACK, f"the capped team holds {capped} cores"
        for name in self._waits_since:
            job = self._jobs[name]
            # A driver that runs is owed one executor.
            owed = sum(self._executor(each) for each, count in executors.items() if not count)
            if job.needs(job.least) <= min(free - owed, self._cap - capped if job.capped else free):
                doublings = max(ticket_of(each).get("overtaken", 0) for each in self._runs.values())
                limit = self._patience * 2**doublings + _SLACK
                lasting["idle"] = limit, f"{free} cores stand idle while {name} waits"
        for name, count in executors.items():
            if not count and free + self._to_be_had(name, drivers, executors) >= self._executor(name):
                lasting["starved", name] = 4 * self._patience, f"{name} is refused all executors"
        self._since = {key: self._since.get(key, self._world.now) for key in lasting}
        for key, (limit, words) in lasting.items():
            self._require(self._world.now - self._since[key] <= limit, f"for over {limit} s, {words}")

    def _executor(self, name):
        return self._jobs[name].needs(1) - self._jobs[name].needs(0)

    def _to_be_had(self, starved, drivers, executors):
        """From others' surplus executors, and from drivers that have never had one."""
        cores = 0
        for name in (drivers.keys() & self._runs.keys()) - {starved}:
            if not self._jobs[name].external:
                reserved = max(ticket_of(self._runs[name]).get("executors", 0), 1)
                cores += max(executors[name] - reserved, 0) * self._executor(name)
                cores += cores_of(drivers[name]) * (drivers[name].uid not in self._has_worked)
        return cores if not self._jobs[starved].external else -1000
