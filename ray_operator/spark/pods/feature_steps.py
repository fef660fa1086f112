"""Spark builds a pod in feature steps, and an application can leave some out."""

from ray_operator.spark import versions
from ray_operator.spark.conf.properties import K8S
from ray_operator.spark.submission import Role, Submission

PACKAGE = "org.apache.spark.deploy.k8s.features."


def excluded_key(role: Role) -> str:
    return f"{K8S}{role}.pod.excludedFeatureSteps"


def takes(run: Submission, role: Role, step: str) -> bool:
    """Whether Spark runs this feature step, named without its package and the suffix FeatureStep."""
    excluded = run.conf.items(excluded_key(role)) if run.version >= versions.EXCLUDED_STEPS else ()
    return f"{PACKAGE}{step}FeatureStep" not in excluded


def check_excluded(run: Submission) -> None:
    if run.version < versions.EXCLUDED_STEPS:
        return
    needed: tuple[tuple[Role, str], ...] = (
        ("driver", "BasicDriverFeatureStep"),
        ("driver", "DriverCommandFeatureStep"),
        ("driver", "PodTemplateConfigMapStep"),
        ("executor", "BasicExecutorFeatureStep"),
    )
    for role, step in needed:
        if PACKAGE + step in run.conf.items(excluded_key(role)):
            raise run.conf.error(excluded_key(role), f"may not name {step}: no run works without it")
