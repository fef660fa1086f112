from ray_operator.sandbox.prerequisites import placeholders
from tests.support.applications import spark_application


def test_placeholders_cover_what_an_application_names():
    spec = {
        "sparkConf": {"spark.kubernetes.executor.secretKeyRef.KEY": "from-conf:key"},
        "volumes": [{"name": "v", "secret": {"secretName": "mounted"}}],
        "hadoopConfigMap": "hadoop",
        "driver": {"serviceAccount": "spark", "labels": {"secret": "only-a-label"}},
        "executor": {"envSecretKeyRefs": {"A": {"name": "variable", "key": "k"}}, "priorityClassName": "low"},
    }
    found = placeholders(spark_application("app", spec=spec))
    assert [f"{each['kind']}/{each['metadata']['name']}" for each in found] == [
        "ConfigMap/hadoop",
        "PriorityClass/low",
        "Secret/from-conf",
        "Secret/mounted",
        "Secret/variable",
        "ServiceAccount/spark",
    ]
