"""A fleet with six kinds of trouble, as the operator reports them. MORNING_AFTER_SIZE makes it larger."""

import os
from collections import Counter

from ray_operator.model.kinds import Kind
from tests.support.command_line import call
from tests.support.metrics import Scrape

TROUBLES = {
    "DriverError": {"run_time": 0, "exit_codes": [1, 0]},
    "OutOfMemory": {"run_time": 0, "exit_codes": [137, 0], "exit_reason": "OOMKilled"},
    "InvalidSpec": {"spec": {"driver": {"memory": "lots"}}},
    "ImagePullBackOff": {"waiting": "ImagePullBackOff"},
    "Unschedulable": {"unschedulable": True},
    "ExecutorsPending": {"run_time": "forever", "executor_unschedulable": True},
}
FAILED = ("DriverError", "OutOfMemory", "InvalidSpec")
FLEET = [*TROUBLES.items(), ("", {"run_time": 0}), ("", {"run_time": "forever"})]


def test_one_command_names_every_cause_and_one_reruns_only_the_failed(scene, control_plane, capsys):
    def cli(line):
        everywhere = ["-A", "-l", f"fleet={scene.namespace}", "--kubeconfig", control_plane.kubeconfig]
        return call(capsys, *line.split(), *everywhere)

    def counted():
        return {row[0]: int(row[1]) for row in cli("list --problems --group-by reason").rows[1:]}

    def counted_by_metrics():
        scraped = Scrape(scene.operator.get("/metrics")[1])
        labels = {"job_namespace": scene.namespace}
        return {reason: scraped("ray_operator_failures_total", reason=reason, **labels) for reason in FAILED}

    def run_again():
        found = scene.kube.list(Kind.APPLICATION, scene.namespace)
        return {each["metadata"]["name"] for each in found if each["status"]["runNumber"] > 1}

    reasons = {}
    for number in range(int(os.environ.get("MORNING_AFTER_SIZE", len(FLEET)))):
        reasons[f"job-{number}"], options = FLEET[number % len(FLEET)]
        scene.submit(f"job-{number}", executors=1, labels={"fleet": scene.namespace}, **options)
    failed = {name for name, reason in reasons.items() if reason in FAILED}
    scene.wait(lambda: counted() == Counter(filter(None, reasons.values())), "every cause, with its count")
    scene.wait(lambda: len(cli("list --state FAILED").rows) == 1 + len(failed), "the failures to be final")

    scene.wait(
        lambda: counted_by_metrics() == Counter(reasons[name] for name in failed), "the metrics to agree"
    )

    assert len(cli("rerun --state FAILED").rows) == len(failed)

    scene.wait(lambda: run_again() >= failed, "the failed ones to run again")
    assert run_again() == failed
