"""A program, a values file or a dashboard that was written for a release keeps working."""

import lzma
from pathlib import Path

from tests.upgrade.surface import surface

CHANGED = {
    # It takes a kind before the name too.
    "explain names takes one",
    # That is still the default for an application, but it is chosen once the kind is known.
    "wait --until defaults to 'COMPLETED'",
    # The new defaults cover the old: IPv6 besides IPv4, and no selector in either of its forms.
    "setting http_host defaults to '0.0.0.0'",
    'values.spark.jobNamespaceSelector defaults to ""',
    # The upgrade notes in docs/deploy.md have these.
    "setting dedicated_actors defaults to 8",
    'values.controller.resources.requests.memory defaults to "1280Mi"',
}


def test_all_that_the_release_offered_is_still_there():
    recorded = lzma.decompress(Path(__file__).with_name("7faa755.surface.xz").read_bytes())

    # Its CRDs listed some keys of sparkConf as fields, only to forbid them.
    offered = {each for each in recorded.decode().splitlines() if ".sparkConf.spark." not in each}

    assert offered - surface() == CHANGED
