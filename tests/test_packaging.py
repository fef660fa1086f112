"""What the package declares matches what it imports, and what the image holds."""

import sys
import tomllib
from importlib import metadata
from pathlib import Path

import grimp
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from tests.node.images import operator_distributions

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
DECLARED = {canonicalize_name(each.name): each for each in map(Requirement, PROJECT["dependencies"])}
PINNED = {
    canonicalize_name(name): Version(version)
    for name, _, version in (
        line.partition("==") for line in (ROOT / "constraints.txt").read_text().split("\n")
    )
    if version
}


def test_what_we_import_is_declared_and_only_the_sandbox_needs_more_than_the_image():
    graph = grimp.build_graph("ray_operator", include_external_packages=True, cache_dir=None)
    libraries = {name for name in graph.modules if "." not in name} - {
        "ray_operator",
        *sys.stdlib_module_names,
    }
    providers = metadata.packages_distributions()
    imported = {name: canonicalize_name(providers[name][0]) for name in libraries}
    in_image = {canonicalize_name(each.name) for each in operator_distributions()}

    # zoneinfo loads tzdata by itself.
    assert {*imported.values(), "tzdata"} == set(DECLARED)
    assert {name for name in libraries if imported[name] not in in_image} == {"rattler"}
    assert graph.find_modules_that_directly_import("rattler") == {"ray_operator.sandbox.assets"}


def test_the_tested_versions_are_allowed_and_no_other_minor_version_of_ray():
    assert [name for name, wanted in DECLARED.items() if PINNED[name] not in wanted.specifier] == []
    major, minor = PINNED["ray"].release[:2]
    assert not [*DECLARED["ray"].specifier.filter([f"{major}.{minor - 1}.9", f"{major}.{minor + 1}.0"])]
