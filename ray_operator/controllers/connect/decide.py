"""The decision for a server: one pod of the current spec, behind a service that outlives it.

A pod runs only while status records it, and is deleted only once status has stopped doing so. Both are
conditional writes, so neither a stale cache nor a deposed leader can stop a server that is wanted.
"""

from msgspec.structs import replace

from ray_operator.controllers.connect import access, creation
from ray_operator.controllers.connect.following import follow
from ray_operator.controllers.connect.observed import ObservedServer, Prepared
from ray_operator.controllers.connect.status import plan_of
from ray_operator.controllers.connect.step import ServerStep
from ray_operator.controllers.connect.tickets import start_in_turn, tend_ticket
from ray_operator.core.backoff import Backoff
from ray_operator.core.effects import Effect
from ray_operator.core.freshness import Freshness
from ray_operator.core.plan import Plan, Step
from ray_operator.core.teardown import Rules, leftovers, remove, sweep, tear_down
from ray_operator.core.tickets import is_lent
from ray_operator.model import conditions, labels
from ray_operator.model.connect import PORT, TOKEN
from ray_operator.model.kinds import Kind
from ray_operator.model.records import Record, Role, name_of
from ray_operator.model.status import AppliedPolicies, Run

_FIRST_PAUSE = 2.0


def decide(observed: ObservedServer, now: float) -> Plan:
    resource = observed.resource
    if resource is None or resource.deleting:
        last = Step(now)
        swept = sweep(last, observed, Rules(force_after=observed.policy.force_delete_after))
        finished = swept and resource is None and not observed.objects
        return Plan(None, (), tuple(last.effects), last.wake_at, last.wake_reason, finished)
    step = ServerStep(resource, observed, now)
    if observed.failures.lasting:
        step.wait_for("RequestFailed", observed.failures.cause)
    if stale := step.objects.with_freshness(Freshness.STALE):
        step.do(observed.read_objects(stale))
    elif not (step.objects.get(step.pod_name) or step.objects.was_read(step.pod_name)):
        # It may be Kubeflow's, which no watch shows, or newer than the watch.
        step.do(observed.read_object(step.pod_name))
    elif not (step.prepared or step.refusal("prepare")):
        step.attempt("prepare", creation.prepare(step))
    else:
        _advance(step)
        _recheck(step)
    return plan_of(step)


def _advance(step: ServerStep) -> None:
    _record_new_pod(step)
    _follow_the_user(step)
    if step.status.run:
        follow(step)
    if step.prepared is None:
        step.attempt("prepare", creation.prepare(step))
    has_service = step.prepared is not None and _keep_service(step, step.prepared)
    if step.status.run is None:
        _between_pods(step, has_service)
    tend_ticket(step)
    if step.status.run and not step.status.submission_id:
        _list_once(step)


def _record_new_pod(step: ServerStep) -> None:
    pod, status, resource = step.objects.get(step.pod_name), step.status, step.resource
    inherited = pod and not (pod.run_number or status.run_number or step.refusal("start"))
    is_next = pod and pod.run_number > status.run_number and not is_lent(status.queue)
    if pod and pod.role is Role.DRIVER and (inherited or is_next):
        # Kubeflow's pod is taken to be of today's spec, but it cannot be demanding a token.
        spec_hash = pod.details.spec_hash or (
            "open" if inherited and TOKEN in resource.options else resource.spec_hash
        )
        step.update(
            run=Run(driver_uid=pod.uid),
            run_number=max(pod.run_number, 1),
            submission_id=pod.submission_id,
            last_submission_attempt_time=step.timestamp,
            spec_hash=spec_hash,
            grpc_port=step.prepared.grpc_port if step.prepared else PORT,
            token_secret="" if inherited else step.options.get(TOKEN, "")[:512],
            policy_names=(names := () if inherited else tuple(each.key.name for each in step.policies)),
            policies=AppliedPolicies(names=names, digest="") if names else None,
        )
        step.announce(
            "SparkConnectAdopted" if inherited else "SparkConnectStarting", f"The server is pod {pod.name}"
        )
    elif step.objects.highest_run > status.run_number:
        # If status is behind, this write fails, and nothing is deleted on its word.
        step.update(run_number=step.objects.highest_run)


