"""Asks the API server whether we may do what we need to."""

import asyncio
from typing import NamedTuple

import msgspec
from loguru import logger

from ray_operator.engine.controller import Permission
from ray_operator.kube.transport import Transport
from ray_operator.model.errors import ApiError, OperatorError
from ray_operator.model.kinds import Kind, Manifest

_REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
_RULES = "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews"
# No namespace can have this name, so only what holds in all of them is listed for it.
_ANY_NAMESPACE = "*"
_NAMED_IN_ERROR = 3


class Need(NamedTuple):
    permission: Permission
    # None is the whole cluster.
    namespace: str | None


async def missing_permissions(transport: Transport, needed: list[Need]) -> list[Need]:
    missing = []
    for need in (each for each in needed if not each.permission.optional):
        verbs = need.permission.verbs
        allowed = await asyncio.gather(*(may(transport, need, verb) for verb in verbs))
        if refused := tuple(verb for verb, yes in zip(verbs, allowed, strict=True) if not yes):
            missing.append(need._replace(permission=need.permission._replace(verbs=refused)))
    return missing


async def unlisted(transport: Transport, needed: list[Need]) -> list[Need]:
    """What is left to ask about after one request for each namespace. Its list of rules may be incomplete."""
    rules = {each: await _listed_rules(transport, each) for each in {need.namespace for need in needed}}
    left = []
    for need in needed:
        permission = need.permission
        granted = {
            verb for rule in rules[need.namespace] if _covers(rule, permission) for verb in rule["verbs"]
        }
        if "*" not in granted and (verbs := tuple(each for each in permission.verbs if each not in granted)):
            left.append(need._replace(permission=permission._replace(verbs=verbs)))
    return left


async def _listed_rules(transport: Transport, namespace: str | None) -> list[Manifest]:
    try:
        review = await transport.request("POST", _RULES, {"spec": {"namespace": namespace or _ANY_NAMESPACE}})
    except ApiError:
        return []
    return msgspec.json.decode(review)["status"]["resourceRules"] or []


def _covers(rule: Manifest, permission: Permission) -> bool:
    return (
        not {"*", permission.kind.group}.isdisjoint(rule.get("apiGroups", ()))
        and not {"*", permission.resource}.isdisjoint(rule.get("resources", ()))
        and permission.name in (rule.get("resourceNames") or (permission.name,))
    )


def describe_missing(missing: list[Need]) -> str:
    more = f" (and {len(missing) - _NAMED_IN_ERROR} more)" if len(missing) > _NAMED_IN_ERROR else ""
    return f"missing permission to {'; '.join(map(_describe, missing[:_NAMED_IN_ERROR]))}{more}"


async def check_permissions(transport: Transport, needed: list[Need]) -> None:
    missing = await missing_permissions(transport, await unlisted(transport, needed))
    # No right at all to its pods is how a deleted namespace looks. That must not stop the others' jobs.
    pods = next(each for each, _ in needed if each.kind is Kind.POD)
    closed = {namespace for permission, namespace in missing if permission == pods}
    if closed < {namespace for permission, namespace in needed if permission == pods}:
        for namespace in closed:
            logger.warning("Namespace {} is not served until it exists and grants us our role", namespace)
        missing = [
            need for need in missing if need.namespace not in closed or need.permission.kind is Kind.LEASE
        ]
    if missing:
        raise OperatorError(describe_missing(missing))


async def may(transport: Transport, need: Need, verb: str) -> bool:
    attributes = {
        "group": need.permission.kind.group,
        "resource": need.permission.kind.plural,
        "subresource": need.permission.subresource,
        "name": need.permission.name,
        "verb": verb,
        "namespace": need.namespace or "",
    }
    review = await transport.request("POST", _REVIEWS, {"spec": {"resourceAttributes": attributes}})
    return bool(msgspec.json.decode(review)["status"]["allowed"])


def _describe(need: Need) -> str:
    permission = need.permission
    resource = "/".join(filter(None, (permission.resource, permission.name)))
    scope = f"namespace {need.namespace}" if need.namespace else "all namespaces"
    return f"{', '.join(permission.verbs)} {resource} in {scope}"
