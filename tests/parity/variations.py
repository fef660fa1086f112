"""Smaller applications for the comparison, each about one corner of spark-submit."""

from ray_operator.model.kinds import Manifest

K = "spark.kubernetes."
_JAR = {"type": "Java", "image": "spark", "mainClass": "a.Main", "mainApplicationFile": "local:///a.jar"}
_SCRIPT = {"type": "Python", "image": "spark", "mainApplicationFile": "local:///a.py"}


def _volume(kind: str, name: str, settings: Manifest) -> Manifest:
    return {f"{K}driver.volumes.{kind}.{name}.{key}": value for key, value in settings.items()}


def _claim(name: str, **more: object) -> Manifest:
    options = {"claimName": name, "storageClass": "fast", "sizeLimit": "10Gi"}
    settings = {"mount.path": "/data"} | {f"options.{key}": value for key, value in options.items()}
    return _volume("persistentVolumeClaim", "data", settings | more)


def _without(*steps: str) -> Manifest:
    names = (f"org.apache.spark.deploy.k8s.features.{step}FeatureStep" for step in steps)
    return {f"{K}driver.pod.excludedFeatureSteps": ", ".join(names)}


VARIATIONS: dict[str, Manifest] = {
    "on-demand-claim": _JAR | {"sparkConf": _claim("OnDemand")},
    "named-claim-in-the-old-mode": _JAR
    | {
        "sparkConf": _claim("results", **{"mount.subPath": "a"})
        | {f"{K}legacy.useReadWriteOnceAccessMode": True}
    },
    "labelled-claim": _SCRIPT
    | {"sparkConf": _claim("x-OnDemand", **{"label.tier": "gold", "annotation.note": "kept"})},
    "scratch-claim": _JAR
    | {
        "volumes": [{"name": "spark-local-dir-1", "persistentVolumeClaim": {"claimName": "OnDemand"}}],
        "driver": {"volumeMounts": [{"name": "spark-local-dir-1", "mountPath": "/scratch"}]},
        "sparkConf": _volume(
            "persistentVolumeClaim",
            "spark-local-dir-1",
            {"options.storageClass": "a", "options.sizeLimit": "1G"},
        ),
    },
    "volumes-by-property": _JAR
    | {
        "sparkConf": _volume("emptyDir", "tmp", {"mount.path": "/tmp", "options.sizeLimit": "500Mi"})
        | _volume(
            "hostPath", "logs", {"mount.path": "/logs", "mount.readOnly": True, "options.path": "/var/log"}
        )
    },
    "own-local-dir": _JAR | {"sparkConf": {"spark.local.dir": "/only", f"{K}local.dirs.tmpfs": False}},
    "large-python-heap": _SCRIPT | {"driver": {"memory": "10g", "cores": 8}},
    "memory-in-kibibytes": _JAR | {"driver": {"memory": "2500000k", "memoryOverhead": "1g"}},
    "small-overhead-factor": _SCRIPT | {"memoryOverheadFactor": 0.01, "driver": {"memory": "1t"}},
    "role-factor-wins": _JAR
    | {"memoryOverheadFactor": 0.5, "sparkConf": {"spark.driver.memoryOverheadFactor": 0.75}},
    "off-heap": _SCRIPT
    | {
        "sparkConf": {
            "spark.memory.offHeap.enabled": True,
            "spark.memory.offHeap.size": "2g",
            "spark.executor.pyspark.memory": "512m",
        }
    },
    "fractions-of-cores": _JAR | {"driver": {"coreRequest": 0.1, "coreLimit": "1200m"}},
    "fields-beat-properties": _JAR
    | {
        "sparkConf": {"spark.driver.cores": 3, "spark.executor.instances": 9, f"{K}driver.pod.name": "lost"},
        "driver": {"cores": 2, "podName": "won"},
        "executor": {"instances": 2},
    },
    "own-ports": _JAR
    | {
        "sparkConf": {
            "spark.driver.port": 7100,
            "spark.driver.blockManager.port": 7101,
            "spark.ui.enabled": False,
        }
    },
    "schedulers-by-role": _JAR
    | {
        "sparkConf": {
            f"{K}scheduler.name": "a",
            f"{K}driver.scheduler.name": "b",
            f"{K}executor.scheduler.name": "c",
        }
    },
    "selectors-by-role": _JAR
    | {"nodeSelector": {"zone": "a", "disk": "ssd"}, "sparkConf": {f"{K}driver.node.selector.zone": "b"}},
    "metadata-by-property": _JAR
    | {
        "sparkConf": {
            f"{K}driver.label.example.com/team": "search",
            f"{K}driver.annotation.history": "/{{APP_ID}}/jobs",
            f"{K}driver.service.label.mesh": "on",
            f"{K}driver.service.annotation.weight": 5,
        }
    },
    "secrets-by-property": _JAR
    | {
        "sparkConf": {
            f"{K}driver.secrets.first": "/first",
            f"{K}driver.secrets.second": "/second",
            f"{K}driver.secretKeyRef.TOKEN": "first:token",
            f"{K}driverEnv.MODE": "batch",
        }
    },
    "two-pythons": _SCRIPT
    | {
        "mainApplicationFile": "https://127.0.0.1/a.py",
        "deps": {"jars": ["local:///b.jar"], "pyFiles": ["https://127.0.0.1/a.zip", "local:///b.py"]},
        "sparkConf": {"spark.pyspark.python": "python3", "spark.pyspark.driver.python": "ipython"},
    },
    "dependencies-by-property": _JAR
    | {"sparkConf": {"spark.jars": "local:///b.jar,local:///c.jar", "spark.files": "local:///d.txt#e"}},
    "mounted-credentials": _JAR
    | {
        "imagePullPolicy": "Never",
        "driver": {"serviceAccount": "spark"},
        "sparkConf": {f"{K}authenticate.driver.mounted.caCertFile": "/pki/ca.pem"},
    },
    "version-in-the-image": _JAR | {"image": "spark:{{SPARK_VERSION}}-java17"},
    "newer-keys": _JAR
    | {
        "sparkConf": _without("NetworkPolicy")
        | {
            "spark.connect.grpc.binding.port": 15003,
            f"{K}driver.service.publishNotReadyAddresses": True,
            f"{K}securityContext.allowPrivilegeEscalation": True,
        }
    },
    "fewer-steps": _JAR
    | {
        "driver": {"serviceAccount": "spark"},
        "sparkConf": _claim("OnDemand")
        | _without("DriverKubernetesCredentials", "DriverService", "MountSecrets", "EnvSecrets", "LocalDirs")
        | {f"{K}driver.secrets.a": "/a", f"{K}driver.secretKeyRef.A": "a:a"},
    },
    "no-volumes": _JAR
    | {
        "sparkConf": _claim("OnDemand")
        | _without("MountVolumes", "HadoopConfDriver", "KerberosConfDriver")
        | {f"{K}hadoop.configMapName": "site", f"{K}kerberos.krb5.configMapName": "realm"},
    },
    "allocation-by-property": _JAR
    | {
        "dynamicAllocation": {"enabled": True, "initialExecutors": 3, "shuffleTrackingEnabled": False},
        "sparkConf": {"spark.decommission.enabled": True, f"{K}allocation.batch.size": 20},
    },
}

# Spark 3.5 ignores these, and the builder does not.
NEW_IN_SPARK_4 = ("minMemoryOverhead", "mount.subPathExpr", "data.label.tier", "data.annotation.note")
