"""The spark.kubernetes.* keys of Spark 3.5 to 4.3, by fate. A parity test checks that none is missing."""

_ROLES = ("driver", "executor")
_FILES = ("caCertFile", "clientKeyFile", "clientCertFile")
_TOKENS = ("oauthToken", "oauthTokenFile")
_CLAIM = "driver.volumes.persistentVolumeClaim.v."
_A_CLAIM = {
    f"{_CLAIM}mount.path": "/v",
    f"{_CLAIM}options.claimName": "OnDemand",
    f"{_CLAIM}options.storageClass": "fast",
    f"{_CLAIM}options.sizeLimit": "1Gi",
}
_TOKEN_SECRET = {"kerberos.tokenSecret.name": "s", "kerberos.tokenSecret.itemKey": "k"}


def _volume(kind, **options):
    prefix = f"driver.volumes.{kind}.v."
    return {f"{prefix}mount.path": "/v"} | {f"{prefix}options.{key}": value for key, value in options.items()}


# They shape the driver or its objects: a value, and the keys that must come with it.
ACT_AT_SUBMISSION = {
    "container.image.pullPolicy": ("Never", {}),
    "container.image.pullSecrets": ("a,b", {}),
    "driver.annotation.a": ("b", {}),
    "driver.label.a": ("b", {}),
    "driver.limit.cores": (2, {}),
    "driver.request.cores": ("100m", {}),
    "driver.node.selector.a": ("b", {}),
    "node.selector.a": ("b", {}),
    "driver.pod.name": ("main", {}),
    "driver.podTemplateContainerName": ("second", {}),
    "driver.scheduler.name": ("packer", {}),
    "scheduler.name": ("packer", {}),
    "driver.secretKeyRef.A": ("s:k", {}),
    "driver.secrets.s": ("/s", {}),
    "driver.service.annotation.a": ("b", {}),
    "driver.service.label.a": ("b", {}),
    "driver.service.ipFamilies": ("IPv6", {}),
    "driver.service.ipFamilyPolicy": ("PreferDualStack", {}),
    "driver.service.publishNotReadyAddresses": (True, {}),
    "driver.securityContext.allowPrivilegeEscalation": (True, {}),
    "securityContext.allowPrivilegeEscalation": (True, {}),
    "driver.pod.excludedFeatureSteps": ("org.apache.spark.deploy.k8s.features.LocalDirsFeatureStep", {}),
    "driverEnv.A": ("b", {}),
    "hadoop.configMapName": ("c", {}),
    "kerberos.krb5.configMapName": ("c", {}),
    "kerberos.tokenSecret.name": ("other", _TOKEN_SECRET),
    "kerberos.tokenSecret.itemKey": ("other", _TOKEN_SECRET),
    "local.dirs.tmpfs": (True, {}),
    "memoryOverheadFactor": (2, {}),
    "legacy.useReadWriteOnceAccessMode": (True, _A_CLAIM),
    f"{_CLAIM}mount.path": ("/w", _A_CLAIM),
    f"{_CLAIM}mount.readOnly": (True, _A_CLAIM),
    f"{_CLAIM}mount.subPath": ("a", _A_CLAIM),
    f"{_CLAIM}mount.subPathExpr": ("$(A)", _A_CLAIM),
    f"{_CLAIM}options.claimName": ("mine", _A_CLAIM),
    f"{_CLAIM}options.storageClass": ("slow", _A_CLAIM),
    f"{_CLAIM}options.sizeLimit": ("2Gi", _A_CLAIM),
    f"{_CLAIM}label.a": ("b", _A_CLAIM),
    f"{_CLAIM}annotation.a": ("b", _A_CLAIM),
    "driver.volumes.emptyDir.v.options.medium": ("Memory", _volume("emptyDir")),
    "driver.volumes.emptyDir.v.options.sizeLimit": ("1Gi", _volume("emptyDir")),
    "driver.volumes.hostPath.v.options.type": ("Directory", _volume("hostPath", path="/a")),
    "driver.volumes.nfs.v.options.server": ("b", _volume("nfs", path="/a", server="a")),
}

