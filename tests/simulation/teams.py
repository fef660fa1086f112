"""Many applications in one namespace with a quota of cores, in virtual time."""

import random

import msgspec

from ray_operator.engine.effects import Verb
from ray_operator.model import labels
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind
from ray_operator.model.quantities import quantity_value
from tests.simulation.api_server import CLUSTER, NAMESPACE, OPERATOR, USER, Stored
from tests.simulation.cluster import is_driver, is_executor
from tests.support.applications import merged, spark_application

PRIORITIES = {"high": 1000, "low": -10}
_DYNAMIC = "spark.dynamicAllocation."


def ticket_of(run):
    return run.status.get("queue", {})


def cores_of(pod):
    """One with no containers stands for a pod of one core."""
    requests = (each.get("resources", {}).get("requests", {}) for each in pod.spec.get("containers", ()))
    return int(sum(quantity_value(str(each.get("cpu", 0))) for each in requests)) or 1


def _container(name, cores):
    return {"name": name, "resources": {"requests": {"cpu": str(cores)}}}


class Teams:
    """Stands in for the admission plugins, the quota controller, a webhook and Spark's allocator."""

    def __init__(self, world, cores=None, run_time=None):
        self.world, self.server, self.cores = world, world.server, None
        self.admissions = []
        # Given a pod's labels: the cores of the sidecar that a webhook adds.
        self.sidecar = lambda _: 0
        self.webhook_sees_dry_runs = True
        self.default_priority = 0
        # By name, what an application with dynamic allocation has work for.
        self.demand = {}
        self.unschedulable = set()
        # By UID, the pods that count against the quota.
        self.pods = {}
        self._run_time = run_time
        self._timed = set()
        self._executor_cores = {}
        self._chance = random.Random(0)
        self._create, self.server.create = self.server.create, self._create_within_quota
        self._serve, self.server.serve = self.server.serve, self._serve_dry_runs
        self.server.listeners.append(self._changed)
        world.cluster.has_node = lambda pod: pod.labels.get(labels.APP_NAME) not in self.unschedulable
        world.cluster.executors_wanted = self._executors_wanted
        if cores is not None:
            self.quota(cores)
            world.run(2)

    def quota(self, cores):
        """None deletes it."""
        self.cores, stored = cores, self.server.get(Kind.QUOTA, "compute")
        body = {"spec": {"hard": {"cpu": str(cores)}}, "status": {"used": {"cpu": str(self.used)}}}
        if cores is None:
            self.server.delete(stored, USER)
        elif stored:
            self.server.patch(stored, body, USER)
        else:
            self.server.create({"kind": "ResourceQuota", "metadata": {"name": "compute"}, **body}, USER)

    def policy(self, name="rules", **spec):
        if stored := self.server.get(Kind.POLICY, name):
            self.server._update(stored, stored.body | {"spec": spec}, USER)
        else:
            self.server.create({"kind": "SparkPolicy", "metadata": {"name": name}, "spec": spec}, USER)
        self.world.run(0.5)

    def submit(self, *names, priority=None, spec=None, **options):
        spec = merged({"driver": {"priorityClassName": priority}} if priority else {}, spec or {})
        for name in names:
            self.server.create(spark_application(name, NAMESPACE, spec=spec, **options), USER)

    def other_pod(self, name):
        return self.server.create({"kind": "Pod", "metadata": {"name": name}}, USER)

    def __getitem__(self, name):
        return self.server.get(Kind.APPLICATION, name)

    def finish(self, name, exit_code=0):
        self.world.cluster.exit(self.server.get(Kind.POD, f"{name}-driver"), exit_code)
        self.world.run(5)

    def in_state(self, state):
        return sorted(each.name for each in self.server.all(Kind.APPLICATION) if each.state == state)

    def message(self, name):
        return self[name].status["applicationState"].get("errorMessage", "")

    def executors(self, name):
        ours = (each for each in self.pods.values() if each.labels.get(labels.APP_NAME) == name)
        return sum(is_executor(each) and not each.deleting for each in ours)

    @property
    def used(self):
        return sum(map(cores_of, self.pods.values()))

    def _executors_wanted(self, driver, properties):
        self._executor_cores[driver.uid] = properties.get("spark.executor.cores", "1")
        keys = ("spark.executor.instances", f"{_DYNAMIC}initialExecutors")
        count, name = max(int(properties.get(key, 0)) for key in keys), driver.labels.get(labels.APP_NAME)
        if properties.get(f"{_DYNAMIC}enabled") == "true":
            count = min(self.demand.get(name, count), int(properties.get(f"{_DYNAMIC}maxExecutors", 2**31)))
        has = sum(driver.uid in each.owners and not each.deleting for each in self.pods.values())
        if count > has and self.cores and self.used < self.cores and self._chance.random() < 0.4:
            # Drivers do not ask in step, so any of them may win a race for room.
            self.world.cluster.wake()
            return has
        # Like Spark, it asks for a batch at a time.
        return min(count, has + 5)

    def _admit(self, body, dry_run=False):
        pod = Stored(body)
        if is_executor(pod) and not pod.spec:
            body = body | {
                "spec": {"containers": [_container("spark", self._executor_cores[pod.owners[-1]])]}
            }
        if "spec" in body:
            spec = body["spec"]
            priority = PRIORITIES.get(spec.get("priorityClassName"), self.default_priority)
            if spec.get("priority", priority) != priority:
                raise ApiError(403, f"priority admission controller computed {priority} from the given name")
            added = self.sidecar(pod.labels) if self.webhook_sees_dry_runs or not dry_run else 0
            containers = [*spec["containers"], *[_container("sidecar", added)] * bool(added)]
            body = body | {"spec": spec | {"priority": priority, "containers": containers}}
        cores = cores_of(Stored(body))
        if self.cores is not None and self.used + cores > self.cores:
            figures = f"requested: cpu={cores}, used: cpu={self.used}, limited: cpu={self.cores}"
            raise ApiError(403, f"exceeded quota: compute, {figures}")
        return body

    def _serve_dry_runs(self, call):
        answer = self._serve(call)
        if (call.verb, call.kind) == (Verb.CREATE, Kind.POD) and "dryRun" in call.params:
            return msgspec.json.encode(self._admit(msgspec.json.decode(answer), dry_run=True))
        return answer

    def _create_within_quota(self, body, by):
        if body["kind"] != "Pod":
            return self._create(body, by)
        try:
            admitted = self._admit(body)
        except ApiError:
            if by == OPERATOR:
                raise
            # Spark asks again when something changes.
            return None
        return self._create(admitted, by)

    def _changed(self, change):
        old, new = change.old, change.new
        if new.kind is Kind.POD:
            self.pods.pop(new.uid, None)
            if new.phase in ("Pending", "Running") and not change.removed:
                self.pods[new.uid] = new
            if quota := self.server.get(Kind.QUOTA, "compute"):
                self.server.patch(quota, {"status": {"used": {"cpu": str(self.used)}}}, CLUSTER)
            self._start_work(new)
            if change.by == OPERATOR and is_executor(new) and new.deleting and not old.deleting:
                self._check_taken_back(new)
        elif new.kind is Kind.APPLICATION and old and _admitted(new) and not _admitted(old):
            self.admissions.append(new.name)

    def _check_taken_back(self, pod):
        run = self[pod.labels.get(labels.APP_NAME)]
        if run and run.state == "RUNNING" and not run.deleting:
            kept = self.executors(run.name) >= ticket_of(run).get("keep", 1)
            self.world.guarantees.require(kept, f"G11: {run} lost {pod}, which it was to keep")

    def _start_work(self, pod):
        """A job gets nowhere without an executor. With a run time of None, it never ends."""
        if self._run_time and is_executor(pod) and pod.owners and pod.owners[-1] not in self._timed:
            self._timed.add(pod.owners[-1])
            if (seconds := self._run_time(pod.labels.get(labels.APP_NAME))) is not None:
                self.world.loop.call_later(seconds, self._end_work, pod.owners[-1])

    def _end_work(self, uid):
        if (pod := self.pods.get(uid)) and is_driver(pod) and pod.phase == "Running":
            self.world.cluster.exit(pod, 0)


def _admitted(application):
    return ticket_of(application).get("admitted", False)
