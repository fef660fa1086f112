"""Puts the objects that a release wrote back into an API server, as if they had been there all along."""

import json
import lzma
import re
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.support.applications import merged, simulated
from tests.upgrade.definitions import released_definitions

_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")
_SERVER_CHOICE = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|10\.96\.\d+\.\d+")
_WITH_STATUS = (Kind.POLICY, Kind.SCHEDULE, Kind.CONNECT, Kind.APPLICATION, Kind.POD)
_GIVEN_METADATA = ("name", "namespace", "labels", "annotations", "finalizers", "ownerReferences")


class Release:
    """What capture.py stored, with its times moved to the present, so that no deadline has passed."""

    def __init__(self, commit):
        text = lzma.decompress(Path(__file__).with_name(f"{commit}.jsonl.xz").read_bytes()).decode()
        shift = datetime.now(UTC) - datetime.fromisoformat(_TIME.search(text)[0])
        text = _TIME.sub(lambda time: f"{datetime.fromisoformat(time[0]) + shift:%Y-%m-%dT%H:%M:%SZ}", text)
        heading, *self.objects = map(json.loads, text.splitlines())
        self.settings = heading["settings"]
        self._has_definitions = "definitions" in heading
        self.namespace = self.objects[0]["metadata"]["namespace"]
        # The API server picks UIDs and service addresses, and they recur in labels, owners, files and status.
        self._replacements = {}

    def of_kind(self, kind):
        return {
            each["metadata"]["name"]: self._translated(each) for each in self.objects if each["kind"] == kind
        }

    def load(self, kube):
        """No operator may be running."""
        with released_definitions(kube) if self._has_definitions else nullcontext():
            self._load(kube)

    def _load(self, kube):
        kube.create_namespace(self.namespace)
        for stored in self.objects:
            self._create(kube, stored)
        versions = {}
        for stored in map(self._translated, self.objects):
            kind, metadata = Kind(stored["kind"]), stored["metadata"]
            where = (kind, self.namespace, metadata["name"])
            if kind in _WITH_STATUS and "status" in stored:
                written = kube.patch_status(*where, stored["status"])
                versions[metadata["resourceVersion"]] = written["metadata"]["resourceVersion"]
            if kind is Kind.POD:
                kube.patch(*where, {"metadata": {"annotations": dict.fromkeys(simulated(ignore=True))}})
            if hold := metadata.get("annotations", {}).get(labels.HOLD_ANNOTATION):
                # It names a version of its schedule: the present one, or any that is past.
                version, _, replaces = hold.partition("/")
                annotations = {labels.HOLD_ANNOTATION: f"{versions.get(version, 1)}/{replaces}"}
                kube.patch(*where, {"metadata": {"annotations": annotations}})
            if "deletionTimestamp" in metadata:
                kube.delete(*where)

    def _create(self, kube, stored):
        manifest, kind = self._translated(stored), Kind(stored["kind"])
        metadata = manifest["metadata"]
        manifest["metadata"] = {key: metadata[key] for key in _GIVEN_METADATA if key in metadata}
        assert all(each["uid"] in self._replacements.values() for each in metadata.get("ownerReferences", ()))
        address = manifest.get("spec", {}).get("clusterIP", "None")
        if address != "None":
            manifest = merged(manifest, {"spec": {"clusterIP": None, "clusterIPs": None}})
        if kind is Kind.POD:
            # Or the simulator would start it before it has its status.
            manifest = merged(manifest, {"metadata": {"annotations": simulated(ignore=True)}})
        # Only edits raise the generation, and the last one leaves the spec as it was.
        edits = range(1, metadata["generation"]) if kind in (Kind.APPLICATION, Kind.CONNECT) else ()
        specs = [*({**manifest["spec"], "image": f"edit-{edit}"} for edit in edits), manifest.get("spec")]
        created = kube.create({**manifest, "spec": specs[0]} if edits else manifest)
        for spec in specs[1:]:
            created = kube.replace({**created, "spec": spec})
        self._replacements[metadata["uid"]] = created["metadata"]["uid"]
        if address != "None":
            self._replacements[address] = created["spec"]["clusterIP"]

    def _translated(self, stored):
        text = _SERVER_CHOICE.sub(lambda old: self._replacements.get(old[0], old[0]), json.dumps(stored))
        return json.loads(text)
