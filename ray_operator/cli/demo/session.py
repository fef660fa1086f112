"""The demo's course: start everything, apply the manifests, watch them, and check that nothing is left."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import ray_operator
from ray_operator.cli.demo.display import Display
from ray_operator.cli.demo.fleet import lively_fleet
from ray_operator.cli.demo.keep import keep_up
from ray_operator.cli.demo.progress import Progress, leftovers, refresh
from ray_operator.cli.demo.schedules import with_schedules_as_runs
from ray_operator.cli.demo.servers import described, is_settled, servers_in
from ray_operator.cli.output import print_warnings
from ray_operator.client.documents import Document, load_documents
from ray_operator.model.errors import OperatorError
from ray_operator.model.kinds import API_VERSION, Kind
from ray_operator.model.server import READY, SUSPENDED
from ray_operator.model.status.fields import State
from ray_operator.sandbox.assets import cache_directory
from ray_operator.sandbox.client import KubeClient, RequestError, kind_of
from ray_operator.sandbox.control_plane import ControlPlane
from ray_operator.sandbox.operator_process import OperatorProcess
from ray_operator.sandbox.prerequisites import placeholders
from ray_operator.sandbox.simulator.behaviour import BehaviourError, behaviour_of
from ray_operator.sandbox.simulator.process import Simulator

_POLL_SECONDS = 0.2
_DRIVER_RETENTION = "2s"
_EXAMPLE_TO_SUSPEND = "suspend"
# Long enough to be read in the table.
_PAUSE_SECONDS = 1.5


def examples_folder() -> Path:
    """Inside the package when installed from a wheel, and beside it in a checkout."""
    package = Path(ray_operator.__file__).parent
    return package / "examples" if (package / "examples").is_dir() else package.parent / "examples"


def run_demo(files: Sequence[Path], timeout: float, keep: bool = False) -> int:
    given = lively_fleet() if keep and not files else load_documents(files or [examples_folder()])
    print_warnings(warning for document in given for warning in document.warnings)
    documents, schedules = with_schedules_as_runs(given)
    _check(documents)
    if keep:
        # There is time for schedules to tick.
        documents, schedules = given, []
    for document in documents:
        # The sandbox has neither the owners nor the controllers that these refer to.
        for field in ("ownerReferences", "finalizers"):
            document.manifest["metadata"].pop(field, None)
    with ExitStack() as stack:
        display = stack.enter_context(Display())
        for line in schedules:
            display.say(line)
        display.say(
            f"Starting etcd and a Kubernetes API server (a first run installs them in {cache_directory()})"
        )
        control_plane = stack.enter_context(ControlPlane())
        if not control_plane.collects_garbage:
            display.say(
                "There is no kube-controller-manager, so what Kubernetes would collect is not checked"
            )
        everyone, problems = _apply(control_plane.client, documents, display)
        if everyone or keep or servers_in(control_plane.client):
            display.say("Starting simulated nodes, and the operator on Ray")
            operator = OperatorProcess(
                control_plane.operator_kubeconfig,
                autostart=False,
                shards=1,
                dedicated_actors=2,
                keep_succeeded_driver="1h" if keep else _DRIVER_RETENTION,
                keep_failed_driver="24h" if keep else _DRIVER_RETENTION,
            )
            stack.enter_context(operator).start(wait=False)
            simulator = stack.enter_context(Simulator(control_plane))
            operator.wait_until_ready()
            if keep:
                for problem in problems:
                    display.say(problem, "red")
                keep_up(control_plane, operator, simulator, display)
                return 1 if problems else 0
            session = _Session(control_plane, [operator.check, simulator.check], display, everyone, timeout)
            problems += session.run(scripted=not files)
        display.close_table()
        for problem in problems:
            display.say(problem, "red")
    return 1 if problems else 0


def _check(documents: list[Document]) -> None:
    applications = [document for document in documents if document.is_application]
    if not any(map(_is_workload, documents)):
        kinds = sorted({"{1} ({0})".format(*kind_of(document.manifest)) for document in documents})
        raise OperatorError(f"no SparkApplication or SparkConnect to run; found only {', '.join(kinds)}")
    for document in applications:
        if (version := document.manifest["apiVersion"]) != API_VERSION:
            raise OperatorError(f"{document}: apiVersion must be {API_VERSION}, not {version}")
        for role in ("driver", "executor"):
            try:
                # Any other shape is for the API server to refuse.
                with suppress(AttributeError, KeyError, TypeError):
                    behaviour_of(document.manifest["spec"][role]["annotations"], 1, driver=True)
            except BehaviourError as error:
                raise OperatorError(f"{document}: spec.{role}.annotations: {error}") from None


def _is_workload(document: Document) -> bool:
    return document.is_application or document.is_schedule or document.is_server


def _apply(
    client: KubeClient, documents: list[Document], display: Display
) -> tuple[list[Progress], list[str]]:
    everyone, problems = [], []
    # Applications last, so that no placeholder takes the name of something that the files bring.
    for document in sorted(
        documents,
        key=lambda each: (_is_workload(each), each.manifest["kind"] != "Namespace"),
    ):
        try:
            if client.is_namespaced(kind_of(document.manifest)):
                client.create_namespace(document.namespace)
            if not _is_workload(document):
                client.ensure(document.manifest, document.namespace, fieldValidation="Strict")
                continue
            created = client.create(document.manifest, document.namespace, fieldValidation="Strict")
        except RequestError as error:
            problems.append(f"{document} was rejected: {error}")
            continue
        if document.is_application:
            everyone.append(Progress(document, created))
        for placeholder in placeholders(created):
            # A name that is not valid fails the application, whose message then names the field.
            with suppress(RequestError):
                if client.ensure(placeholder, document.namespace):
                    display.say(
                        f"Created a placeholder for {placeholder['kind']} {placeholder['metadata']['name']}"
                    )
    return everyone, problems


class _Session:
    def __init__(
        self,
        control_plane: ControlPlane,
        health_checks: list[Callable[[], None]],
        display: Display,
        everyone: list[Progress],
        timeout: float,
    ) -> None:
        self._client = control_plane.client
        self._collects_garbage = control_plane.collects_garbage
        self._health_checks = [control_plane.check, *health_checks]
        self._display = display
        self._everyone = everyone
        self._timeout = timeout

    def run(self, *, scripted: bool) -> list[str]:
        """Returns what went wrong."""
        if scripted:
            self._suspend_and_resume(
                next(each for each in self._everyone if each.name == _EXAMPLE_TO_SUSPEND)
            )
        unsettled = list(self._everyone)
        for _ in self._looks():
            if not (unsettled := [each for each in unsettled if not each.settled]):
                break
        problems = [f"{each.document} failed: {each.error}" for each in self._everyone if each.failed]
        problems += [
            f"{each.document} is still {each.state or 'NEW'} after {self._timeout:g} s. {each.error}".rstrip()
            for each in unsettled
        ]
        problems += self._await_servers()
        if left := self._delete_all():
            return [*problems, f"Left behind: {', '.join(left)}"]
        self._display.close_table()
        self._display.say("Nothing is left: no driver, executor, service or ingress", "green")
        return problems

    def _await_servers(self) -> list[str]:
        servers = servers_in(self._client)
        for _ in self._looks():
            if all(map(is_settled, servers)):
                break
            servers = servers_in(self._client)
        for server in servers:
            if server.state in (READY, SUSPENDED):
                self._display.say(described(server))
        return [described(server) for server in servers if server.state not in (READY, SUSPENDED)]

    def _suspend_and_resume(self, example: Progress) -> None:
        steps: list[tuple[Callable[[], bool], bool, str]] = [
            (lambda: example.state is State.RUNNING and example.running_executors > 0, True, "true"),
            (lambda: example.state is State.SUSPENDED and example.settled, False, "false"),
        ]
        for is_due, suspend, spelled in steps:
            due_at = None
            for now in self._looks():
                if example.state.final:
                    return
                due_at = due_at or (now + _PAUSE_SECONDS if is_due() else None)
                if due_at and now >= due_at:
                    break
            self._display.say(f"Setting spec.suspend to {spelled} on the application {example.name!r}")
            self._client.patch(
                Kind.APPLICATION, example.namespace, example.name, {"spec": {"suspend": suspend}}
            )

    def _delete_all(self) -> list[str]:
        self._display.say("Deleting the applications")
        for each in self._everyone:
            self._client.delete(Kind.APPLICATION, each.namespace, each.name)
        for server in servers_in(self._client):
            self._client.delete(Kind.CONNECT, server.key.namespace, server.key.name)
        kinds = [Kind.APPLICATION, Kind.POD, Kind.SERVICE, Kind.INGRESS]
        if self._collects_garbage:
            kinds += [Kind.CONFIG_MAP, Kind.VOLUME_CLAIM]
        left: list[str] = []
        for _ in self._looks():
            if not (left := leftovers(self._client, kinds)):
                self._look()
                break
        return left

    def _looks(self) -> Iterator[float]:
        """Refreshes and yields the time, until no application has reached a new state for the timeout."""
        reached: set[tuple[str, State]] = set()
        deadline = time.monotonic() + self._timeout
        while True:
            self._look()
            now = time.monotonic()
            if new := {(each.title, each.state) for each in self._everyone} - reached:
                reached |= new
                deadline = now + self._timeout
            yield now
            if now > deadline:
                return
            time.sleep(_POLL_SECONDS)

    def _look(self) -> None:
        for check in self._health_checks:
            check()
        refresh(self._client, self._everyone)
        self._display.show(self._everyone)
