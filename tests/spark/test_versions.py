"""What follows sparkVersion. Parity checks three releases, and these the boundaries between them."""

import pytest

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.spark.manifests import SPARK_SUBMIT, BuildOptions
from tests.spark.building import IDENTITY, attached, build, executor_template, properties, spark_container

K = "spark.kubernetes."
GRACE = f"{K}executor.terminationGracePeriodSeconds"
ESCALATION = "securityContext.allowPrivilegeEscalation"
STEPS = "org.apache.spark.deploy.k8s.features."
EXCLUDED = f"{K}driver.pod.excludedFeatureSteps"


def port_names(pod):
    return [port["name"] for port in spark_container(pod)["ports"]]


def template(**container):
    return {"template": {"spec": {"containers": [{"name": "spark", **container}]}}}


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        *((version, (False, False, False)) for version in ("", "latest", "3.5.10", "4", "4.0.5")),
        ("v4.1.0-preview1", (True, False, False)),
        ("4.2", (True, True, False)),
        *((version, (True, True, True)) for version in ("4.3.0", "4.10.1", "5.0.0")),
    ],
)
def test_the_connect_port_the_policy_and_the_security_context_each_have_a_first_release(version, expected):
    run = build(sparkVersion=version)

    assert expected == (
        "spark-connect" in port_names(run.driver),
        bool(attached(run, "NetworkPolicy")),
        "securityContext" in spark_container(run.driver),
    )


def test_a_connect_port_of_the_users_is_not_declared_twice():
    ports = [{"name": "spark-connect", "containerPort": 15002}]
    for driver in ({"ports": ports}, template(ports=ports)):
        assert port_names(build(sparkVersion="4.1.1", driver=driver).driver).count("spark-connect") == 1


@pytest.mark.parametrize("version", ["3.5.0", "4.1.1"])
def test_the_executors_grace_period_is_repeated_as_a_property(version):
    in_template = {"template": {"spec": {"terminationGracePeriodSeconds": 0}}}

    def seconds(executor, **conf):
        return properties(build(sparkVersion=version, executor=executor, sparkConf=conf)).get(GRACE)

    assert seconds({"terminationGracePeriodSeconds": 600}, **{GRACE: 5}) == "600"
    assert (seconds(in_template), seconds(in_template, **{GRACE: 5}), seconds({})) == ("0", "5", None)


@pytest.mark.parametrize("role", ["driver", "executor"])
@pytest.mark.parametrize(
    ("context", "value"),
    [
        ({"allowPrivilegeEscalation": True}, "true"),
        ({"allowPrivilegeEscalation": False}, "false"),
        ({"privileged": True}, "true"),
        ({"capabilities": {"add": ["CAP_SYS_ADMIN"]}}, "true"),
        ({"runAsUser": 185}, None),
    ],
)
def test_privilege_escalation_is_repeated_as_a_property(role, context, value):
    for fields in ({"securityContext": context}, template(securityContext=context)):
        assert (
            properties(build(sparkVersion="4.3.0", **{role: fields})).get(f"{K}{role}.{ESCALATION}") == value
        )


@pytest.mark.parametrize(("version", "is_native"), [("3.0.3", False), ("3.2.4", False), ("3.3.0", True)])
def test_old_spark_gets_its_executors_sidecars_as_ordinary_containers(version, is_native):
    sidecar, first = {"name": "shipper", "image": "tools"}, {"name": "first", "image": "tools"}
    role = {"sidecars": [sidecar | {"restartPolicy": "Always"}], "initContainers": [first]}
    run = build(sparkVersion=version, driver=role, executor=role)

    native = [first, sidecar | {"restartPolicy": "Always"}]
    spec = executor_template(run)["spec"]
    assert (spec["initContainers"], spec["containers"][1:]) == (
        (native, []) if is_native else ([first], [sidecar])
    )
    assert run.driver["spec"]["initContainers"] == native


def test_spark_3_3_0_gets_a_short_name_prefix():
    key, name = f"{K}executor.podNamePrefix", "nightly-report-of-all-the-big-shops-1700000000"

    short, usual = (properties(build(name=name, sparkVersion=each))[key] for each in ("3.3.0", "3.3.1"))

    assert (short, usual[:-17]) == (f"nightly-report-of-all-the-big{usual[-17:]}", name)
    with pytest.raises(InvalidApplicationError, match=r"podNamePrefix.*at most 47"):
        build(sparkVersion="3.3.0", sparkConf={key: "a" * 48})


def test_the_version_in_an_image_needs_a_version():
    with pytest.raises(InvalidApplicationError, match=r"^spec.sparkVersion"):
        build(sparkVersion="", image="spark:{{SPARK_VERSION}}")


def test_a_step_that_every_run_needs_cannot_be_excluded():
    with pytest.raises(InvalidApplicationError, match=r"excludedFeatureSteps.*PodTemplateConfigMapStep"):
        build(sparkVersion="4.1.0", sparkConf={EXCLUDED: f"{STEPS}PodTemplateConfigMapStep"})


def test_the_policy_is_ours_with_spark_submit_too():
    run = build(
        sparkVersion="4.2.0", options=BuildOptions(submitter=SPARK_SUBMIT), sparkConf={EXCLUDED: "a.B"}
    )

    (policy,) = attached(run, "NetworkPolicy").values()
    assert IDENTITY.submission_id in policy["spec"]["podSelector"]["matchLabels"].values()
    assert run.invocation.properties[EXCLUDED] == f"a.B,{STEPS}NetworkPolicyFeatureStep"


@pytest.mark.parametrize(
    ("exposed", "given", "port"), [(True, {}, 8090), (True, {"port": 9100}, 9100), (False, {}, 0)]
)
def test_the_policy_lets_prometheus_reach_the_executors_metrics_and_no_more(exposed, given, port):
    monitoring = {"exposeExecutorMetrics": exposed, "exposeDriverMetrics": True}
    monitoring["prometheus"] = {"jmxExporterJar": "/a.jar", **given}

    run = build(sparkVersion="4.2.0", monitoring=monitoring)

    (policy,) = attached(run, "NetworkPolicy").values()
    assert policy["spec"]["ingress"][1:] == ([{"ports": [{"protocol": "TCP", "port": port}]}] if port else [])
    assert not run.warnings
