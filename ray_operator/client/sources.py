"""From what a caller hands to `submit` to the manifest that is sent."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ray_operator.client.documents import Document, documents_in, load_documents
from ray_operator.client.errors import InvalidError
from ray_operator.client.names import checked_namespace
from ray_operator.client.resource import SparkResource
from ray_operator.model.kinds import API_VERSION, Kind, Resource

if TYPE_CHECKING:
    from ray_operator.model.spec import SparkApplicationSpec

Source: TypeAlias = "str | os.PathLike[str] | Mapping[str, Any] | SparkApplicationSpec | SparkResource"


def document_from(source: Source, name: str | None, kind: Resource = Kind.APPLICATION) -> Document:
    if isinstance(source, str | os.PathLike):
        documents = load_documents([Path(source)])
        if len(documents) > 1:
            raise InvalidError(f"{os.fspath(source)}: holds {len(documents)} manifests; submit takes one")
        for warning in documents[0].warnings:
            warnings.warn(warning, stacklevel=1)
        if name is not None:
            documents[0].manifest["metadata"]["name"] = name
    else:
        manifest = _manifest_of(source)
        if name is not None and isinstance(metadata := manifest.get("metadata", {}), Mapping):
            manifest["metadata"] = {**metadata, "name": name}
        documents = list(documents_in("the manifest", manifest))
        if len(documents) != 1:
            raise InvalidError(f"the manifest is a list of {len(documents)}; submit takes one")
    require_kind(documents[0], kind)
    return documents[0]


def require_kind(document: Document, kind: Resource) -> None:
    if document.manifest["kind"] != kind:
        raise InvalidError(f"{document} is not a {kind}; create it with kubectl")
    if (version := document.manifest["apiVersion"]) != kind.api_version:
        raise InvalidError(f"{document}: apiVersion must be {kind.api_version}, not {version}")


def namespace_for(document: Document, chosen: str | None) -> str | None:
    """As in kubectl, a namespace that was chosen explicitly must agree with the manifest's."""
    own = document.manifest["metadata"].get("namespace")
    if own and chosen and own != chosen:
        raise InvalidError(f"{document}: metadata.namespace is {own}, but {chosen} was asked for")
    return checked_namespace(own) if own else chosen


def _manifest_of(source: object) -> dict[str, Any]:
    if isinstance(source, SparkResource):
        return dict(source.manifest)
    if isinstance(source, Mapping):
        return dict(source)
    # Imported late: most callers never need the spec's models, which are slow to load.
    from ray_operator.model.spec import SparkApplicationSpec

    if not isinstance(source, SparkApplicationSpec):
        raise InvalidError(f"cannot submit a {type(source).__name__}: pass a path, a dict or a model")
    spec = source.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True)
    return {"apiVersion": API_VERSION, "kind": Kind.APPLICATION.value, "spec": spec}
