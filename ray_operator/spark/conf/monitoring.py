"""spec.monitoring: Spark's metrics properties, and Prometheus's exporter as an agent that reads JMX."""

import msgspec

from ray_operator.model.kinds import Manifest
from ray_operator.model.spec.application import Prometheus
from ray_operator.spark.conf.properties import K8S
from ray_operator.spark.pods.pod import Pod, extend
from ray_operator.spark.submission import ROLES, Role, Submission

_DIRECTORY = "/etc/metrics/conf"
_METRICS_FILE = "metrics.properties"
_EXPORTER_FILE = "prometheus.yaml"
_PORT = 8090

_METRICS = "*.sink.jmx.class=org.apache.spark.metrics.sink.JmxSink\n" + "".join(
    f"{role}.source.jvm.class=org.apache.spark.metrics.source.JvmSource\n" for role in ROLES
)


def _series(source: str, attribute: str, name: str, **more_labels: str) -> Manifest:
    """A bean is named <namespace>.<application>.<source>.<metric>. Newer Spark adds its type."""
    return {
        "pattern": rf"metrics<name=([^.]+)\.(.+?)\.{source}\.([^,>]+)(?:, type=\w+)?><>{attribute}",
        "name": f"spark_{name}_count" if attribute == "Count" else f"spark_{name}",
        "type": "COUNTER" if attribute == "Count" else "GAUGE",
        "labels": {"app_namespace": "$1", "app_id": "$2", **more_labels},
    }


# The series have Kubeflow's names, so that dashboards keep working.
_EXPORTER = {
    "lowercaseOutputName": True,
    "rules": [
        _series(
            r"driver\.spark\.streaming\.([^.]+)", "Value", "structured_streaming_driver_$4", query_name="$3"
        ),
        _series(r"driver\..+\.StreamingMetrics\.streaming", "Value", "streaming_driver_$3"),
        *(
            rule
            for attribute, of_driver, of_executor in (
                ("Value", "BlockManager|jvm", "jvm|NettyBlockTransfer"),
                ("Count", "CodeGenerator|HiveExternalCatalog", "CodeGenerator|HiveExternalCatalog"),
            )
            for rule in (
                _series(rf"driver\.({of_driver}|DAGScheduler|LiveListenerBus)", attribute, "driver_$3_$4"),
                _series(r"(\d+|driver)\.executor", attribute, "executor_$4", executor_id="$3"),
                _series(rf"(\d+)\.({of_executor})", attribute, "executor_$4_$5", executor_id="$3"),
            )
        ),
    ],
}


def _files(run: Submission) -> dict[str, str]:
    monitoring, files = run.spec.monitoring, {}
    if monitoring is None:
        return {}
    exporter = monitoring.prometheus
    if (exporter or monitoring.metrics_properties) and not monitoring.metrics_properties_file:
        files[_METRICS_FILE] = monitoring.metrics_properties or _METRICS
    if exporter and not exporter.config_file:
        files[_EXPORTER_FILE] = exporter.configuration or msgspec.json.encode(_EXPORTER).decode()
    return files


def set_monitoring_conf(run: Submission) -> None:
    conf, monitoring = run.conf, run.spec.monitoring
    if monitoring is None:
        return
    run.files.update(_files(run))
    if monitoring.metrics_properties_file or _METRICS_FILE in run.files:
        conf.set("spark.metrics.conf", monitoring.metrics_properties_file or f"{_DIRECTORY}/{_METRICS_FILE}")
    if monitoring.prometheus:
        conf.set("spark.metrics.namespace", f"{run.identity.namespace}.{run.identity.name}")
    for role in ROLES:
        if exporter := _exporter(run, role):
            port, options = exporter.port or _PORT, f"spark.{role}.extraJavaOptions"
            file = exporter.config_file or f"{_DIRECTORY}/{_EXPORTER_FILE}"
            agent = _one_option(f"-javaagent:{exporter.jmx_exporter_jar}={port}:{file}")
            conf.replace(options, f"{conf.get(options)} {agent}".lstrip())
            scraping = {"scrape": "true", "port": str(port), "path": "/metrics"}
            conf.set_all(f"{K8S}{role}.annotation.prometheus.io/", scraping, "monitoring")


def apply_monitoring(pod: Pod, run: Submission, role: Role) -> None:
    # Both roles read spark.metrics.conf, exposed or not.
    if items := [{"key": name, "path": name} for name in _files(run)]:
        source = {"configMap": {"name": run.names.config_map, "items": items}}
        pod.mount("prom-conf-vol", source, _DIRECTORY, readOnly=True)
    if exporter := _exporter(run, role):
        number = exporter.port or _PORT
        if all(port.get("containerPort") != number for port in pod.container.get("ports", ())):
            name = exporter.port_name or "jmx-exporter"
            extend(pod.container, "ports", [{"name": name, "containerPort": number, "protocol": "TCP"}])


def exporter_port(run: Submission, role: Role) -> int | None:
    exporter = _exporter(run, role)
    return (exporter.port or _PORT) if exporter else None


def _exporter(run: Submission, role: Role) -> Prometheus | None:
    monitoring = run.spec.monitoring
    if monitoring is None:
        return None
    exposed = monitoring.expose_driver_metrics if role == "driver" else monitoring.expose_executor_metrics
    return monitoring.prometheus if exposed else None


def _one_option(text: str) -> str:
    """Spark splits Java options at blanks, and honours quotes."""
    if not any(character.isspace() or character in "\"'\\" for character in text):
        return text
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
