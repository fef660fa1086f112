"""A spec as YAML, without the secrets that people put in one."""

from typing import Any

import yaml

from ray_operator.client.application import SparkApplication
from ray_operator.client.explanation import Explanation
from ray_operator.client.queues import rules_in
from ray_operator.client.session import Session
from ray_operator.console.markup import Content, Node, h
from ray_operator.console.parts import facts, lines, section
from ray_operator.model.policy import SparkPolicy
from ray_operator.model.redaction import hidden_in, secrets_in, without_values
from ray_operator.spark.inputs import digest_of
from ray_operator.spark.layers import layered


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


async def effective_spec(session: Session, application: SparkApplication, explanation: Explanation) -> Node:
    """Status says which fields policies set, but not to what, so the values come from the policies."""
    spec, applied = application.manifest.get("spec") or {}, application.status.policies
    if applied is None:
        return spec_section(spec)
    rules = (await rules_in(session, application.namespace)).get(application.namespace, ())
    readable = {each.key.name: each for each in rules if isinstance(each, SparkPolicy)}
    policies = [readable[name] for name in applied.names if name in readable]
    caveat = (
        "A policy has changed since the run started, or cannot be read from here, so its values may differ."
    )
    notes = facts(
        ("Policies", lines(explanation.policies)),
        ("Note", "" if digest_of(policies) == applied.digest else caveat),
    )
    return spec_section(layered(spec, policies)[0], notes)


def spec_section(spec: Any, *notes: Content) -> Node:
    secrets = set(secrets_in(spec))
    dumped = yaml.dump(hidden_in(spec, secrets), Dumper=_Dumper, allow_unicode=True, width=2**20)
    # A secret may also stand inside a longer value, under no telling name.
    text = without_values(dumped, secrets)
    return section("Spec", notes, h("pre", text, tabindex="0"), aside=h("span.quiet", "With secrets hidden"))
