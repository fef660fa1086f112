"""What the operator must be allowed to do. The start-up check and the chart's roles both come from here."""

from ray_operator.engine.controller import Permission
from ray_operator.kinds.registry import declared
from ray_operator.kube.permissions import Need
from ray_operator.migration.kubeflow_operator import kubeflow_lease_needs
from ray_operator.model.kinds import Kind
from ray_operator.settings import Settings

# spark-submit applies its objects with patches, Kerberos secrets among them.
_FOR_SPARK_SUBMIT = (
    *(Permission(kind, ("patch",)) for kind in (Kind.SERVICE, Kind.CONFIG_MAP, Kind.VOLUME_CLAIM)),
    Permission(Kind.SECRET, ("create", "patch")),
)


def needs(settings: Settings, lease_namespace: str) -> list[Need]:
    declared_verbs: dict[Permission, dict[str, None]] = {}
    for controller in declared(settings):
        for each in controller.permissions():
            declared_verbs.setdefault(each._replace(verbs=()), {}).update(dict.fromkeys(each.verbs))
    permissions = [each._replace(verbs=tuple(verbs)) for each, verbs in declared_verbs.items()]
    permissions.append(Permission(Kind.EVENT, ("create",)))
    if settings.fallback_service_account:
        permissions.append(Permission(Kind.ACCESS_REVIEW, ("create",), optional=True))
    permissions += _FOR_SPARK_SUBMIT if settings.may_run_spark_submit else ()
    needed = [Need(each, namespace) for namespace in settings.watched_namespaces for each in permissions]
    if settings.namespace_selector:
        needed.append(Need(Permission(Kind.NAMESPACE, ("list", "watch")), None))
    if settings.uses_finalizer and None not in settings.watched_namespaces:
        # A namespace's own roles are gone by the time its applications need releasing.
        needed.append(Need(Permission(Kind.APPLICATION, ("get", "list", "watch", "patch")), None))
    if settings.leader_election:
        lease = Permission(Kind.LEASE, ("get", "update"), name=settings.leader_election_lock_name)
        needed += [Need(Permission(Kind.LEASE, ("create",)), lease_namespace), Need(lease, lease_namespace)]
    return needed + kubeflow_lease_needs(settings, lease_namespace)
