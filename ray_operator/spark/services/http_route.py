"""The spec of a Gateway API HTTPRoute, which stands in for an ingress when the operator has a gateway."""

from urllib.parse import SplitResult

from ray_operator.model.kinds import Manifest


def route_spec(gateway: str, url: SplitResult, service: str, port: int) -> Manifest:
    """`gateway` is name or namespace/name, and may end in :listener."""
    place, _, listener = gateway.partition(":")
    namespace, _, name = place.rpartition("/")
    parent = {"name": name, "namespace": namespace, "sectionName": listener}
    prefix = url.path.rstrip("/")
    rule: Manifest = {
        "matches": [{"path": {"type": "PathPrefix", "value": prefix or "/"}}],
        "backendRefs": [{"name": service, "port": port}],
    }
    if prefix:
        # Spark serves at its root, and only writes the prefix into its links.
        rewrite = {"path": {"type": "ReplacePrefixMatch", "replacePrefixMatch": "/"}}
        rule["filters"] = [{"type": "URLRewrite", "urlRewrite": rewrite}]
    hostnames = {"hostnames": [url.hostname]} if url.hostname else {}
    return {"parentRefs": [{key: each for key, each in parent.items() if each}], **hostnames, "rules": [rule]}
