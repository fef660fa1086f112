"""Many applications in one namespace with a quota, in virtual time. Every pod asks for one core."""

from ray_operator.model import labels
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind
from tests.simulation.api_server import CLUSTER, NAMESPACE, OPERATOR, USER
from tests.simulation.cluster import is_driver, is_executor
from tests.support.applications import merged, spark_application

PRIORITIES = {"high": 1000, "low": -10}


class Teams:
    """Stands in for quota admission, the quota controller and priority admission, and checks G11."""

    def __init__(self, world, cores=None, run_time=None):
        self.world, self.server, self.cores = world, world.server, cores
        self.admissions = []
        self._run_time = run_time
        self._timed = set()
        self._create, self.server.create = self.server.create, self._create_within_quota
        self.server.admission.append(self._tell_priority)
        self.server.listeners.append(self._changed)
        if cores is not None:
            quota = {
                "kind": "ResourceQuota",
                "metadata": {"name": "compute"},
                "spec": {"hard": {"cpu": str(cores)}},
            }
            self.server.create(quota, USER)
            world.run(2)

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

    def _pods(self):
        return [each for each in self.server.all(Kind.POD) if each.phase in ("Pending", "Running")]

    def _create_within_quota(self, body, by):
        if body["kind"] == "Pod" and self.cores is not None and len(self._pods()) >= self.cores:
            if by == OPERATOR:
                raise ApiError(403, "exceeded quota: compute")
            # Spark asks again when something changes.
            return None
        return self._create(body, by)

    def _tell_priority(self, call):
        for name, value in PRIORITIES.items():
            if "dryRun" in call.params and b'"priority":' in call.body and f'"{name}"'.encode() in call.body:
                raise ApiError(403, f"priority admission controller computed {value} from the given name")

    def _changed(self, change):
        old, new = change.old, change.new
        if new.kind is Kind.POD:
            if quota := self.server.get(Kind.QUOTA, "compute"):
                self.server.patch(quota, {"status": {"used": {"cpu": str(len(self._pods()))}}}, CLUSTER)
            self._start_work(new)
        elif new.kind is Kind.APPLICATION and old and _admitted(new) and not _admitted(old):
            self.admissions.append(new.name)
            holders = [
                each for each in self.server.all(Kind.APPLICATION) if _admitted(each) and not each.deleting
            ]
            reserved = sum(1 + each.status["queue"].get("executors", 0) for each in holders)
            fits = self.cores is None or reserved <= self.cores
            self.world.guarantees.require(fits, f"G11: {holders} have reserved {reserved} cores")

    def _start_work(self, pod):
        """A job gets nowhere without an executor."""
        if self._run_time and is_executor(pod) and pod.owners and pod.owners[-1] not in self._timed:
            self._timed.add(pod.owners[-1])
            self.world.loop.call_later(
                self._run_time(pod.labels[labels.APP_NAME]), self._end_work, pod.owners[-1]
            )

    def _end_work(self, uid):
        for pod in self._pods():
            if pod.uid == uid and is_driver(pod) and pod.phase == "Running":
                self.world.cluster.exit(pod, 0)


def _admitted(application):
    return application.status.get("queue", {}).get("admitted", False)
