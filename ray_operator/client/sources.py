"""From what a caller hands to `submit` to the manifest that is sent."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ray_operator.client.application import SparkApplication
from ray_operator.client.documents import Document, documents_in, load_documents
from ray_operator.client.errors import InvalidError
from ray_operator.client.names import checked_namespace
from ray_operator.model.kinds import API_VERSION, Kind

if TYPE_CHECKING:
    from ray_operator.model.spec import SparkApplicationSpec

Source: TypeAlias = "str | os.PathLike[str] | Mapping[str, Any] | SparkApplicationSpec | SparkApplication"


def document_from(source: Source, name: str | None) -> Document:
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
    require_application(documents[0])
    return documents[0]


def require_application(document: Document) -> None:
    if document.manifest["kind"] != Kind.APPLICATION:
        raise InvalidError(f"{document} is not a SparkApplication; create it with kubectl")
    require_version(document)


def require_version(document: Document) -> None:
    wanted = Kind.of(document.manifest).api_version
    if (version := document.manifest["apiVersion"]) != wanted:
        raise InvalidError(f"{document}: apiVersion must be {wanted}, not {version}")


def namespace_for(document: Document, chosen: str | None) -> str | None:
    """As in kubectl, a namespace that was chosen explicitly must agree with the manifest's."""
    own = document.manifest["metadata"].get("namespace")
    if own and chosen and own != chosen:
        raise InvalidError(f"{document}: metadata.namespace is {own}, but {chosen} was asked for")
    return checked_namespace(own) if own else chosen


def _manifest_of(source: object) -> dict[str, Any]:
    if isinstance(source, SparkApplication):
        return dict(source.manifest)
    if isinstance(source, Mapping):
        return dict(source)
    # Imported late: most callers never need the spec's models, which are slow to load.
    from ray_operator.model.spec import SparkApplicationSpec

    if not isinstance(source, SparkApplicationSpec):
        raise InvalidError(f"cannot submit a {type(source).__name__}: pass a path, a dict or a model")
    spec = source.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True)
    return {"apiVersion": API_VERSION, "kind": Kind.APPLICATION.value, "spec": spec}
