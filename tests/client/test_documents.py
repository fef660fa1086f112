import json
import os
import subprocess
from pathlib import Path

import pytest

from ray_operator.client.documents import document_from, load_documents
from ray_operator.client.errors import InvalidError
from ray_operator.sandbox.assets import control_plane_binaries
from tests.support.applications import spark_application
from tests.support.command_line import call
from tests.support.pods import config_map

YAML = (
    "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  day: 2024-01-02\n  at: 12:30\n  1: é\n"
)
MANIFEST = config_map("a", {"day": "2024-01-02", "at": "12:30", "1": "é"})
JSON = json.dumps(MANIFEST, indent="\t")
JOB = """\
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: job}
spec:
  image: jobs
  mainApplicationFile: local:///job.py
"""


def load(tmp_path, content):
    path = tmp_path / "app.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [document.manifest for document in load_documents([path])]


@pytest.mark.parametrize(
    "content",
    [
        f"---\n{YAML}---\n# nothing\n---\n{YAML}---\n",
        f"{YAML}---\n{YAML}".replace("\n", "\r\n").encode("utf-8-sig"),
        f"{YAML}---\n{YAML}".encode("utf-16"),
        f"\ufeff{YAML}\ufeff---\n{YAML}",
        f"{YAML}status: {{}}\n---\n{JSON.expandtabs()}",
        f"{JSON}\n{JSON}\n",
        f"[{JSON}, {JSON}]",
        json.dumps({"apiVersion": "v1", "kind": "List", "items": [MANIFEST, MANIFEST]}),
    ],
    ids=["yaml", "windows", "utf-16", "joined", "mixed", "json-stream", "json-array", "list"],
)
def test_every_usual_way_to_save_manifests_reads_the_same(tmp_path, content):
    assert load(tmp_path, content) == [MANIFEST, MANIFEST]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# nothing\n", "app.yaml: holds no manifest"),
        ("hello", "app.yaml: is not a manifest"),
        (YAML.replace("  name", "\tname"), "line 4: indent with spaces"),
        (YAML.replace("name: a", "name: {{ job }}"), "line 4: a key must be text"),
        (YAML.replace("kind: ", "kind:\xa0"), "line 2: replace the non-breaking space"),
        (f"```yaml\n{YAML}```", "line 1: remove the Markdown fence"),
        (YAML.replace("name: a", "name: [a]"), "metadata.name must be text"),
        (f"{YAML}---\nkind: Secret\n", r"app.yaml \(document 2\): apiVersion is missing"),
        (f"// note\n{JSON.expandtabs()}", "line 1: remove the comment"),
        (JSON[:-1], "app.yaml, line 12: Expecting"),
        (YAML + "loop: &a [*a]\n", "line 9: an alias is used inside its own anchor"),
        (YAML + "x: *a\n", "line 9: found undefined alias 'a'"),
        (YAML + 'x: "C:\\data"\n', "line 9: a backslash in double quotes escapes nothing"),
        (YAML + "x: !!binary /w==\n", "line 9: !!binary needs UTF-8 text in base64"),
        (YAML + 'x: !!binary "aGVs*bG8="\n', "line 9: !!binary needs UTF-8 text in base64"),
        (YAML.encode("cp1252"), "line 8: cannot read a character; save the file as UTF-8"),
        (YAML + "size: .inf\n", "cannot be sent as JSON"),
        (YAML + "<<: 1\n", "line 9: << takes a mapping"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, content, message):
    with pytest.raises(InvalidError, match=message):
        load(tmp_path, content)


ODD_VALUES = [
    "[y, N, Yes, yEs, ON, off, TRUE, tRue, ~, Null, nULL, =, <<]",
    "[010, 08, 0o17, 0X1f, -0b11, 1_000, _1, +1, 1e3, .5, ._5, 1., 2.0, 3.10, 1e400, 0x, -]",
    "[12:30, 2024-01-02, 2024-01-02T01:02:03Z, C:, s3://a, {a:b}, {a:, b: 1}, {'a':[1]}]",
    "[!!str 1, !!int '1', !!bool 'yes', !!null '', !Ref 1, ! 1, !!binary aGk=, !!set {a}, !Foo {a: 1}]",
    "[&a 1, &a 2, *a, &k key, {*k : 1}]",
    "[{a: 1, <<: {a: 2, b: 2}, b: 3}, {<<: [{a: 1}, {a: 2, b: 2}], <<: {c: 1}}, {'<<': 1}]",
    "{a: {b: 1}, a: {c: 2}}",
    r"""["it\'s", "a\\'s", 'a\', a\'b, "a:,b"]""",
    "!!binary |\n  aGVs\n  bG8=",
    "\n  a:\t1\n  b: x\ty\t# note",
    "|\n  it\\'s\r\n  last",
]
THING = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\n"
JSON_THING = '{"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a"}, "x": %s}'
ODD_FILES = {
    "values": "\n---#next\n".join(f"{THING}x: {value}" for value in ODD_VALUES).encode(),
    "json": (JSON_THING % r'{"a": 1, "a": 2.0, "b": "\ud83d\ude00"}' + JSON_THING % "1e2").encode(),
    "flow": (JSON_THING % "[07, ]").encode(),
    "list": b"apiVersion: example.com/v1\nkind: ThingList\nitems: [{metadata: {name: a}}]",
}


