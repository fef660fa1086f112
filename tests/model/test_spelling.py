"""A spec that is built in code."""

import pytest

import ray_operator
from ray_operator import DriverSpec, SparkApplicationSpec
from ray_operator.model.spec import parse_spec
from ray_operator.model.spec.base import SpecModel

pytestmark = pytest.mark.filterwarnings("error")


def test_both_spellings_give_the_same_spec():
    manifest = {"mainApplicationFile": "a.py", "sparkConf": {"a_b": "1"}, "driver": {"coreLimit": "1"}}
    manifest["sparkUIOptions"] = {"servicePort": 80}

    pythonic = SparkApplicationSpec(
        main_application_file="a.py",
        spark_conf={"a_b": "1"},
        driver=DriverSpec(core_limit="1"),
        spark_ui_options={"service_port": 80},
    )

    assert pythonic == SparkApplicationSpec(**manifest)
    assert pythonic.model_dump(by_alias=True, exclude_unset=True) == manifest
    with pytest.raises(ValueError, match="coreLimit is given twice"):
        DriverSpec(core_limit="1", coreLimit="2")


def test_an_unknown_keyword_warns_the_caller_but_not_the_operator():
    given = {"mainApplicationFile": "a.py", "driver": {"memroy": "1g"}}

    with pytest.warns(UserWarning, match="DriverSpec has no field memroy.*did you mean memory") as caught:
        SparkApplicationSpec(**given)

    assert caught[0].filename == __file__
    assert parse_spec(given).driver.memory == ""


def test_every_nested_type_is_exported():
    nested = SparkApplicationSpec.model_json_schema()["$defs"]

    def below(base):
        return [each for child in base.__subclasses__() for each in (child, *below(child))]

    for model in below(SpecModel):
        assert model.__name__ not in nested or getattr(ray_operator, model.__name__) is model
