import pytest

from ray_operator.spark.services.selectors import parse_selector


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("team=data", [("team", "In", ["data"])]),
        (" team == data\n", [("team", "In", ["data"])]),
        ("team=", [("team", "In", [""])]),
        ("a.io/b!=c,d", [("a.io/b", "NotIn", ["c"]), ("d", "Exists")]),
        (
            "a in (b, c), !d, e notin(f)",
            [("a", "In", ["b", "c"]), ("d", "DoesNotExist"), ("e", "NotIn", ["f"])],
        ),
    ],
)
def test_kubectls_forms_are_read(text, terms):
    assert [tuple(each.values()) for each in parse_selector(text)["matchExpressions"]] == terms


@pytest.mark.parametrize(
    "text",
    [
        "",
        " ",
        ",",
        "a,",
        "*",
        "a b",
        "a: b",
        "a=b=c",
        "a=(b)",
        "a in b",
        "a in (b",
        "!a=b",
        "a>1",
        "A_/b",
        "a=é",
        "a" * 5000,
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match=r"label|longer"):
        parse_selector(text)
