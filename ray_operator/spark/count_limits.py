"""The limits on how many of a thing a run may have."""

from collections import Counter

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Manifest
from ray_operator.model.spec import limits
from ray_operator.model.spec.parse import field_path
from ray_operator.spark.conf.properties import K8S, Conf
from ray_operator.spark.pods.feature_steps import excluded_key
from ray_operator.spark.pods.pod import amounts_in
from ray_operator.spark.submission import ROLES, Role, Submission

_LISTS = ("spark.local.dir", f"{K8S}container.image.pullSecrets", *map(excluded_key, ROLES))


def check_containers(run: Submission) -> None:
    """Limits the containers of each pod. It needs only the spec, so it runs before any other work."""
    for role in ROLES:
        fields = run.role(role)
        template = (fields.template or {}).get("spec", {})
        counts = {
            ("sidecars",): len(fields.sidecars),
            ("initContainers",): len(fields.init_containers),
            # Without a template there is still Spark's own container.
            ("template", "spec", "containers"): len(template.get("containers", ())) or 1,
            ("template", "spec", "initContainers"): len(template.get("initContainers", ())),
        }
        if (total := sum(counts.values())) > limits.CONTAINERS:
            raise InvalidApplicationError(
                field_path(role, *max(counts, key=lambda each: counts[each])),
                f"makes a pod of {total} containers; the limit is {limits.CONTAINERS}",
            )


def check_properties(conf: Conf) -> None:
    if (total := len(conf.values)) > limits.PROPERTIES:
        origins = (conf.origin(key) for key in conf.values if conf.was_given(key))
        sources = Counter(path[: 1 + (path[0] in ROLES)] for path in origins)
        # Properties with no origin come from the application's labels, once for each role.
        sources[()] = total - sources.total()
        largest = sources.most_common(1)[0][0]
        raise InvalidApplicationError(
            field_path(*largest) if largest else "metadata.labels",
            f"makes the run have {total} properties; the limit is {limits.PROPERTIES}",
        )
    for key in _LISTS:
        if (total := conf.get(key).count(",") + 1) > limits.LIST_ENTRIES:
            raise conf.error(key, f"has {total} entries; the limit is {limits.LIST_ENTRIES}")


def check_resource_names(pod: Manifest, role: Role) -> None:
    spec = pod["spec"]
    holders = (spec, *spec.get("initContainers", ()), *spec["containers"])
    names = set(amounts_in(spec, "overhead"))
    for holder in holders:
        names.update(amounts_in(holder, "resources", "requests"), amounts_in(holder, "resources", "limits"))
    if len(names) > limits.RESOURCE_NAMES:
        cause = (
            f"makes a pod that asks for {len(names)} kinds of resource; the limit is {limits.RESOURCE_NAMES}"
        )
        raise InvalidApplicationError(field_path(role), cause)
