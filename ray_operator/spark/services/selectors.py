"""Label selectors, from the text that `kubectl --selector` takes to the form that objects hold."""

import re

from ray_operator.model.kinds import Manifest
from ray_operator.spark.metadata import is_label_value
from ray_operator.spark.names import is_dns_label, is_dns_subdomain

LONGEST_SELECTOR = 4096
_WORD = r"[^\s,()=!]"
_TERM = re.compile(
    rf"\s*(?:!\s*(?P<absent>{_WORD}+)|(?P<key>{_WORD}+)"
    rf"(?:\s*(?P<sign>!=|==?)\s*(?P<value>{_WORD}*+)|\s+(?P<word>in|notin)\s*\((?P<values>[^()]*)\))?)"
    r"\s*(?:,(?=\s*\S)|\Z)"
)
_OPERATORS = {"=": "In", "==": "In", "in": "In", "!=": "NotIn", "notin": "NotIn"}


def parse_selector(text: str) -> Manifest:
    """Raises ValueError. So does an empty text, which Kubernetes would take to select everything."""
    if len(text) > LONGEST_SELECTOR:
        raise ValueError(f"is longer than {LONGEST_SELECTOR} characters")
    terms: list[Manifest] = []
    at = 0
    while at < len(text) or not terms:
        if (match := _TERM.match(text, at)) is None:
            raise ValueError("should be a label selector, such as team=data or team in (data, web)")
        terms.append(_term(match))
        at = match.end()
    return {"matchExpressions": terms}


def namespace_selector(text: str) -> Manifest:
    """Raises ValueError, also for a bare word that may be meant as a namespace's name."""
    selector = parse_selector(text)
    terms = selector["matchExpressions"]
    compared = {each["key"] for each in terms if "values" in each}
    if bare := [each for each in terms if each["key"] not in compared and is_dns_label(each["key"])]:
        key, operator = bare[0]["key"], bare[0]["operator"]
        names = ", ".join([each["key"] for each in bare if each["operator"] == operator][:5])
        word = "in" if operator == "Exists" else "notin"
        raise ValueError(
            f"{key!r} is ambiguous: a selector reads it as a label's key, not as a namespace's name; "
            f"to select by name, write kubernetes.io/metadata.name {word} ({names}), "
            f"or by label, {key} {word} (VALUE, ...)"
        )
    return selector


def _term(match: re.Match[str]) -> Manifest:
    key = match["absent"] or match["key"]
    prefix, slash, name = key.rpartition("/")
    if not (name and is_label_value(name)) or (slash and not is_dns_subdomain(prefix)):
        raise ValueError(f"{key[:100]!r} is not a label's key")
    if not (operator := match["sign"] or match["word"]):
        return {"key": key, "operator": "DoesNotExist" if match["absent"] else "Exists"}
    values = [match["value"]] if match["sign"] else [each.strip() for each in match["values"].split(",")]
    for value in values:
        if not is_label_value(value):
            raise ValueError(f"{value[:100]!r} is not a label's value")
    return {"key": key, "operator": _OPERATORS[operator], "values": values}
