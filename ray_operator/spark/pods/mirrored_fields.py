"""Pod fields that newer Spark overwrites with a default unless a property of its own repeats them.

The properties are set for every version: older Spark ignores them, and sparkVersion is often out of date.
"""

from ray_operator.model.kinds import Manifest
from ray_operator.spark import versions
from ray_operator.spark.conf.properties import K8S
from ray_operator.spark.pods.pod import Pod
from ray_operator.spark.submission import ROLES, Role, Submission

GRACE = "terminationGracePeriodSeconds"
ESCALATION = "securityContext.allowPrivilegeEscalation"


def repeat_as_properties(run: Submission) -> None:
    """A role's field wins over a property, and a property over the template."""
    conf = run.conf
    for role in ROLES:
        fields, template, key = run.role(role), Pod(run, role), f"{K8S}{role}.{ESCALATION}"
        conf.set_if_given(key, _escalates(fields.security_context), role, "securityContext")
        if fields.security_context is None and key not in conf and K8S + ESCALATION not in conf:
            conf.set_if_given(key, _escalates(template.container.get("securityContext")), role, "template")
    key = f"{K8S}executor.{GRACE}"
    conf.set_if_given(key, run.spec.executor.termination_grace_period_seconds, "executor", GRACE)
    if isinstance(seconds := Pod(run, "executor").spec.get(GRACE), int):
        conf.set_default(key, seconds)


def apply_escalation(container: Manifest, run: Submission, role: Role) -> None:
    if run.version < versions.NO_PRIVILEGE_ESCALATION:
        return
    own_key = f"{K8S}{role}.{ESCALATION}"
    allowed = run.conf.flag(own_key if own_key in run.conf else K8S + ESCALATION)
    if isinstance(context := container.get("securityContext", {}), dict):
        container["securityContext"] = context | {"allowPrivilegeEscalation": allowed}


def _escalates(context: object) -> bool | None:
    match context:
        case {"allowPrivilegeEscalation": bool(allowed)}:
            return allowed
        # The API server refuses these two together with Spark's default.
        case {"privileged": True}:
            return True
        case {"capabilities": {"add": list(added)}} if "CAP_SYS_ADMIN" in added:
            return True
    return None
