"""Checks at start what would otherwise fail later, obscurely, and says what to do in one line."""

from collections.abc import Iterator
from dataclasses import replace

import msgspec
from loguru import logger

from ray_operator.controllers.registry import declared
from ray_operator.core.controller import Controller
from ray_operator.core.plan import some
from ray_operator.core.policy import Policy
from ray_operator.kube.permissions import (
    Need,
    check_permissions,
    describe_missing,
    list_rules,
    missing_permissions,
    needs,
    unlisted,
)
from ray_operator.kube.transport import Transport
from ray_operator.model.errors import ApiError, OperatorError
from ray_operator.model.kinds import Kind, Manifest, Resource
from ray_operator.settings import Settings

_INSTALL = "ray-operator crds | kubectl apply --server-side --force-conflicts -f -"
_DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
_TIMEOUT = 10.0


# Without these we would run jobs twice (G2). An older CRD may lack any other field, and we do without it.
_ESSENTIAL = frozenset(
    f"status.{name}"
    for name in (
        *("observedGeneration", "specHash", "runNumber", "run", "consecutiveFailures", "executorCounts"),
        *("executorHealth", "lastFailure", "archives", "conditions", "attemptHistory", "rerunToken"),
        *("reconcile", "scheduleHash", "lastRunUID", "runNow"),
    )
)


async def check_cluster(transport: Transport, settings: Settings) -> Policy:
    """Returns the policy to run with. It leaves out what the CRDs and our roles are too old for."""
    try:
        return await _fitted(transport, settings)
    except ApiError as error:
        if error.code == 401:
            raise OperatorError(f"{transport.connection.server} did not accept our credentials") from None
        raise OperatorError(f"cannot reach the API server: {error}") from None
    except msgspec.DecodeError:
        raise OperatorError(f"{transport.connection.server} does not answer like an API server") from None


async def _fitted(transport: Transport, settings: Settings) -> Policy:
    connection = transport.connection
    policy = settings.policy(connection.server, connection.default_namespace)
    home = settings.lease_namespace(connection.default_namespace)
    optional = [each for each in declared(policy) if each.optional]
    lacking = {
        each.kind: await _check_definition(transport, each) for each in declared(policy) if not each.optional
    }
    unstored = tuple(e.removeprefix("status.") for e in lacking[Kind.APPLICATION] if e.startswith("status."))
    off = policy.disabled | {each.kind for each in optional}
    granted = needs(settings, home, off)
    rules = await list_rules(transport, needs(settings, home, policy.disabled))
    closed = await check_permissions(transport, granted, rules)
    complaints = [f"the CRD of {kind} lacks {some(fields)}" for kind, fields in lacking.items() if fields]
    for controller in optional:
        needed = needs(settings, home, off - {controller.kind})
        more = [need for need in needed if need not in granted and need.namespace not in closed]
        if cause := await _why_unavailable(transport, controller, unlisted(more, rules), unstored):
            complaints.append(f"{controller.optional} is off ({cause})")
        else:
            off, granted = off - {controller.kind}, needed
    if complaints:
        logger.warning(
            "{}. To mend this, upgrade the chart, run `{}` and restart", "; ".join(complaints), _INSTALL
        )
    return replace(policy, disabled=off, unstored_fields=unstored)


async def _why_unavailable(
    transport: Transport, controller: Controller, needed: list[Need], unstored: tuple[str, ...]
) -> str:
    if fields := [name for name in controller.status_fields if name in unstored]:
        if "." in fields[0]:
            # The last release ran it. Going on without it would start all that wait, at once.
            lack = (
                f"the CRD {_name(Kind.APPLICATION)} is older than this operator (it lacks status.{fields[0]})"
            )
            raise OperatorError(f"{lack}; run: {_INSTALL}")
        return f"it needs status.{fields[0]}"
    if controller.definition and (lacking := await _lacking(transport, controller)) != []:
        return f"its CRD lacks {some(lacking)}" if lacking else "its CRD is not installed"
    missing = await missing_permissions(transport, needed)
    return describe_missing(missing) if missing else ""


async def pruning_crd(transport: Transport) -> str:
    """Says which CRD would drop essential fields, if any. Raises ApiError if that cannot be told now."""
    for controller in (each for each in declared(Policy()) if not each.optional):
        name = _name(controller.kind)
        if (missing := await _lacking(transport, controller)) is None:
            # An API server that has just started has yet to publish it.
            raise ApiError(404, f"the CRD {name} is not served")
        if essential := _first_essential(missing):
            lack = f"the CRD {name} was replaced by one that lacks {essential}"
            return f"{lack}, so nothing is written; run: {_INSTALL}"
    return ""


async def _check_definition(transport: Transport, controller: Controller) -> list[str]:
    name = _name(controller.kind)
    if (missing := await _lacking(transport, controller)) is None:
        raise OperatorError(f"the CRD {name} ({controller.kind.version}) is not installed; run: {_INSTALL}")
    if essential := _first_essential(missing):
        raise OperatorError(
            f"the CRD {name} is older than this operator (it lacks {essential}); run: {_INSTALL}"
        )
    return missing


async def _lacking(transport: Transport, controller: Controller) -> list[str] | None:
    """None if there is no such CRD."""
    assert controller.definition
    served = await _served_schema(transport, controller.kind)
    wanted = _schema_of(controller.definition(), controller.kind) or {}
    return None if served is None else list(_missing_fields(wanted, served, ""))


def _first_essential(missing: list[str]) -> str:
    return next((each for each in missing if each in _ESSENTIAL or each in ("spec", "status")), "")


def _name(kind: Resource) -> str:
    return f"{kind.plural}.{kind.group}"


async def _served_schema(transport: Transport, kind: Resource) -> Manifest | None:
    try:
        try:
            return _schema_of(await _get(transport, f"{_DEFINITIONS}/{_name(kind)}"), kind)
        except ApiError as error:
            if error.code != 403:
                raise
        # An operator confined to namespaces may not read CRDs, but anyone may read their published form.
        schemas = (await _get(transport, f"/openapi/v3/apis/{kind.api_version}"))["components"]["schemas"]
    except ApiError as error:
        if error.code != 404:
            raise
        return None
    return next(
        (schema for title, schema in schemas.items() if title.endswith(f".{kind.version}.{kind}")), None
    )


def _schema_of(definition: Manifest, kind: Resource) -> Manifest | None:
    for version in definition["spec"]["versions"]:
        if version["name"] == kind.version and version["served"]:
            schema: Manifest = version["schema"]["openAPIV3Schema"]
            return schema if "status" in version.get("subresources", {}) else {}
    return None


def _missing_fields(wanted: Manifest, served: Manifest, path: str) -> Iterator[str]:
    """The API server would silently drop these."""
    if "items" in wanted:
        yield from _missing_fields(wanted["items"], served.get("items", {}), path)
    for name, schema in wanted.get("properties", {}).items():
        if name in served.get("properties", {}):
            yield from _missing_fields(schema, served["properties"][name], f"{path}{name}.")
        elif not served.get("x-kubernetes-preserve-unknown-fields") and (path or name in ("spec", "status")):
            yield path + name


async def _get(transport: Transport, path: str) -> Manifest:
    return msgspec.json.decode(await transport.request("GET", path, timeout=_TIMEOUT), type=Manifest)
