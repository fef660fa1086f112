"""A run's secrets stay out of status and the console, whatever has been edited since and whoever looks."""

import pytest

from ray_operator.model.kinds import Kind
from tests.console.test_server import with_console
from tests.support.pods import set_behaviour

GIVEN = {
    "sparkConf": {"spark.db.url": "jdbc:mysql://db/sales?password=hunter-url&ssl=true"},
    "hadoopConf": {"fs.s3a.secret.key": "hunter-conf"},
    "driver": {
        "javaOptions": "-Ddb.password=hunter-java",
        "env": [{"name": "DB_PASS", "value": "hunter-env"}],
    },
    "executor": {"env": [{"name": "API_TOKEN", "value": "hunter-executor"}]},
}
BARE = "hunter-url hunter-conf hunter-java hunter-env hunter-executor"
HIDDEN = " ".join(["[redacted]"] * 5)
LOG = f'Traceback (most recent call last):\n  File "/job.py", line 1\nValueError: {BARE}\n'


def start_under_a_policy(scene, defaults, log=LOG):
    policy = {"apiVersion": Kind.POLICY.api_version, "kind": "SparkPolicy", "metadata": {"name": "team"}}
    scene.kube.create(policy | {"spec": {"defaults": defaults}}, scene.namespace)
    scene.wait(lambda: scene.find(Kind.POLICY, "team")["status"], "the operator to know the policy")
    assert scene.start(log=log)["policies"]["names"] == ["team"]


def console_log(control_plane, scene, *resources):
    """What a viewer is sent, up to the exception or the end, who may read these besides logs."""
    readable = ["sparkapplications", "pods", "pods/log", *resources]
    rules = [{"apiGroups": ["*"], "resources": readable, "verbs": ["get", "list", "watch"]}]
    texts = []

    async def scenario(address, client):
        async with client.ws_connect(f"{address}/log/{scene.namespace}/job") as log:
            while "ValueError" not in "".join(texts) and "text" in (message := await log.receive_json()):
                texts.append(message["text"])
            texts.append(message.get("end", ""))

    with_console(control_plane.service_account_kubeconfig(scene.namespace, "viewer", rules), scenario)
    return "".join(texts)


def test_a_deleted_policys_secrets_stay_out_of_status_and_events(scene):
    start_under_a_policy(scene, GIVEN)
    scene.delete(Kind.POLICY, "team")
    scene.start("later")
    scene.wait(lambda: "policies" not in scene.status("later"), "the operator to forget the policy")

    scene.end(exit_code=1)

    status = scene.cleaned("FAILED")
    assert status["lastFailure"]["exception"] == f"ValueError: {HIDDEN}"
    assert status["lastFailure"]["logTail"].endswith(f"{HIDDEN}\n")
    assert "hunter" not in str([status, scene.kube.list(Kind.EVENT, scene.namespace), scene.logs()])


def test_the_console_hides_them_from_a_viewer_who_may_not_list_policies(control_plane, scene):
    start_under_a_policy(scene, GIVEN)

    assert f"ValueError: {HIDDEN}" in console_log(control_plane, scene, "configmaps")


@pytest.mark.parametrize("resources", [(), ("sparkpolicies", "resourcequotas", "limitranges")], ids=len)
def test_the_console_shows_no_log_whose_secrets_it_cannot_learn(control_plane, scene, resources):
    start_under_a_policy(scene, GIVEN)
    edit = {"spec": {"defaults": {"hadoopConf": {"fs.s3a.secret.key": "another"}}}}
    scene.kube.patch(Kind.POLICY, scene.namespace, "team", edit)

    assert console_log(control_plane, scene, *resources).startswith("The log is not shown here")


def test_a_policy_of_sizes_and_variables_keeps_no_log_from_anyone(control_plane, scene):
    start_under_a_policy(scene, {"driver": {"coreLimit": "2", "env": GIVEN["driver"]["env"]}})

    assert "hunter-java [redacted]" in console_log(control_plane, scene)


def test_no_cut_leaves_half_a_secret(control_plane, scene):
    start_under_a_policy(scene, GIVEN, log="starting\n")
    # Where the console cuts a line, and where status cuts a frame and an exception.
    long_line, frame, exception = "x " * 1996, "  " + "x " * 95, "ValueError: " + "x " * 190
    lines = (long_line + BARE, LOG.splitlines()[0], frame + BARE, exception + BARE, "")
    set_behaviour(scene.kube, scene.namespace, "job-driver", log="\n".join(("starting", *lines)))

    shown = console_log(control_plane, scene, "configmaps")
    scene.end(exit_code=1)

    failure = scene.cleaned("FAILED")["lastFailure"]
    assert " …\n" in shown and failure["exception"].endswith("…")
    assert "hunt" not in shown + str(failure)