@pytest.mark.parametrize("name", ODD_FILES)
@pytest.mark.server
def test_a_file_reads_as_with_real_kubectl(tmp_path, name):
    ours = load(tmp_path, ODD_FILES[name])

    # With --local it only reads the file and prints it.
    flags = [
        "--local",
        f"--kubeconfig={os.devnull}",
        "--type=merge",
        "--patch={}",
        "-o",
        r'jsonpath={@}{"\n"}',
    ]
    command = [control_plane_binaries().kubectl, "patch", "-f", tmp_path / "app.yaml", *flags]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    theirs = [json.loads(line) for line in printed.splitlines()]
    # As text, because True == 1 == 1.0.
    assert json.dumps(ours, sort_keys=True) == json.dumps(theirs, sort_keys=True)


def test_unquoted_values_stay_as_typed_where_text_is_meant(tmp_path):
    (manifest,) = load(
        tmp_path,
        JOB.replace("{name: job}", "{name: 007, labels: {day: 01}}")
        + """\
  sparkVersion: 3.50
  arguments: [--day, &day 010, NO, 1.10, 1e3, .inf, 07, 3.10]
  sparkConf: {on: off, spark.unset: }
  suspend: no
  volumes: [{name: 1, csi: {volumeAttributes: {version: 4.10}, readOnly: yes}}]
  executor:
    instances: *day
    env: [{name: N, value: 0x1F}]
    lifecycle: {preStop: {sleep: {seconds: 1}, exec: {command: [01]}}}
    sidecars: [{args: [1_000], resources: {limits: {cpu: 0.5}}}]
""",
    )

    assert manifest["metadata"] == {"name": "007", "labels": {"day": "01"}}
    assert manifest["spec"] == {
        "image": "jobs",
        "mainApplicationFile": "local:///job.py",
        "sparkVersion": "3.50",
        "arguments": ["--day", "010", "NO", "1.10", "1e3", ".inf", "07", "3.10"],
        "sparkConf": {"on": "off", "spark.unset": None},
        "suspend": False,
        "volumes": [{"name": "1", "csi": {"volumeAttributes": {"version": "4.10"}, "readOnly": True}}],
        "executor": {
            "instances": 8,
            "env": [{"name": "N", "value": "0x1F"}],
            "lifecycle": {"preStop": {"sleep": {"seconds": 1}, "exec": {"command": ["01"]}}},
            "sidecars": [{"args": ["1_000"], "resources": {"limits": {"cpu": 0.5}}}],
        },
    }


def test_so_they_do_in_json_and_in_a_schedules_template(tmp_path):
    head = '"apiVersion": "sparkoperator.k8s.io/v1beta2", "kind": "ScheduledSparkApplication"'
    spec = '{"suspend": true, "template": {"arguments": [1.10, true]}}'

    (manifest,) = load(tmp_path, f'{{{head}, "metadata": {{"name": "s"}}, "spec": {spec}}}')

    assert manifest["spec"] == {"suspend": True, "template": {"arguments": ["1.10", "true"]}}


def test_a_repeated_key_takes_its_last_value_with_a_warning(tmp_path, capsys):
    path = tmp_path / "app.yaml"
    path.write_text(JOB + "  sparkConf:\n    spark.task.cpus: '1'\n    spark.task.cpus: '2'\n")
    warning = "line 9: spark.task.cpus is given twice"

    outcome = call(capsys, "render", path)
    with pytest.warns(UserWarning, match=warning):
        document = document_from(path, None)

    assert outcome.code == 0 and "spark.task.cpus=2" in outcome.out and warning in outcome.err
    assert document.manifest["spec"]["sparkConf"] == {"spark.task.cpus": "2"}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (f"{THING}x: {{a: 1, <<: {{a: 2}}}}".encode(), ["line 4: a is given twice"]),
        (f"{THING}x: {{<<: {{a: 2}}, a: 1}}".encode(), []),
    ],
)
def test_what_kubectl_changes_silently_gets_a_warning(tmp_path, content, words):
    (tmp_path / "app.yaml").write_bytes(content)

    (document,) = load_documents([tmp_path / "app.yaml"])

    assert all(each in warning for each, warning in zip(words, document.warnings, strict=True))


def doubled(first, step, times):
    lines = (f"a{number + 1}: &a{number + 1} {step.replace('@', f'*a{number}')}\n" for number in range(times))
    return f"{THING}a0: &a0 {first}\n" + "".join(lines)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (doubled("[]", "[@, @]", 60), "more than 1,000,000 values"),
        (doubled("x" * 20_000, "[@, @]", 10), "or 16 MiB, with its aliases written out"),
        (doubled("{a: 1}", "{<<: [@, @], b: [@, @]}", 40), "more than 1,000,000 values"),
        (doubled("[]", "[@]", 200), "nested more than 100 levels"),
        (THING + "x: " + "[" * 100_000, "nested more than 100 levels"),
        ("[" * 100_000, "nested more than 100 levels"),
    ],
    ids=["aliases", "long-aliases", "merges", "alias-chain", "yaml-depth", "json-depth"],
)
def test_a_file_past_a_limit_is_refused(tmp_path, content, message):
    with pytest.raises(InvalidError, match=message):
        load(tmp_path, content)


def test_an_endless_file_is_refused():
    with pytest.raises(InvalidError, match="/dev/zero: is larger than 16 MiB"):
        load_documents([Path("/dev/zero")])


def test_a_dict_with_shared_parts_has_the_same_limit():
    arguments = []
    for _ in range(60):
        arguments = [arguments, arguments]

    with pytest.raises(InvalidError, match="more than 1,000,000 values"):
        document_from(spark_application("job") | {"spec": {"arguments": arguments}}, None)
