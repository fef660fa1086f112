"""The service that clients reach a Spark Connect server by. It outlives each of the server's pods."""

import hashlib
from typing import Any

import msgspec
from msgspec import Struct

from ray_operator.kinds.connect.as_application import grpc_port
from ray_operator.model import connect, labels
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.run import RunIdentity
from ray_operator.spark import metadata
from ray_operator.spark.conf.properties import Conf
from ray_operator.spark.names import is_service_name
from ray_operator.spark.services.patches import UNDO_ANNOTATION
from ray_operator.spark.services.web_ui import served_ui

_ORIGIN = ("server", "service")


class _Metadata(Struct):
    name: str = ""
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    finalizers: list[str] = []


class _Spec(Struct):
    type: str = ""
    ports: list[dict[str, Any]] = []


class _Service(Struct):
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)
    spec: _Spec = msgspec.field(default_factory=_Spec)


def server_service(identity: RunIdentity, given: Manifest, conf: Conf) -> Manifest:
    """`given` is spec.server.service."""
    try:
        parsed = msgspec.convert(given, _Service)
    except msgspec.ValidationError as error:
        raise InvalidApplicationError("spec.server.service", str(error)) from None
    name = parsed.metadata.name or connect.server_name(identity.name)
    if not is_service_name(name):
        raise InvalidApplicationError("spec.server.service.metadata.name", "should be a lower-case DNS label")
    own_labels = metadata.user_labels(parsed.metadata.labels, *_ORIGIN, "metadata", "labels")
    annotations = metadata.user_annotations(parsed.metadata.annotations, *_ORIGIN, "metadata", "annotations")
    # Neither label is tied to one run, so the service also selects a pod that Kubeflow started.
    selector = {labels.CONNECT_NAME: identity.name, labels.SPARK_ROLE: labels.SERVER_ROLE}
    spec = given.get("spec", {}) | {"selector": selector, "ports": _ports(parsed.spec, conf)}
    undo = {
        "metadata": {"labels": dict.fromkeys(own_labels), "annotations": dict.fromkeys(annotations)},
        "spec": dict.fromkeys(spec),
    }
    of_service: Manifest = {
        "name": name,
        "namespace": identity.namespace,
        "labels": own_labels | identity.resource_labels() | {labels.CREATED: "true"},
        "annotations": annotations | {UNDO_ANNOTATION: msgspec.json.encode(undo, order="sorted").decode()},
        "ownerReferences": [identity.owner_reference()],
        "finalizers": parsed.metadata.finalizers,
    }
    service = {"apiVersion": "v1", "kind": Kind.SERVICE.value, "metadata": of_service, "spec": spec}
    digest = hashlib.sha256(msgspec.json.encode(service, order="sorted")).hexdigest()[:20]
    of_service["annotations"][labels.SPEC_HASH_ANNOTATION] = digest
    return service


def _ports(spec: _Spec, conf: Conf) -> list[Manifest]:
    grpc = _port("spark-connect-server", connect.PORT, grpc_port(conf)) | {"appProtocol": "grpc"}
    if spec.ports:
        # Go clients write targetPort 0 for unset. A service with several ports must name each.
        given = ({k: v for k, v in each.items() if (k, v) != ("targetPort", 0)} for each in spec.ports)
        ports = [{"name": f"port-{each.get('port')}"} | each for each in given]
        if any(each.get("port") == connect.PORT for each in ports):
            return [grpc | each if each.get("port") == connect.PORT else each for each in ports]
        taken = any(each["name"] == grpc["name"] for each in ports)
        return [*ports, grpc | {"name": f"port-{connect.PORT}"} if taken else grpc]
    if spec.type not in ("", "ClusterIP"):
        # Spark's other ports must not be open outside the cluster unless the user lists them.
        return [grpc]
    ui = served_ui(conf)
    return [
        _port("driver-rpc", 7078, conf.port("spark.driver.port", 7078)),
        _port("blockmanager", 7079, conf.port("spark.driver.blockManager.port", 7079)),
        _port("web-ui", 4040, ui.number) | {"appProtocol": "https" if ui.tls else "http"},
        grpc,
    ]


def _port(name: str, port: int, target: int) -> Manifest:
    return {"name": name, "port": port, "targetPort": target}
