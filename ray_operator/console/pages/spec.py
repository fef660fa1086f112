"""A spec as YAML, without the secrets that people put in one."""

from typing import Any

import yaml

from ray_operator.client.application import SparkApplication, stored
from ray_operator.console.markup import Content, Node, h
from ray_operator.console.parts import facts, lines, section
from ray_operator.console.visit import Visit
from ray_operator.model.logs.redaction import Redactor, hidden_in, secrets_in
from ray_operator.run.describe.sections import applied_policies
from ray_operator.spark.inputs import digest_of
from ray_operator.spark.policy.layers import layered

_DOUBT = "A policy has changed since the run started, or cannot be read from here, so its values may differ."


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


async def effective_spec(visit: Visit, application: SparkApplication) -> Node:
    """Status says which fields policies set, but not to what, so the values come from the policies."""
    status, policies, doubt = application.status, [], ""
    if applied := status.policies:
        readable = {each.key.name: each for each in await visit.policies(application.namespace)}
        policies = [readable[name] for name in applied.names if name in readable]
        doubt = "" if digest_of(policies) == applied.digest else _DOUBT
    spec = application.manifest.get("spec") or {}
    learnt = stored(application).learnt_memory
    spec = layered(spec, policies, learnt)[0] if policies or learnt else spec
    notes = facts(
        ("Policies", lines([*applied_policies(status), *filter(None, [doubt])])),
        ("Learnt", ", ".join(f"spec.{name}" for name in learnt)),
    )
    return spec_section(spec, notes)


def spec_section(spec: Any, *notes: Content) -> Node:
    secrets = set(secrets_in(spec))
    dumped = yaml.dump(hidden_in(spec, secrets), Dumper=_Dumper, allow_unicode=True, width=2**20)
    # A secret may also stand inside a longer value, under no telling name.
    text = Redactor(secrets).hide_known(dumped)
    aside = h("span.quiet", "Values that look like secrets are hidden")
    return section("Spec", notes, h("pre", text, tabindex="0"), aside=aside)
