"""A server that runs although status has no record of it, as when Kubeflow's controller started it."""

from ray_operator.controllers.connect.observed import InheritedListed
from ray_operator.controllers.connect.step import ServerStep
from ray_operator.core.effects import Effect, Outcome, send
from ray_operator.model.connect import TOKEN
from ray_operator.model.records import Record, Role
from ray_operator.model.status import Run


def adopt_pod(step: ServerStep) -> None:
    pod, status, resource = step.objects.get(step.driver_name), step.status, step.resource
    if not (pod and pod.role is Role.DRIVER) or resource.suspended:
        return
    # A pod that a webhook has stripped of our labels looks like Kubeflow's.
    inherited = not (pod.run_number or status.run_number or step.refusal_of_run(1))
    # Only a recorded pod can start, so status has lost this one's record.
    if not (inherited or (pod.run_number > status.run_number and pod.phase != "Pending")):
        return
    # Kubeflow's pod is taken to be of today's spec, but it cannot be demanding a token.
    assumed = "open" if inherited and TOKEN in resource.options else resource.spec_hash
    step.update(
        run=Run(driver_uid=pod.uid),
        run_number=max(pod.run_number, 1),
        submission_id=pod.submission_id,
        last_submission_attempt_time=step.timestamp,
        spec_hash=pod.details.spec_hash or assumed,
        policies=None if inherited else step.applied(step.observed.spark_policies, {}),
    )
    step.note_pod("" if inherited else step.options.get(TOKEN, ""), "SparkConnectAdopted")


def label_pod(step: ServerStep, pod: Record) -> Effect[None]:
    """Puts Kubeflow's pod in our watch, and restarts nothing."""
    metadata = {"uid": pod.uid, "labels": step.resource.identity(0, "").resource_labels()}
    result = yield from send(step.observed.patch(pod.object_name, {"metadata": metadata}))
    if result.outcome not in (Outcome.GONE, Outcome.CONFLICT):
        result.unwrap()
    yield from step.observed.read_object(pod.object_name)


def has_listed_executors(step: ServerStep) -> bool:
    """No watch shows those of Kubeflow's pod. They are listed for status, and again to delete them."""
    status, wanted = step.status, InheritedListed(while_wanted=step.status.run is not None)
    if status.submission_id or not status.run_number or step.observed.inherited_listed == wanted:
        return True
    step.do(_list_pods(step, wanted))
    return False


def _list_pods(step: ServerStep, listed: InheritedListed) -> Effect[InheritedListed]:
    yield from step.observed.list_pods()
    return listed
