"""The example that opens each guide, as it stands. The other guides' are run with their features' tests."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from ray_operator.model.kinds import Kind
from ray_operator.sandbox.assets import control_plane_binaries
from tests.support.command_line import Outcome, call
from tests.support.doc_examples import ROOT, commands, examples

_MAIN = "import sys; from ray_operator.cli.main import main; sys.exit(main())"


def first_commands(guide):
    return commands(examples(f"guides/{guide}.md", "sh")[0])


@pytest.fixture
def shell(control_plane, namespace, tmp_path, monkeypatch, capsys):
    """Runs a command beside `examples` and `helm`. The test's namespace stands for any that it uses."""
    config = yaml.safe_load(Path(control_plane.kubeconfig).read_text())
    for each in config["contexts"]:
        each["context"]["namespace"] = namespace
    (tmp_path / "kubeconfig").write_text(yaml.safe_dump(config))
    for folder in ("examples", "helm"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "kubeconfig"))

    def run(words, code=0):
        program, *arguments = (namespace if word in ("etl", "argocd") else word for word in words)
        if program == "ray-operator":
            outcome = call(capsys, *arguments)
        else:
            assert program == "kubectl"
            kubectl = [control_plane_binaries().kubectl, f"--cache-dir={tmp_path}"]
            done = subprocess.run([*kubectl, *arguments], capture_output=True, text=True, check=False)
            outcome = Outcome(done.returncode, done.stdout, done.stderr)
        assert outcome.code == code, outcome
        return outcome.out

    return run


@contextmanager
def first_line_of(words):
    """For a command that runs until Ctrl-C."""
    environment = os.environ | {"BROWSER": "true", "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-c", _MAIN, *words[1:]]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline()
        finally:
            process.terminate()


def test_a_first_job_and_its_diagnosis(scene, shell):
    _, follow, (submit, wait, explain), (delete,) = map(commands, examples("first-job.md", "sh"))
    Path("report.yaml").write_text(examples("first-job.md", "yaml")[0])
    shell(["ray-operator", "submit", "examples/pi.yaml"])

    waited, listed, log = map(shell, follow)
    assert "COMPLETED" in waited and "COMPLETED" in listed and log

    shell(submit)
    shell(wait, code=3)
    assert "the table sales cannot be found" in shell(explain)
    problems, explained = map(shell, first_commands("diagnosis"))
    assert [row.split()[0] for row in problems.splitlines()[1:]] == ["report"]
    assert "DriverError" in explained

    shell(delete)
    scene.emptied()


def test_a_name_that_is_taken_points_to_apply(shell, capsys):
    shell(["ray-operator", "submit", "examples/pi.yaml"])

    again = call(capsys, "submit", "examples/pi.yaml")

    assert again.code == 1 and '"pi" already exists; `apply` updates it' in again.err


def test_recovery(scene):
    annotations = yaml.safe_load(examples("guides/recovery.md", "yaml")[0])["metadata"]["annotations"]
    spec = {"restartPolicy": {"type": "Never", "onFailureRetryInterval": 1}}
    ends = {"exit_codes": [137, 0], "exit_reason": ["OOMKilled", "Completed"]}
    scene.submit(annotations=annotations, executors=1, spec=spec, **ends)

    first, _ = scene.reaches("COMPLETED")["attemptHistory"]
    assert (first["cause"], first["recovery"]) == ("OutOfMemory", "MoreMemory")


def test_schedules(scene, shell):
    Path("nightly.yaml").write_text(examples("guides/schedules.md", "yaml")[0])

    _, started, explained = map(shell, first_commands("schedules"))

    (run,) = scene.kube.list(Kind.APPLICATION, scene.namespace)
    assert run["metadata"]["name"] in started and "Europe/Berlin" in explained
    scene.reaches("COMPLETED", run["metadata"]["name"])


def test_a_kept_script_can_be_scheduled(scene, shell):
    rendered = shell(["ray-operator", "render", "examples/primes.py", "--image", "spark:4.0.1"])
    files, job = yaml.safe_load_all(rendered)
    job |= {"kind": "ScheduledSparkApplication", "spec": {"schedule": "@yearly", "template": job["spec"]}}
    Path("kept.yaml").write_text(yaml.safe_dump_all([files, job]))

    shell(["ray-operator", "apply", "kept.yaml"])
    shell(["ray-operator", "run-now", "primes"])

    (run,) = scene.kube.list(Kind.APPLICATION, scene.namespace)
    stored = scene.find(Kind.CONFIG_MAP, run["spec"]["volumes"][0]["configMap"]["name"])
    assert stored["data"] == files["data"] and stored["metadata"]["ownerReferences"][0]["kind"] == job["kind"]
    scene.reaches("COMPLETED", run["metadata"]["name"])


def test_queues_and_policies(scene, shell):
    _, queue = map(shell, first_commands("shared-cluster"))
    assert "quota compute" in queue

    policy = yaml.safe_load(examples("guides/shared-cluster.md", "yaml")[0])
    scene.kube.create(policy | {"metadata": {"name": "team"}}, scene.namespace)
    scene.wait(
        lambda: shell(["ray-operator", "list", "sparkpolicies"]).split().count("Valid"), "it to be valid"
    )


def test_spark_connect(scene, shell):
    submit, connect = first_commands("spark-connect")
    shell(submit)

    with first_line_of([*connect, "--timeout", "90s"]) as address:
        assert address.startswith("sc://localhost:")


def test_the_console(shell):
    (command,) = first_commands("console")

    with first_line_of(command) as line:
        assert line.startswith("The console is at http://")


def test_audit_and_migrating(scene, shell):
    scene.submit(executors=1)
    scene.cleaned()
    look, delete = first_commands("audit")

    assert "job-driver" not in shell(look) and scene.find(Kind.POD, "job-driver")
    assert "job-driver" in shell(delete)
    scene.wait(lambda: not scene.find(Kind.POD, "job-driver"), "the driver to be deleted")

    Path("my-app.yaml").symlink_to("examples/pi.yaml")
    _, rendered = map(shell, first_commands("migrating"))
    assert "name: pi-driver" in rendered


def test_argo_cd(kube, namespace, shell):
    config = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "argocd-cm"},
        "data": {"url": "kept"},
    }
    kube.create(config, namespace)

    shell(*first_commands("argo-cd"))

    checks = yaml.safe_load((ROOT / "helm/argo-cd/health.yaml").read_text())["data"]
    assert kube.get(Kind.CONFIG_MAP, namespace, "argocd-cm")["data"] == config["data"] | checks


def test_the_spark_ui(scene_with, shell):
    scene = scene_with(console_url="https://spark.example.com")
    status = scene.start("pi", executors=1)

    link = shell(*first_commands("spark-ui"))

    assert link == f"https://spark.example.com/runs/{scene.namespace}/pi/{status['submissionID']}"
