"""Lists what programs can rely on, one fact to a line. A later version may add lines, and must drop none.

To record a release, run this in its checkout, so that the package and the chart are the release's:

    PYTHONPATH=. .venv/bin/python /path/to/tests/upgrade/surface.py | xz > <commit>.surface.xz
"""

import argparse
import dataclasses
import enum
import importlib
import inspect
import json
import re
from pathlib import Path

import msgspec
import pydantic
import yaml

import ray_operator
from ray_operator.cli.main import _COMMANDS
from ray_operator.model import labels
from ray_operator.runtime.metrics import CATALOGUE
from ray_operator.settings import Settings

CHART = Path(ray_operator.__file__).parents[1] / "helm"
SANDBOX = {
    "ControlPlane": "control_plane",
    "FaultProxy": "proxy",
    "OperatorProcess": "operator_process",
    "Simulator": "simulator.process",
}
PROTOCOLS = ("__enter__", "__exit__", "__aenter__", "__aexit__", "__iter__", "__aiter__")
POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def literal(value):
    return re.sub(r" at 0x\w+", "", repr(value))


def call(name, function):
    parameters = inspect.signature(function).parameters.values()
    required = [each.name for each in parameters if each.default is each.empty and "*" not in str(each)]
    yield f"{name} requires {required}, awaited: {inspect.iscoroutinefunction(function)}"
    for position, each in enumerate(parameters):
        yield f"{name} takes {each.name}"
        if each.kind in POSITIONAL:
            yield f"{name} takes {each.name} at {position}"
        if each.default is not each.empty:
            yield f"{name} defaults {each.name} to {literal(each.default)}"


def fields_of(kind):
    if issubclass(kind, pydantic.BaseModel):
        return {name: field.annotation for name, field in kind.model_fields.items()}
    if issubclass(kind, msgspec.Struct):
        return {field.name: field.type for field in msgspec.structs.fields(kind)}
    if dataclasses.is_dataclass(kind):
        return {field.name: field.type for field in dataclasses.fields(kind)}
    return {}


def classes_in(annotation):
    if inspect.isclass(annotation) and annotation.__module__.startswith("ray_operator."):
        yield annotation
    for each in getattr(annotation, "__args__", ()):
        yield from classes_in(each)


def members(name, kind):
    """Its fields and methods, and the fields of what those hold, by the way there: a class may be renamed."""
    if issubclass(kind, enum.Enum):
        yield from (f"{name}.{each.name} is {each.value!r}" for each in kind)
    for field, annotation in fields_of(kind).items():
        if not field.startswith("_"):
            yield f"{name}.{field} exists"
            for held in classes_in(annotation):
                yield from members(f"{name}.{field}", held)
    ours = [each for each in kind.__mro__ if each.__module__.startswith("ray_operator.")]
    for member in {member for each in ours for member in vars(each)}:
        if member in ("__init__", *PROTOCOLS) or not member.startswith(("_", "model_")):
            yield f"{name}.{member} exists"
            function = inspect.getattr_static(kind, member)
            if member not in PROTOCOLS and inspect.isfunction(function):
                yield from call(f"{name}.{member}", function)


def python():
    classes = {name: getattr(ray_operator, name) for name in ray_operator.__all__}
    for name, module in SANDBOX.items():
        classes[name] = getattr(importlib.import_module(f"ray_operator.sandbox.{module}"), name)
    for name, kind in classes.items():
        yield from members(name, kind)
        if issubclass(kind, Exception):
            yield from (f"{name} is a {base.__name__}" for base in kind.__mro__)


def command_line():
    for verb in _COMMANDS:
        parser = argparse.ArgumentParser()
        importlib.import_module(f"ray_operator.cli.{verb.replace('-', '_')}").add_arguments(parser)
        yield f"{verb} requires {[each.option_strings for each in parser._actions if each.required]}"
        for action in parser._actions:
            for flag in action.option_strings or ["names"]:
                yield f"{verb} {flag} takes {'one' if action.nargs is None else action.nargs}"
                if action.default:
                    yield f"{verb} {flag} defaults to {literal(action.default)}"
                yield from (f"{verb} {flag} can be {choice}" for choice in action.choices or ())


def operator():
    for name, field in Settings.model_fields.items():
        yield f"setting {name} defaults to {field.get_default(call_default_factory=True)!r}"
    for each in CATALOGUE.values():
        yield f"metric {each.name} is a {each.type} by {each.labels}, with the buckets {each.buckets}"
    for name, value in vars(labels).items():
        if name.isupper() and isinstance(value, str):
            yield f"label or annotation {value}"


def leaves(path, tree):
    if isinstance(tree, dict) and tree:
        for key, value in tree.items():
            yield from leaves(f"{path}.{key}", value)
    else:
        yield f"{path} defaults to {json.dumps(tree)}"


def fields(path, schema):
    yield f"{path} exists"
    for name, each in schema.get("properties", {}).items():
        if name not in schema.get("required", ()):
            yield f"{path}.{name} is optional"
        yield from fields(f"{path}.{name}", each)
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            yield from fields(f"{path}[]", schema[key])


def chart():
    yield from leaves("values", yaml.safe_load((CHART / "values.yaml").read_text()))
    yield from fields("values", json.loads((CHART / "values.schema.json").read_text()))
    for file in (CHART / "crds").iterdir():
        spec = yaml.load(file.read_text(), yaml.CSafeLoader)["spec"]
        for version in spec["versions"]:
            name = f"{spec['names']['kind']}/{version['name']}"
            yield from fields(name, version["schema"]["openAPIV3Schema"])
            yield from (f"{name} is also {short}" for short in spec["names"].get("shortNames", ()))


def surface():
    return {*python(), *command_line(), *operator(), *chart()}


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")
