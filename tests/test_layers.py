"""What the import contracts in pyproject.toml cannot see."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import ray_operator
from ray_operator.kinds import registry

PACKAGE = Path(ray_operator.__file__).parent
OUR_KINDS = list(registry.crds())


def code_words(layer):
    """Each name and string in the layer's code, with its place. Comments and docstrings may give examples."""
    for path in (PACKAGE / layer).rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        docstrings = {each.value for each in nodes if isinstance(each, ast.Expr)}
        for node in nodes:
            match node:
                case ast.Attribute(ast.Name(owner), name):
                    word = f"{owner}.{name}"
                case ast.Name(word) | ast.Attribute(_, word) | ast.alias(word) | ast.arg(word):
                    pass
                case ast.FunctionDef(word) | ast.AsyncFunctionDef(word) | ast.ClassDef(word):
                    pass
                case ast.Constant(str(word)) if node not in docstrings:
                    pass
                case _:
                    continue
            yield f"{path.relative_to(PACKAGE)}:{node.lineno}", word


@pytest.mark.parametrize("layer", ["engine", "kube", "run"])
def test_the_layer_names_no_kind(layer):
    # Every run obeys policies, as it does quotas.
    kinds = [each for each in OUR_KINDS if (layer, each) != ("run", "SparkPolicy")]
    named = re.compile("|".join(rf"\bKind\.{each.name}\b|{each}|{each.plural}" for each in kinds))

    assert [each for each in code_words(layer) if named.search(each[1])] == []


@pytest.mark.parametrize("layer", ["engine", "kube"])
def test_the_layer_knows_no_spark(layer):
    spark = re.compile(r"spark|driver|(?<!pool)(?<!run_in_)executor|(?-i:^GROUP$)", re.IGNORECASE)

    assert [each for each in code_words(layer) if spark.search(each[1])] == []


def test_every_folder_of_kinds_is_registered():
    assert {each.parent.name for each in (PACKAGE / "kinds").glob("*/controller.py")} == set(registry.KINDS)


def test_the_views_load_no_controller():
    script = "import sys, ray_operator.kinds.registry as r; r.views(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert "ray_operator.kinds.application.description" in loaded
    assert [
        each for each in loaded if re.fullmatch(r"ray_operator\.kinds\.\w+\.(controller|decide)", each)
    ] == []
