{{/* Short enough for a StatefulSet's pods, and with no dots, since it also names a service and the lease. */}}
{{- define "ray-operator.fullname" -}}
{{- $suffix := .Values.nameOverride | default "" }}
{{- $name := contains $suffix .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $suffix) }}
{{- .Values.fullnameOverride | default $name | replace "." "-" | trunc 40 | trimAll "-" }}
{{- end }}

{{- define "ray-operator.controller" -}}
{{ include "ray-operator.fullname" . }}-controller
{{- end }}

{{- define "ray-operator.account" -}}
{{ .Values.controller.serviceAccount.name | default (include "ray-operator.controller" .) }}
{{- end }}

{{- define "ray-operator.sparkAccount" -}}
{{ .Values.spark.serviceAccount.name | default (printf "%s-spark" (include "ray-operator.fullname" .)) }}
{{- end }}

{{/*
The `name` and `key` of the Secret with Ray's token. `helm template` sees no cluster, so it could not keep a random
token from one run to the next, and even a list comes back empty. It has Kubernetes issue one instead.
*/}}
{{- define "ray-operator.token" -}}
{{- if .Values.ray.existingSecret -}}
name: {{ quote .Values.ray.existingSecret }}
key: auth_token
{{- else if lookup "v1" "Secret" .Release.Namespace "" -}}
name: {{ include "ray-operator.fullname" . }}-ray-token
key: auth_token
{{- else -}}
name: {{ include "ray-operator.fullname" . }}-ray-issued-token
key: token
{{- end }}
{{- end }}

{{- define "ray-operator.image" -}}
{{- $image := .Values.image }}
{{- if include "ray-operator.isKubeflowsImage" . }}
  {{- $isPublic := has $image.registry (list "ghcr.io" "docker.io") }}
  {{- $image = dict "registry" ($isPublic | ternary "" $image.registry) "repository" .Chart.Name }}
{{- end }}
{{- list $image.registry $image.repository | compact | join "/" }}:{{ $image.tag | default .Chart.AppVersion | toString }}
{{- end }}

{{- define "ray-operator.name" -}}
{{ .Values.nameOverride | default .Chart.Name }}
{{- end }}

{{/* A workload's selector cannot change, so one that is installed keeps the name that it has. */}}
{{- define "ray-operator.selector" -}}
{{- $stored := dict }}
{{- if .Release.IsUpgrade }}
  {{- $kind := empty .Values.ray.workers.replicas | ternary "Deployment" "StatefulSet" }}
  {{- $stored = lookup "apps/v1" $kind .Release.Namespace (include "ray-operator.controller" .) }}
{{- end -}}
app.kubernetes.io/name: {{ dig "spec" "selector" "matchLabels" "app.kubernetes.io/name" (include "ray-operator.name" .) $stored | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "ray-operator.controllerSelector" -}}
{{ include "ray-operator.selector" . }}
app.kubernetes.io/component: controller
{{- end }}

{{- define "ray-operator.labels" -}}
{{- $own := dict "app.kubernetes.io/name" (include "ray-operator.name" .) "app.kubernetes.io/instance" .Release.Name }}
{{- $_ := set $own "app.kubernetes.io/version" .Chart.AppVersion }}
{{- $_ := set $own "app.kubernetes.io/managed-by" .Release.Service }}
{{- merge $own (.Values.commonLabels | default dict) | toYaml }}
{{- end }}

{{/* Takes `root` and `name`, and optionally `namespace`, `clusterWide`, `labels` and `annotations`. */}}
{{- define "ray-operator.metadata" -}}
metadata:
  name: {{ .name | quote }}
  {{- if not .clusterWide }}
  namespace: {{ .namespace | default .root.Release.Namespace | quote }}
  {{- end }}
  labels: {{- merge (include "ray-operator.labels" .root | fromYaml) (.labels | default dict) | toYaml | nindent 4 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
