"""Whose an object is (G5). A name, or the app-name label alone, proves nothing."""

from collections.abc import Callable, Collection
from functools import cache, lru_cache

from ray_operator.model import labels
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Kind, Resource
from ray_operator.model.pods.records import Origin
from ray_operator.model.run import LABEL_SCHEMES
from ray_operator.model.wire import Metadata

# Every pod event passes through here, and reaching an enum's member through its class is slow.
_POD = Kind.POD
# Spark's other allocators make executors through a set that they name after Spark's application id.
_SET_PREFIXES = {"StatefulSet": "spark-s-", "ReplicaSet": "spark-d-"}
_key = lru_cache(maxsize=256)(Key)


def claimed_by(kind: Resource, metadata: Metadata, owner_kind: Resource) -> Key | None:
    """The resource whose labels, together with a run's identity, the object carries."""
    return claimant(kind, owner_kind)(metadata)


@cache
def claimant(kind: Resource, owner_kind: Resource) -> Callable[[Metadata], Key | None]:
    """`claimed_by` for a watch, which looks up once what is the same for all its events."""
    scheme = LABEL_SCHEMES[owner_kind]
    uid_label, name_label, roles = scheme.uid, scheme.name, scheme.roles if kind is _POD else None

    def claim(metadata: Metadata) -> Key | None:
        tags = metadata.labels
        if not (uid := tags.get(uid_label)) or not (name := tags.get(name_label)):
            return None
        if labels.SUBMISSION_ID not in tags and scheme.always_of_a_run:
            return None
        if (roles and tags.get(labels.SPARK_ROLE) not in roles) or is_foreign(metadata, owner_kind):
            return None
        return _key(metadata.namespace, metadata.annotations.get(labels.FULL_NAME_ANNOTATION, name), uid)

    return claim


def is_foreign(metadata: Metadata, owner_kind: Resource) -> bool:
    """Other controllers copy labels to what they create. That does not make it ours."""
    for owner in metadata.owner_references:
        if owner.kind == owner_kind:
            # Other Spark operators have a kind of this name too, in groups of their own.
            if not owner.api_version.startswith(f"{owner_kind.group}/"):
                return True
        elif owner.controller and owner.kind != _POD:
            prefix, application_id = _SET_PREFIXES.get(owner.kind), metadata.labels.get(labels.SPARK_APP_ID)
            if not (prefix and application_id and owner.name.startswith(f"{prefix}{application_id}-")):
                return True
    return False


def origin_of(
    kind: Resource,
    metadata: Metadata,
    key: Key,
    submission_id: str,
    uids: Collection[str],
    owner_kind: Resource,
) -> Origin | None:
    """How the object comes to be this resource's, or None if it is not.

    `submission_id` is the run that status records, and `uids` are the objects known to be the resource's.
    """
    claim = claimed_by(kind, metadata, owner_kind)
    if claim == key:
        return Origin.OURS
    if claim and claim[:2] == key[:2] and metadata.labels.get(labels.SUBMISSION_ID) == submission_id:
        return Origin.RESTORED
    # Kubeflow's executors have the application as a second owner, which is not their controller.
    inherited = labels.LAUNCHED in metadata.labels and not is_foreign(metadata, owner_kind)
    owned = any(
        (owner.uid == key.uid or owner.uid in uids) and (owner.controller or inherited)
        for owner in metadata.owner_references
    )
    return Origin.OURS if owned or metadata.uid in uids else None
