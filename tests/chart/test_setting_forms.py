"""The chart refuses a setting if, and only if, the operator would."""

import json
import shutil

import pytest
import yaml
from pydantic import TypeAdapter, ValidationError

from ray_operator.model.kinds import Kind
from ray_operator.sandbox.client import RequestError
from ray_operator.settings import Settings
from tests.support.helm import CHART, HelmError, helm, render

TEXTS = [
    "", " ", "0", "1", "2", " 4 ", "+4", "-1", "4.0", "2.5", ".5", "1e3", "1_000", "65535", "65536", "nan",
    "on", "OFF", "maybe", "never", "Never", "unlimited", "none", "info", "INFO", "json", "built-in",
    "Built-in", "500ms", "1s", "2s", "3s", "90s", "1h", "1H1s", "1.5h", "1d", "25h", "1w", "10 m", "-5m",
    "1234567890s", "a", "A", "a,b", "a, b,", "a b", "a/b", "a_b", "a.b", "-a", "a-", "a\n", "é", "a" * 64,
    "team, le", "left", "s3://logs", "s3://logs/a/b", "s3://Logs", "s3://logs?a", "gs://logs", "/files",
    "files", "https://store:9000/a", "http://[::1]", "https://me:pw@store", "store:9000", "[::1]:1", "a:0",
    "a:65536", "[]", "{}", '[{"a": [1]}]', '{"a": "b"}', '{"a": 1}', '["a"]', "[{", '{"a": "b"}, {}',
    "null", "64g", "64GB", "1.5g", "1.5Gi", "64gi", "64Mi", "a/b:c", "a/b/c",
    '{"limits": {}}', '{"limit": {}}',
]  # fmt: skip
SELECTORS = [
    *["", "a", "!a", "a=b", "a == b", "a!=", "a.io/b=c,d", "a in (b, c)", "a notin ()", "a>1", "a in(b),!c"],
    *["a:b", "a: b", "a b", "=b", "a=b,", "a in b", "a=b c", "a/b/c", "A.io/b", "a=-b", "a>b", "{a=b}"],
]  # fmt: skip
VERDICTS = """
{{- $forms := .Files.Get "generated/forms.yaml" | fromYaml }}
{{- $taken := dict }}
{{- range $name, $texts := .Values }}
  {{- $good := list }}
  {{- range $texts }}
    {{- if not (include "ray-operator.expected" (dict "text" . "form" (get $forms $name))) }}
      {{- $good = append $good . }}
    {{- end }}
  {{- end }}
  {{- $_ := set $taken $name $good }}
{{- end }}
{{- toJson $taken }}
"""


@pytest.fixture(scope="module")
def taken_by_the_chart(tmp_path_factory):
    """The chart's own check, on every pair at once."""
    chart = tmp_path_factory.mktemp("chart")
    for name in ("Chart.yaml", "templates/_checks.tpl", "generated/forms.yaml"):
        (chart / name).parent.mkdir(exist_ok=True)
        shutil.copy(CHART / name, chart / name)
    (chart / "templates/verdicts.yaml").write_text(VERDICTS)
    texts = dict.fromkeys(Settings.model_fields, TEXTS) | {"namespace_selector": SELECTORS}
    return yaml.safe_load(helm("template", chart, values=texts))


def test_the_chart_takes_the_texts_that_the_operator_takes(taken_by_the_chart):
    differences = {}
    for name, field in Settings.model_fields.items():
        adapter, taken = TypeAdapter(field.rebuild_annotation()), set()
        for text in TEXTS:
            try:
                adapter.validate_python(text)
            except ValidationError:
                continue
            taken.add(text)
        if name != "namespace_selector" and (differing := taken ^ set(taken_by_the_chart[name])):
            differences[name] = differing

    assert differences == {}, "give each of these settings its form in tools/chart_schema.py"


def test_the_chart_takes_the_selectors_that_the_api_server_takes(taken_by_the_chart, kube):
    def is_taken(selector):
        try:
            kube.list(Kind.NAMESPACE, None, selector)
        except RequestError:
            return False
        return True

    assert taken_by_the_chart["namespace_selector"] == [*filter(is_taken, SELECTORS)]


def test_every_bad_value_is_named_where_the_user_gave_it():
    values = {
        "settings": {"shards": 0, "keep_failed_driver": 600, "ingress_tls": json.dumps({})},
        "spark": {"jobNamespaceSelector": "team: etl"},
        "controller": {
            "leaderElection": {"leaseDuration": "2h"},
            "batchScheduler": {"enable": True, "kubeSchedulerNames": ["gangs"], "default": "vulcano"},
            "env": [
                {"name": "RAY_OPERATOR_FINALIZER", "value": "always"},
                {"name": "RAY_OPERATOR_RUN_TIMEOUT", "value": "$(EXPANDED_LATER)"},
                {"name": "RAY_OPERATOR_LOG_LEVEL", "value": "a flag wins"},
            ],
        },
    }

    with pytest.raises(HelmError) as refusal:
        render(values, "operator")

    assert str(refusal.value).partition("): ")[2].splitlines()[0].split("; ") == [
        "controller.batchScheduler.default must be volcano or yunikorn or gangs",
        "RAY_OPERATOR_FINALIZER in controller.env must be on or off",
        "settings.ingress_tls must be a list of objects",
        "settings.keep_failed_driver must be a duration such as 90s, 10m or 24h, or never",
        "controller.leaderElection.leaseDuration must be at most 3600s",
        "spark.jobNamespaceSelector must be a label selector",
        "settings.shards must be at least 1",
    ]
