"""Kubeflow's admission rules, in words that the CRD and the builder share."""

from ray_operator.model.kinds import Manifest
from ray_operator.model.spec import limits
from ray_operator.model.spec.managed_by import OUR_NAME

_K8S = "spark.kubernetes."
_ROLES = ("driver", "executor")
_VERSIONS = ("self", "oldSelf")
_RULES = "x-kubernetes-validations"
# The API server refuses a rule whose cost has no bound, and Kubeflow's CRD does not bound the ingresses.
# So rules look at as many as the operator takes.
_POSITIONS = str(list(range(limits.DRIVER_INGRESSES))).replace(" ", "")

# Properties for which a spec must use a field.
SET_BY_FIELD = {
    f"{_K8S}driver.master": "spec.driver.kubernetesMaster",
    f"{_K8S}container.image": "spec.image",
    **{f"{_K8S}{role}.container.image": f"spec.{role}.image" for role in _ROLES},
    **{f"{_K8S}authenticate.{role}.serviceAccountName": f"spec.{role}.serviceAccount" for role in _ROLES},
}
FORBIDDEN_KEYS = {
    "spark.master": "is not allowed: the operator sets it",
    **{key: f"is not allowed: use {field}" for key, field in SET_BY_FIELD.items()},
    **{
        f"{_K8S}authenticate.{scope}{token}": "is not allowed: use a service account"
        for scope in ("", "driver.", "executor.")
        for token in ("oauthToken", "oauthTokenFile")
    },
}
TWO_NODE_SELECTORS = "is not allowed together with a nodeSelector of the driver or the executor"
REQUIRED = "is required"
REPEATED = "repeats that of an earlier entry"


def add_rules(spec: Manifest) -> None:
    """Adds the CEL rules to a spec's schema, each as deep as it can go, so that most writes skip it."""
    fields = spec["properties"]
    fields["sparkConf"][_RULES] = [
        _rule(f"'{key}' in @", cause, reason="FieldValueForbidden", fieldPath=f"['{key}']")
        for key, cause in FORBIDDEN_KEYS.items()
    ]

    on_a_role = " || ".join(f"has(@.{role}) && {_selects(f'@.{role}')}" for role in _ROLES)
    both = f"{_selects('@')} && ({on_a_role})"
    spec[_RULES] = [_rule(both, TWO_NODE_SELECTORS, reason="FieldValueForbidden", fieldPath=".nodeSelector")]

    # If managedBy could change, two controllers could both run the job. Unset means this operator.
    now, before = (f"(!has({each}.managedBy) || {each}.managedBy == '{OUR_NAME}')" for each in _VERSIONS)
    spec[_RULES].append({"rule": f"{now} == {before}", "message": "is immutable", "fieldPath": ".managedBy"})

    fields["driverIngressOptions"][_RULES] = [
        _rule(_an_entry(broken), message)
        for name, lacking in (("servicePort", ""), ("ingressURLFormat", " || @[i].ingressURLFormat == ''"))
        for broken, message in (
            (f"!has(@[i].{name}){lacking}", f"{name} {REQUIRED}"),
            (_repeats(name), f"{name} {REPEATED}"),
        )
    ]


def _an_entry(condition: str) -> str:
    return f"{_POSITIONS}.exists(i, i < size(@) && ({condition}))"


def _repeats(name: str) -> str:
    # CEL's cost estimate is fixed for a map lookup, but unbounded for comparing strings of unknown length.
    same = f"has(@[j].{name}) && @[j].{name} in {{@[i].{name}: 0}}"
    return f"has(@[i].{name}) && {_POSITIONS}.exists(j, j < i && {same})"


def _selects(owner: str) -> str:
    return f"has({owner}.nodeSelector) && size({owner}.nodeSelector) > 0"


def _rule(broken: str, message: str, **options: str) -> Manifest:
    """A CEL rule that refuses `broken`, unless it held before. Not every API server ratchets by itself."""
    now, before = broken.replace("@", "self"), broken.replace("@", "oldSelf.value()")
    rule = f"!({now}) || oldSelf.hasValue() && ({before})"
    return {"rule": rule, "optionalOldSelf": True, "message": message, **options}