def _follow_the_user(step: ServerStep) -> None:
    resource, status = step.resource, step.status
    if resource.suspended:
        if status.run:
            step.announce("SparkConnectSuspended", "Stopping the server until spec.suspend is false")
        step.clear_condition(conditions.IDLE, "Suspended")
        step.update(run=None, consecutive_failures=0)
    # An edit that cannot run must not cost its users the server that they have.
    if (status.spec_hash != resource.spec_hash or resource.rerun_pending) and (
        step.prepared or not step.status.run
    ):
        if step.status.run:
            step.announce("SparkConnectReplacing", "Replacing the server's pod")
        step.clear_condition(conditions.IDLE, "Resumed")
        token = resource.rerun_pending or status.rerun_token
        step.update(run=None, consecutive_failures=0, spec_hash=resource.spec_hash, rerun_token=token)
    step.update(observed_generation=resource.generation)


def _keep_service(step: ServerStep, prepared: Prepared) -> bool:
    """Whether it exists."""
    name, wanted = name_of(prepared.service), prepared.service["metadata"]["annotations"]
    known = step.objects.get(name)
    if known and known.deletion:
        step.wait_for("Deletion", f"waiting for the deletion of service {known.name}, to make it anew")
        step.due(step.now + 30, "look at the service again")
        return False
    if known is None or known.details.spec_hash != wanted[labels.SPEC_HASH_ANNOTATION]:
        step.attempt("apply the service", creation.apply_service(step.observed, prepared.service))
    if known is None:
        return False
    step.update(server=replace(step.status.server, service_name=known.name))
    others = (each for each in step.objects.others.values() if each is not known and each.owner)
    if renamed := list(filter(_is_service, others)):
        if step.observed.freshness is Freshness.CONFIRMED:
            remove(step, step.observed, renamed, step.rules)
        else:
            # Ours may be the older spec.
            step.do(step.observed.read())
    return True


def _between_pods(step: ServerStep, has_service: bool) -> None:
    status, prepared = step.status, step.prepared
    idle, failure = status.condition(conditions.IDLE), status.last_failure
    pausing = False
    if step.resource.suspended:
        step.wait_for("Suspended", "waiting for spec.suspend to be false")
    elif idle and idle.status == "True":
        step.wait_for("Idle", f"{idle.message}; `ray-operator resume` or `connect` starts it again")
    elif failure and status.consecutive_failures:
        pause = Backoff(_FIRST_PAUSE, step.policy.max_retry_backoff).doubled(status.consecutive_failures)
        if pausing := not step.due(failure.time.timestamp() + pause, "start the server again"):
            step.wait_for(
                "RetryBackOff", f"failure {status.consecutive_failures} in a row: {failure.message}"
            )
    stopped = step.resource.suspended or status.holds(conditions.IDLE)
    pod = step.objects.get(step.pod_name)
    # Its log can be read for as long as the pause lasts.
    kept = pod if pausing and pod and pod.ending else None
    remaining = [each for each in leftovers(step.objects, kept) if not _is_service(each)]
    if not tear_down(step, step.observed, remaining, step.rules) or pausing or not _list_once(step):
        return
    if prepared and has_service and not stopped:
        start_in_turn(step, prepared)


def _list_once(step: ServerStep) -> bool:
    """Whether it is done. No watch shows the executors of Kubeflow's pod, and ours may be behind (G1)."""
    observed, mark = step.observed, (step.status.run_number, step.status.run is not None)

    def list_pods() -> Effect[None]:
        yield from observed.list_pods()
        observed.listed = mark

    if observed.listed != mark:
        step.do(list_pods())
    return observed.listed == mark


def _is_service(record: Record) -> bool:
    return record.kind is Kind.SERVICE and record.role is Role.FRONT


def _recheck(step: ServerStep) -> None:
    interval = step.observed.jittered(step.policy.recheck_interval)
    if step.due(step.observed.rechecked_at + interval, "read again"):
        services = [each.object_name for each in step.objects.others.values() if _is_service(each)]
        step.do(step.observed.read_again([step.pod_name, access.policy_of(step.resource), *services]))
