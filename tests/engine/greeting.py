"""A whole kind: each Greeting keeps a ConfigMap of its name, and says in status whether that exists."""

import msgspec

from ray_operator.core.controller import Controller, Permission, Source
from ray_operator.core.effects import Call, Verb, require
from ray_operator.core.observed import Observed
from ray_operator.core.plan import Plan
from ray_operator.model.keys import Key, key_of
from ray_operator.model.kinds import Kind, Resource
from ray_operator.model.records import record_from


class Example(Resource):
    GREETING = "Greeting", "example.com/v1", "greetings"


Greeting = msgspec.defstruct("Greeting", ["key", "version", "spec", "status"])


def parse(wire):
    spec, status = msgspec.json.decode(wire.spec), msgspec.json.decode(wire.status)
    return Greeting(key_of(wire.metadata), int(wire.metadata.resource_version), spec, status)


def owner_of(metadata):
    owners = (each for each in metadata.owner_references if each.kind == Example.GREETING)
    return next((Key(metadata.namespace, each.name, each.uid) for each in owners), None)


class ObservedGreeting(Observed):
    written = False

    def object_changed(self, item, deleted):
        self.written = not deleted

    def call_answered(self, call, result):
        self.written = result.error is None


def decide(observed, now):
    if (greeting := observed.resource) is None:
        return Plan(finished=True)
    if greeting.status != (status := {"written": observed.written}):
        return Plan(status)
    if observed.written:
        return Plan()
    namespace, name, uid = greeting.key
    owner = {"apiVersion": "example.com/v1", "kind": "Greeting", "name": name, "uid": uid}
    body = msgspec.json.encode(
        {"metadata": {"name": name, "ownerReferences": [owner]}, "data": greeting.spec}
    )
    return Plan(effects=(require(Call(Verb.CREATE, Kind.CONFIG_MAP, namespace, name, body)),))


MAPS = Source(Kind.CONFIG_MAP, lambda wire: record_from(Kind.CONFIG_MAP, wire), owner_of, metadata_only=True)
WRITES = (Permission(Kind.CONFIG_MAP, ("create",)),)
CONTROLLER = Controller(Example.GREETING, parse, decide, ObservedGreeting, sources=(MAPS,), writes=WRITES)
