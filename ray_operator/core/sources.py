"""What every kind that runs Spark's pods watches."""

from functools import partial

from ray_operator.core.controller import NamespaceSource, Source
from ray_operator.core.ownership import claimant
from ray_operator.core.policy import Policy, check_options
from ray_operator.core.workload import compare_records
from ray_operator.model.kinds import Kind, Resource
from ray_operator.model.policy import policy_from
from ray_operator.model.quota import deleted_quota, limit_range_from, quota_from, time_to_replace
from ray_operator.model.records import record_from

METADATA_IS_ENOUGH = (Kind.INGRESS, Kind.HTTP_ROUTE, Kind.CONFIG_MAP, Kind.NETWORK_POLICY)


def record_source(owner_kind: Resource, kind: Kind) -> Source:
    return Source(
        kind,
        partial(record_from, kind),
        claimant(kind, owner_kind),
        compare_records,
        bucketed=True,
        metadata_only=kind in METADATA_IS_ENOUGH,
    )


def rule_sources(policy: Policy) -> tuple[NamespaceSource, ...]:
    grace = time_to_replace(policy.queue_patience)
    quotas = NamespaceSource(
        Kind.QUOTA, quota_from, lambda new, old: new.hard != old.hard, deleted_quota, grace
    )
    policies = NamespaceSource(
        Kind.POLICY, partial(policy_from, check_options), lambda new, old: new.digest != old.digest
    )
    return (quotas, policies) if policy.queueing else (policies,)


def limit_range_sources(policy: Policy) -> tuple[NamespaceSource, ...]:
    """The right to watch them comes with the queue."""
    source = NamespaceSource(Kind.LIMIT_RANGE, limit_range_from, lambda new, old: new.version != old.version)
    return (source,) if policy.queueing else ()
