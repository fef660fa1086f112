"""What a driver may own besides its service and ConfigMap: claims, a disruption budget, a network policy."""

from ray_operator.model import labels
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.spark import metadata, versions
from ray_operator.spark.conf.monitoring import exporter_port
from ray_operator.spark.manifests import Attachment, BuildOptions
from ray_operator.spark.pods import feature_steps
from ray_operator.spark.pods.volumes import conf_volumes
from ray_operator.spark.submission import Submission


def driver_objects(run: Submission, driver_name: str, settings: BuildOptions) -> list[Attachment]:
    claims = (volume.claim for volume in conf_volumes(run, "driver"))
    objects = [
        Attachment(claim, required=True, owned_by_driver=True, made_by_spark_submit=True)
        for claim in claims
        if claim
    ]
    if run.spec.driver_pod_disruption_budget:
        if settings.enable_driver_pdb:
            objects.append(Attachment(_budget(run, driver_name), required=False, owned_by_driver=True))
        else:
            run.warn("spec.driverPodDisruptionBudget", "has no effect: enable_driver_pdb is off")
    if run.version >= versions.NETWORK_POLICY and feature_steps.takes(run, "driver", "NetworkPolicy"):
        objects.append(Attachment(_network_policy(run), required=False, owned_by_driver=True))
    return objects


def _network_policy(run: Submission) -> Manifest:
    """Lets only the run's own pods connect to its executors, except on the port of their metrics."""
    ours = {labels.SPARK_APP_ID: run.names.application_id}
    if run.by_spark_submit:
        # spark-submit chooses the application id later, so it cannot be selected on.
        ours = {labels.SUBMISSION_ID: run.identity.submission_id}
    policy = metadata.run_object(
        Kind.NETWORK_POLICY, f"{run.names.resource_prefix}-policy", run.identity, ours
    )
    policy["spec"] = {
        "podSelector": {"matchLabels": ours | {labels.SPARK_ROLE: "executor"}},
        "ingress": [{"from": [{"podSelector": {"matchLabels": ours}}]}],
    }
    if port := exporter_port(run, "executor"):
        # Open to all, since we cannot know where Prometheus runs.
        policy["spec"]["ingress"].append({"ports": [{"protocol": "TCP", "port": port}]})
    return policy


def _budget(run: Submission, name: str) -> Manifest:
    budget = metadata.run_object(Kind.DISRUPTION_BUDGET, name, run.identity, {labels.LAUNCHED: "true"})
    return budget | {
        "spec": {"minAvailable": 1, "selector": {"matchLabels": metadata.this_driver(run.identity)}}
    }
