"""Checks at start that the cluster answers, has our CRDs, grants our permissions and runs no Kubeflow."""

from collections.abc import Iterator

import msgspec

from ray_operator.engine.plan import some
from ray_operator.kinds.registry import crds
from ray_operator.kube.permissions import check_permissions
from ray_operator.kube.transport import Transport
from ray_operator.migration.kubeflow_operator import check_kubeflow_is_stopped
from ray_operator.model.errors import ApiError, OperatorError
from ray_operator.model.kinds import Manifest, Resource
from ray_operator.runtime.permissions import needs
from ray_operator.settings import Settings

_INSTALL = "ray-operator crds | kubectl apply --server-side --force-conflicts -f -"
_DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
_TIMEOUT = 10.0


async def check_cluster(transport: Transport, settings: Settings) -> None:
    """Raises OperatorError with one line that says what to do. It writes nothing."""
    home = settings.lease_namespace(transport.connection.default_namespace)
    try:
        for kind, missing in (await _missing_by_kind(transport)).items():
            if missing != []:
                fault = f"lacks {some(missing)}" if missing else "is not installed"
                raise OperatorError(
                    f"this release needs its own CRDs, and the CRD {_name(kind)} {fault}; run: {_INSTALL}"
                )
        await check_permissions(transport, needs(settings, home))
        await check_kubeflow_is_stopped(transport, settings, home)
    except ApiError as error:
        if error.code == 401:
            raise OperatorError(f"{transport.connection.server} did not accept our credentials") from None
        raise OperatorError(f"cannot reach the API server: {error}") from None
    except msgspec.DecodeError:
        raise OperatorError(f"{transport.connection.server} does not answer like an API server") from None


async def pruning_crd(transport: Transport) -> str:
    """Says which CRD would now drop our fields, if any. Raises ApiError if that cannot be told yet."""
    by_kind = await _missing_by_kind(transport)
    for kind, missing in by_kind.items():
        if missing:
            fault = f"the CRD {_name(kind)} was replaced by one that lacks {some(missing)}"
            return f"{fault}, so nothing is written; run: {_INSTALL}"
    for kind, missing in by_kind.items():
        if missing is None:
            # An API server that has just started has yet to publish it.
            raise ApiError(404, f"the CRD {_name(kind)} is not served")
    return ""


async def _missing_by_kind(transport: Transport) -> dict[Resource, list[str] | None]:
    """The fields that each installed CRD lacks, or None where there is no CRD."""
    by_kind: dict[Resource, list[str] | None] = {}
    for kind, crd in crds().items():
        served = await _served_schema(transport, kind)
        wanted = _schema_of(crd.manifest(), kind) or {}
        by_kind[kind] = None if served is None else list(_missing_fields(wanted, served, ""))
    return by_kind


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
