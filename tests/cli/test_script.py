"""A script as a manifest, with no cluster."""

import base64
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from ray_operator import InvalidError, Script
from ray_operator.client.documents import document_from
from tests.support.command_line import call

IMAGE = ("--image", "spark:4.0.1")
FOLDER = "local:///opt/ray-operator/files"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("etl.py").write_text("print('hello')\n")


def contents(config_map):
    text = {key: value.encode() for key, value in config_map.get("data", {}).items()}
    return text | {key: base64.b64decode(value) for key, value in config_map.get("binaryData", {}).items()}


def test_flags_become_fields_and_words_after_the_dashes_stay_the_scripts(capsys):
    Path("lib.py").write_text("")
    own = ["--month", "07", "-n", "$(id)", "--", "", "--help"]
    flags = "--name july -n etl --driver-memory 1g --executor-cores 2 --num-executors 3 --conf a=b=c,d"
    libraries = ("--py-files", "lib.py,s3a://bucket/more.zip")

    printed = call(capsys, "render", "etl.py", *IMAGE, *flags.split(), *libraries, "--", *own)

    files, application = yaml.safe_load_all(printed.out)
    spec = application["spec"]
    assert application["metadata"] == {"name": "july", "namespace": "etl"}
    assert (spec["arguments"], spec["sparkConf"], spec["sparkVersion"]) == (own, {"a": "b=c,d"}, "4.0.1")
    assert (spec["driver"]["memory"], spec["executor"]["cores"], spec["executor"]["instances"]) == (
        "1g",
        2,
        3,
    )
    assert spec["mainApplicationFile"] == f"{FOLDER}/etl.py"
    assert spec["deps"] == {"pyFiles": [f"{FOLDER}/lib.py", "s3a://bucket/more.zip"]}
    assert contents(files) == {"etl.py": b"print('hello')\n", "lib.py": b""}


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbfprint(1)\r\n",
        b"# coding: latin-1\nprint('\xe9')\n",
        "  print('\u2028\x85 大 🙂')\t \n\n\n".encode(),
        b"\tx = '''\n---\n...\n'''",
        b"07",
        bytes(range(256)),
        bytes(range(128)),
    ],
)
def test_a_kept_manifest_holds_the_file_as_written(capsys, content):
    Path("Monthly report (2).py").write_bytes(content)
    Path("kept.yaml").write_text(call(capsys, "render", "Monthly report (2).py", *IMAGE).out)

    kept = document_from("kept.yaml")

    assert kept.manifest["metadata"]["name"] == "monthly-report-2"
    assert contents(kept.files) == {"Monthly_report__2_.py": content}


def test_the_files_of_a_kept_manifest_are_not_called_skipped(capsys):
    Path("kept.yaml").write_text(call(capsys, "render", "etl.py", *IMAGE).out)

    outcome = call(capsys, "render", "kept.yaml")

    assert "name: etl-driver" in outcome.out and outcome.err == ""


@pytest.mark.parametrize(
    ("image", "version"),
    [
        ("apache/spark:3.5.1-scala2.12-java17-python3-ubuntu", "3.5.1"),
        ("registry.example.com:5000/spark-py:v3.4.0", "3.4.0"),
        ("spark:4.0.1@sha256:" + "3" * 64, "4.0.1"),
    ],
)
def test_the_version_is_read_from_the_images_tag(image, version):
    assert Script("etl.py", image=image).manifests()[-1]["spec"]["sparkVersion"] == version


def test_a_script_at_a_url_needs_no_config_map():
    (application,) = Script("s3a://bucket/etl.py", image="spark:4.0.1").manifests()
    assert application["spec"]["mainApplicationFile"] == "s3a://bucket/etl.py"
    assert "volumes" not in application["spec"]


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        ("etl.py", 2, "a script needs --image"),
        ("etl.py --image spark:latest", 1, "give --spark-version"),
        ("etl.py --image spark:4.0.1 --month 07", 2, "a script's own go after --"),
        ("etl.py 07 --image spark:4.0.1", 2, "its arguments after --"),
        ("app.yaml --conf a=b", 2, "--conf is only for a script"),
        ("etl.py --image spark:4.0.1 --conf a", 2, "'a' is not KEY=VALUE"),
        ("etl.py --image spark:4.0.1 --executor-memory lots", 1, "spec.executor.memory"),
        ("none.py --image spark:4.0.1", 1, "none.py: No such file"),
        ("etl.py --image spark:4.0.1 --py-files lib", 1, "zip the folder"),
        ("etl.py --image spark:4.0.1 --py-files lib/etl.py", 1, "another file has the same name"),
        ("etl.py --image spark:4.0.1 --py-files big.zip", 1, "such as local:///opt/big.zip or s3a://"),
    ],
)
def test_a_mistake_is_named(capsys, words, code, said):
    Path("lib").mkdir()
    Path("lib/etl.py").write_text("")
    Path("big.zip").write_bytes(bytes(2**20))

    refused = call(capsys, "render", *words.split())

    assert (refused.code, refused.out) == (code, "")
    assert said in refused.err


def test_python_says_what_a_bare_script_lacks():
    with pytest.raises(InvalidError, match=r"pass Script\(file, image=...\)"):
        document_from("etl.py")
    with pytest.raises(InvalidError, match="arguments: should be a list"):
        Script("etl.py", "--month 07", image="spark:4.0.1")


def test_the_kubectl_plugin_calls_itself_by_that_name():
    plugin = Path(sys.executable).with_name("kubectl-spark")
    assert subprocess.check_output([plugin, "list", "--help"], text=True).startswith(
        "usage: kubectl spark list"
    )
