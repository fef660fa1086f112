"""Checks at start what would otherwise fail later, obscurely, and says what to do in one line."""

from collections.abc import Iterator

import msgspec

from ray_operator.controllers.registry import custom_resource_definitions
from ray_operator.kube.permissions import Need, check_permissions
from ray_operator.kube.transport import Transport
from ray_operator.model.errors import ApiError, OperatorError
from ray_operator.model.kinds import API_VERSION, VERSION, Manifest

_INSTALL = "ray-operator crds | kubectl apply --server-side --force-conflicts -f -"
_DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
_TIMEOUT = 10.0


async def check_cluster(transport: Transport, needs: list[Need]) -> None:
    try:
        for definition in custom_resource_definitions():
            await _check_definition(transport, definition)
        await check_permissions(transport, needs)
    except ApiError as error:
        if error.code == 401:
            raise OperatorError(f"{transport.connection.server} did not accept our credentials") from None
        raise OperatorError(f"cannot reach the API server: {error}") from None
    except msgspec.DecodeError:
        raise OperatorError(f"{transport.connection.server} does not answer like an API server") from None


async def pruning_crd(transport: Transport) -> str:
    """Says which CRD would drop fields of ours, if any. Raises ApiError if that cannot be told just now."""
    for definition in custom_resource_definitions():
        name = definition["metadata"]["name"]
        served = await _served_schema(transport, name, definition["spec"]["names"]["kind"])
        if served is None:
            # An API server that has just started has yet to publish it.
            raise ApiError(404, f"the CRD {name} is not served")
        if missing := _first_missing_field(definition, served):
            return (
                f"the CRD {name} was replaced by one that lacks {missing}, so nothing is written; "
                f"run: {_INSTALL}"
            )
    return ""


async def _check_definition(transport: Transport, definition: Manifest) -> None:
    name = definition["metadata"]["name"]
    served = await _served_schema(transport, name, definition["spec"]["names"]["kind"])
    if served is None:
        raise OperatorError(f"the CRD {name} ({VERSION}) is not installed; run: {_INSTALL}")
    if missing := _first_missing_field(definition, served):
        raise OperatorError(
            f"the CRD {name} is older than this operator (it lacks {missing}); run: {_INSTALL}"
        )


async def _served_schema(transport: Transport, name: str, kind: str) -> Manifest | None:
    try:
        try:
            return _schema_of(await _get(transport, f"{_DEFINITIONS}/{name}"))
        except ApiError as error:
            if error.code != 403:
                raise
        # An operator confined to namespaces may not read CRDs, but anyone may read their published form.
        schemas = (await _get(transport, f"/openapi/v3/apis/{API_VERSION}"))["components"]["schemas"]
    except ApiError as error:
        if error.code != 404:
            raise
        return None
    return next((schema for title, schema in schemas.items() if title.endswith(f".{VERSION}.{kind}")), None)


def _schema_of(definition: Manifest) -> Manifest | None:
    for version in definition["spec"]["versions"]:
        if version["name"] == VERSION and version["served"]:
            schema: Manifest = version["schema"]["openAPIV3Schema"]
            return schema if "status" in version.get("subresources", {}) else {}
    return None


def _first_missing_field(definition: Manifest, served: Manifest) -> str:
    return next(_missing_fields(_schema_of(definition) or {}, served, ""), "")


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