# The running driver reads them, so they must reach it unchanged.
READ_BY_THE_DRIVER = {
    **dict.fromkeys(
        [
            "allocation.batch.delay",
            "allocation.batch.size",
            "allocation.driver.readinessTimeout",
            "allocation.executor.timeout",
            "allocation.maxPendingPods",
            "allocation.maxPendingPodsPerRp",
            "allocation.maximum",
            "allocation.recoveryMode.enabled",
            "allocation.pods.allocator",
            "configMap.maxSize",
            "decommission.script",
            "driver.annotateExitException",
            "driver.connectionTimeout",
            "driver.requestTimeout",
            "driver.ownPersistentVolumeClaim",
            "driver.reusePersistentVolumeClaim",
            "driver.waitToReusePersistentVolumeClaim",
            "driver.resourceNamePrefix",
            "driver.service.deleteOnTermination",
            "dynamicAllocation.deleteGracePeriod",
            "executor.annotation.a",
            "executor.apiPollingInterval",
            "executor.checkAllContainers",
            "executor.decommissionLabel",
            "executor.decommissionLabelValue",
            "executor.disableConfigMap",
            "executor.enableApiPolling",
            "executor.enableApiWatcher",
            "executor.enablePollingWithResourceVersion",
            "executor.eventProcessingInterval",
            "executor.hadoopConfigMapName",
            "executor.label.a",
            "executor.limit.cores",
            "executor.minTasksPerExecutorBeforeRolling",
            "executor.missingPodDetectDelta",
            "executor.node.selector.a",
            "executor.podNamePrefix",
            "executor.request.cores",
            "executor.deletedExecutorsCacheTimeout",
            "executor.pod.excludedFeatureSteps",
            "executor.podDeletionCost",
            "executor.pvc.resizeFactor",
            "executor.pvc.resizeInterval",
            "executor.pvc.resizeThreshold",
            "executor.resizeFactor",
            "executor.resizeInterval",
            "executor.resizeThreshold",
            "executor.terminationGracePeriodSeconds",
            "executor.useDriverPodIP",
            "executor.rollInterval",
            "executor.rollPolicy",
            "executor.scheduler.name",
            "executor.secrets.s",
            "executor.volumes.emptyDir.v.mount.path",
            "executorSnapshotsSubscribersShutdownGracePeriod",
            "kerberos.dt-secret-key",
            "kerberos.dt-secret-name",
            "pyspark.pythonVersion",
            "trust.certificates",
        ],
        "1",
    ),
    "executor.deleteOnTermination": "false",
    "executor.secretKeyRef.A": "s:k",
    "executor.securityContext.allowPrivilegeEscalation": "true",
    **{f"authenticate.{file}": "/f" for file in _FILES},
    **{f"authenticate.driver.mounted.{file}": "/f" for file in (*_FILES, "oauthTokenFile")},
}

# They tune spark-submit's own process, or each run sets its own.
WITHOUT_EFFECT = [
    *["appKillPodDeletionGracePeriod", "context", "file.upload.path", "report.interval", "resource.type"],
    *["submission.connectionTimeout", "submission.requestTimeout", "submission.waitAppCompletion"],
    *["submitInDriver", "executor.podTemplateContainerName"],
    *(f"authenticate.submission.{name}" for name in (*_FILES, *_TOKENS)),
]

REFUSED = [
    *["container.image", "driver.master", "kerberos.krb5.path", "namespace"],
    *(
        f"{role}.{key}"
        for role in _ROLES
        for key in ("container.image", "podTemplateFile", "pod.featureSteps")
    ),
    *(f"authenticate.{role}.serviceAccountName" for role in _ROLES),
    *(f"authenticate.{scope}{token}" for scope in ("", "driver.", "executor.") for token in _TOKENS),
    *(f"authenticate.driver.{file}" for file in _FILES),
]

ALL = [*ACT_AT_SUBMISSION, *READ_BY_THE_DRIVER, *WITHOUT_EFFECT, *REFUSED]
