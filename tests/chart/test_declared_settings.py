"""One declaration gives a setting its annotation too, and shards get it without the library that loads it."""

import math
import pickle
import subprocess
import sys

import pytest

from ray_operator.settings import load_settings


@pytest.mark.parametrize(
    ("name", "text", "value", "after_a_typo"),
    [
        ("keep_failed_driver", "90s", 90, math.inf),
        # The flag refuses 0, but stored resources may have it.
        ("run_timeout", "0", 0, math.inf),
        ("sidecar_timeout", "1m", 60, math.inf),
        ("oom_retries", "2", 2, 0),
        ("log_tail_lines", "200", 200, 0),
        ("min_executors", "3", 3, None),
    ],
)
def test_an_annotation_wins_over_the_flag_and_a_typo_loses_and_repeats_nothing(
    name, text, value, after_a_typo
):
    settings = load_settings({"keep_failed_driver": "1h", "run_timeout": "1h", "oom_retries": "5"})
    annotation = name.replace("_", "-")

    given, problems = settings.overridden({annotation: text})
    assert (getattr(given, name), problems) == (value, [])

    mistyped, (problem,) = settings.overridden({annotation: text + "x"})
    assert getattr(mistyped, name) == after_a_typo
    assert problem.startswith(f"metadata.annotations[ray-operator.dev/{annotation}]: must be ")


@pytest.mark.parametrize("annotation", ["shards", "allow-spark-submit", "oom-max-memory", "run_timeout"])
def test_g14_no_other_setting_is_an_annotation(annotation):
    settings = load_settings({})

    assert settings.overridden({annotation: "1"}) == (
        settings,
        [f"metadata.annotations[ray-operator.dev/{annotation}]: no such option"],
    )


def test_a_shard_gets_the_settings_without_importing_their_loader():
    settings = load_settings({"default_policy": '{"limits": {"maxExecutors": 4}}'})
    program = (
        "import pickle, sys, ray_operator.runtime.shard;"
        "settings = pickle.load(sys.stdin.buffer);"
        "print(settings.default_policy.spec.limits.max_executors, 'pydantic_settings' in sys.modules)"
    )

    shown = subprocess.check_output([sys.executable, "-c", program], input=pickle.dumps(settings))

    assert shown.split() == [b"4", b"False"]
