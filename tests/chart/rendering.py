"""Values that between them use every template, and ways to read what they render to."""

import argparse
import json
import re

from ray_operator.cli.commands import run as run_command
from ray_operator.settings import Settings

EVERYTHING = {
    "commonLabels": {"team": "data"},
    "image": {"registry": "registry.example.com", "tag": "1", "pullSecrets": [{"name": "pull"}]},
    "settings": {"finalizer": True},
    "controller": {
        "replicas": 2,
        "podDisruptionBudget": {"enable": True},
        "labels": {"tier": "system"},
        "annotations": {"note": "one"},
        "env": [{"name": "AWS_REGION", "value": "eu-north-1"}],
        "envFrom": [{"secretRef": {"name": "cloud"}}],
        "volumes": [{"name": "extra", "emptyDir": {}}],
        "volumeMounts": [{"name": "extra", "mountPath": "/extra"}],
        "nodeSelector": {"pool": "system"},
        "tolerations": [{"key": "system", "operator": "Exists"}],
        "topologySpreadConstraints": [
            {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule"}
        ],
        "sidecars": [
            {
                "name": "sidecar",
                "image": "sidecar",
                "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
            }
        ],
    },
    "ray": {"workers": {"replicas": 3}},
    "networkPolicy": {"httpFrom": [{"namespaceSelector": {"matchLabels": {"role": "monitoring"}}}]},
    "grafana": {"dashboard": {"create": True}},
}
EXISTING_RAY = {
    "controller": {"leaderElection": {"enable": False}},
    "ray": {"address": "ray-head.ray.svc:6379", "existingSecret": "ray"},
    "networkPolicy": {"rayFrom": [{"podSelector": {"matchLabels": {"ray.io/cluster": "ray"}}}]},
}
# What only Kubeflow's chart has, or has with another default.
KUBEFLOW = {
    "nameOverride": "jobs",
    "image": {"registry": "ghcr.io", "repository": "kubeflow/spark-operator/controller", "tag": "2.5.2"},
    "hook": {"upgradeCrd": True},
    "submitter": {"maxRetries": 1},
    "webhook": {"enable": True, "volumes": [{"name": "certificates", "emptyDir": {}}]},
    "certManager": {"enable": True},
    "spark": {"serviceAccount": {"automountServiceAccountToken": False}},
    "controller": {
        "featureGates": [
            {"name": "LoadSparkDefaults", "enabled": True},
            {"name": "RestSubmitter", "enabled": False},
            {"name": "DefaultTimeToLive", "enabled": False},
        ],
        "defaultTimeToLiveSeconds": 60,
        "revisionHistoryLimit": 0,
        "deploymentAnnotations": {"reload": "yes"},
        "hostUsers": True,
        "leaderElection": {"leaseDuration": "30s", "renewDeadline": "20s", "retryPeriod": "4s"},
        "workers": 50,
        "driverPodCreationGracePeriod": "1m",
        "maxTrackedExecutorPerApp": 1,
        "kubeAPIQPS": 20,
        "kubeAPIBurst": 40,
        "scheduledSparkApplicationTimestampPrecision": "seconds",
        "serviceAccount": {"automountServiceAccountToken": True},
        "volumes": [{"name": "tmp", "emptyDir": {"sizeLimit": "3Gi"}}],
        "volumeMounts": [{"name": "tmp", "mountPath": "/tmp", "readOnly": False}],
        "resources": {"limits": {"cpu": 0.25, "memory": "1200M"}},
        "podSecurityContext": {"fsGroup": 185},
        "pprof": {"enable": True},
        "workqueueRateLimiter": {"bucketQPS": 100},
    },
    "prometheus": {
        "metrics": {
            "endpoint": "/metrics",
            "labels": "",
            "jobSubmitLatencyBuckets": "1,2",
            "jobStartLatencyBuckets": "10,20",
        }
    },
}
PREFIX = "acme_"
MONITORED = {
    "prometheus": {"metrics": {"prefix": PREFIX}, "podMonitor": {"create": True}, "rules": {"create": True}},
    "grafana": {"dashboard": {"create": True}},
}
SHAPES = {"default": {}, "everything": EVERYTHING, "existing-ray": EXISTING_RAY, "kubeflow": KUBEFLOW}


def of_kind(manifests, *kinds):
    return [manifest for manifest in manifests if manifest["kind"] in kinds]


def pod_templates(manifests):
    return [each["spec"]["template"] for each in of_kind(manifests, "Deployment", "StatefulSet", "Job")]


def alerts_of(manifests):
    return of_kind(manifests, "PrometheusRule")[0]["spec"]["groups"][0]["rules"]


def graphs_of(manifests):
    (text,) = of_kind(manifests, "ConfigMap")[0]["data"].values()
    return [target["expr"] for panel in json.loads(text)["panels"] for target in panel["targets"]]


def settings_of(manifests, command="run") -> Settings:
    """What the operator makes of its container's arguments, after Kubernetes has expanded them."""
    containers = (template["spec"]["containers"][0] for template in pod_templates(manifests))
    (arguments,) = (each["args"][1:] for each in containers if each["args"][0] == command)
    expansions = {"$$": "$", "$(POD_IP)": "10.0.0.1"}
    parser = argparse.ArgumentParser(allow_abbrev=False)
    run_command.add_arguments(parser)
    expanded = [re.sub(r"\$\$|\$\(POD_IP\)", lambda found: expansions[found[0]], each) for each in arguments]
    return run_command.settings_from(parser.parse_args(expanded))
