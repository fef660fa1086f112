{{- $name := include "ray-operator.fullname" . }}
{{- $release := printf "namespace='%s',pod=~'%s-.+'" .Release.Namespace (include "ray-operator.controller" .) }}
{{- $prefix := (include "ray-operator.settings" . | fromYaml).metrics_prefix | default "" | replace "-" "_" }}

{{- with .Values.prometheus.podMonitor }}
{{- if .create }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "ray-operator.metadata" (dict "root" $ "name" $name "labels" .labels) }}
spec:
  {{- with .jobLabel }}
  jobLabel: {{ quote . }}
  {{- end }}
  selector:
    matchLabels: {{- include "ray-operator.controllerSelector" $ | nindent 6 }}
  podMetricsEndpoints:
    - {{ merge (dict "port" $.Values.prometheus.metrics.portName) (.podMetricsEndpoint | default dict) | toJson }}
{{- end }}
{{- end }}

{{- with .Values.prometheus.rules }}
{{- if .create }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "ray-operator.metadata" (dict "root" $ "name" $name "labels" .labels) }}
spec:
  groups:
    - name: ray-operator
      rules: {{- $.Files.Get "monitoring/alerts.yaml" | replace "RELEASE" $release | fromYamlArray | toYaml | nindent 8 }}
{{- end }}
{{- end }}

{{- with .Values.grafana.dashboard }}
{{- if .create }}
{{- $panels := list }}
{{- range $index, $panel := $.Files.Get "monitoring/panels.yaml" | replace "RELEASE" $release | replace "PREFIX" $prefix | fromYamlArray }}
  {{- $targets := list }}
  {{- range $legend, $query := $panel.series }}
    {{- $targets = append $targets (dict "refId" (print "Q" (len $targets)) "expr" $query "legendFormat" $legend) }}
  {{- end }}
  {{- $panels = append $panels (dict
    "id" (add1 $index) "type" "timeseries" "title" $panel.title "targets" $targets
    "datasource" (dict "type" "prometheus" "uid" "${datasource}")
    "fieldConfig" (dict "defaults" (dict "unit" ($panel.unit | default "short") "min" 0) "overrides" list)
    "gridPos" (dict "w" 8 "h" 8 "x" (mul 8 (mod $index 3)) "y" (mul 8 (div $index 3)))
  ) }}
{{- end }}
{{- $id := printf "%s-%s" $.Release.Namespace $name }}
{{- $dashboard := dict
  "uid" (sha256sum $id | trunc 16) "title" (printf "Spark operator (%s, %s)" $.Release.Namespace $name)
  "schemaVersion" 39 "time" (dict "from" "now-6h" "to" "now") "refresh" "1m" "panels" $panels
  "templating" (dict "list" (list (dict "name" "datasource" "type" "datasource" "query" "prometheus")))
}}
---
apiVersion: v1
kind: ConfigMap
{{ include "ray-operator.metadata" (dict "root" $ "name" (print $name "-dashboard") "labels" .labels) }}
data:
  {{ $id }}.json: {{ toJson $dashboard | quote }}
{{- end }}
{{- end }}
