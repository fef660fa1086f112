"""A server that runs although status has no record of it, as when Kubeflow's controller started it."""

from msgspec.structs import replace

from ray_operator.engine.effects import Effect, Outcome, send
from ray_operator.model.connect import TOKEN
from ray_operator.model.kinds import Kind
from ray_operator.model.pods.records import Record, Role
from ray_operator.model.status.fields import Run
from ray_operator.run.facts import Finding, noting
from ray_operator.run.searches import list_pods
from ray_operator.run.server.step import ServerStep
from ray_operator.spark.names import GeneratedNames


class InheritedListed(Finding, frozen=True):
    """The executors of a pod of Kubeflow's were listed. The basis is whether it could still make more."""


def adopt_pod(step: ServerStep) -> Record | None:
    pod, status, resource = step.objects.get(step.driver_name), step.status, step.resource
    if not (pod and pod.role is Role.DRIVER) or resource.suspended:
        return None
    # A pod that a webhook has stripped of our labels looks like Kubeflow's.
    inherited = not (pod.run_number or status.run_number or step.refusal_of_run(1))
    # Only a recorded pod can start, so status has lost this one's record.
    if not (inherited or (pod.run_number > status.run_number and pod.phase != "Pending")):
        return None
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
    step.tell("Adopted", f"The server is pod {pod.name}")
    return pod


def is_like_ours(step: ServerStep, pod: Record) -> bool:
    """Until it is, this makes up for what Kubeflow or an earlier release left out."""
    if not pod.watched:
        step.do(_label(step, pod))
    elif (run := step.status.run) and pod.phase == "Pending" and pod.submission_id and not run.objects:
        name = GeneratedNames.of(step.resource.recorded_identity).config_map
        step.update(run=replace(run, objects=(f"{Kind.CONFIG_MAP}/{name}",)))
    else:
        return True
    return False


def _label(step: ServerStep, pod: Record) -> Effect[None]:
    """Puts Kubeflow's pod in our watch, and restarts nothing."""
    metadata = {"uid": pod.uid, "labels": step.resource.identity(0, "").resource_labels()}
    result = yield from send(step.observed.patch(pod.object_name, {"metadata": metadata}))
    if result.outcome not in (Outcome.GONE, Outcome.CONFLICT):
        result.unwrap()
    yield from step.observed.read_object(pod.object_name)


def has_listed_executors(step: ServerStep) -> bool:
    """No watch shows those of Kubeflow's pod. They are listed for status, and again once it stops (G1)."""
    # By the stored status, which tells the actor whose executors to take for its own.
    status, pod = step.resource.status, step.objects.get(step.driver_name)
    lives = bool(pod and not (pod.submission_id or pod.ending))
    if status.submission_id or not status.run_number or step.observed.finding(InheritedListed, lives):
        return True
    step.do(noting(list_pods(step.observed), InheritedListed(lives)))
    return False
