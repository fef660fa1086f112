{{/* What a values file made for Kubeflow's chart needs. docs/migrating.md says what each value becomes. */}}

{{- define "ray-operator.isKubeflowsImage" -}}
{{- if regexMatch "(^|/)kubeflow/spark-operator(/controller)?$" .Values.image.repository }}true{{ end }}
{{- end }}

{{/* Kubeflow's feature gates as a map. One that is not listed is missing, which is not the same as off. */}}
{{- define "ray-operator.gates" -}}
{{- $gates := dict }}
{{- range .Values.controller.featureGates }}{{ $_ := set $gates .name (eq (toString .enabled) "true") }}{{ end }}
{{- toYaml $gates }}
{{- end }}

{{/* As text. Kubeflow's chart takes text up to 2.5, and Kubernetes' LabelSelector from 2.6. */}}
{{- define "ray-operator.namespaceSelector" -}}
{{- $given := .Values.spark.jobNamespaceSelector | default "" }}
{{- if kindIs "map" $given }}
  {{- $terms := list }}
  {{- range $key, $value := $given.matchLabels }}{{ $terms = append $terms (printf "%s=%v" $key $value) }}{{ end }}
  {{- range $given.matchExpressions }}
    {{- $values := join "," .values }}
    {{- $terms = append $terms (get (dict
      "In" (printf "%s in (%s)" .key $values) "NotIn" (printf "%s notin (%s)" .key $values)
      "Exists" .key "DoesNotExist" (print "!" .key)
    ) .operator) }}
  {{- end }}
  {{- $given = join "," $terms }}
{{- end }}
{{- $given }}
{{- end }}

{{/* Kubeflow's default. It does not cap the deletion of executors there, as it would here. */}}
{{- define "ray-operator.isKubeflowsRate" -}}
{{- if eq (float64 .Values.controller.kubeAPIQPS) 20.0 }}true{{ end }}
{{- end }}

{{/* Kubeflow's logger also takes a number, for ever more detail. */}}
{{- define "ray-operator.logLevel" -}}
{{- $level := .Values.controller.logLevel | default "info" | toString | lower }}
{{- if regexMatch "^[0-9]+$" $level }}debug
{{- else }}{{ get (dict "warn" "warning" "panic" "error") $level | default $level }}
{{- end }}
{{- end }}

{{/* Lines for the notes of an install, so that no value is dropped in silence. */}}
{{- define "ray-operator.kubeflowNotes" -}}
{{- $unused := list }}
{{- range $path := list
  "certManager" "hook" "submitter" "webhook"
  "controller.driverPodCreationGracePeriod" "controller.kubeAPIBurst"
  "controller.leaderElection.renewDeadline" "controller.leaderElection.retryPeriod"
  "controller.maxTrackedExecutorPerApp" "controller.pprof" "controller.scheduledSparkApplicationTimestampPrecision"
  "controller.workers" "controller.workqueueRateLimiter"
  "prometheus.metrics.endpoint" "prometheus.metrics.jobStartLatencyBuckets" "prometheus.metrics.jobSubmitLatencyBuckets"
}}
  {{- $value := $.Values }}
  {{- range splitList "." $path }}{{ $value = index $value . }}{{ end }}
  {{- if $value }}{{ $unused = append $unused $path }}{{ end }}
{{- end }}
{{- $gates := include "ray-operator.gates" . | fromYaml }}
{{- range $gate, $isOn := omit $gates "DefaultTimeToLive" }}
  {{- if $isOn }}{{ $unused = append $unused (print "the feature gate " $gate) }}{{ end }}
{{- end }}
{{- with $unused }}
These values of Kubeflow's chart have no effect here (see docs/migrating.md): {{ join ", " . }}.
{{- end }}
{{- if include "ray-operator.isKubeflowsImage" . }}
image.repository names Kubeflow's operator, so the pods run {{ include "ray-operator.image" . }} instead.
{{- end }}
{{- if (.Values.hook).upgradeCrd }}
No hook upgrades the CRDs. Apply them before each upgrade: kubectl apply --server-side --force-conflicts -f helm/crds
{{- end }}
{{- if and .Values.controller.defaultTimeToLiveSeconds (not (dig "DefaultTimeToLive" true $gates)) }}
controller.defaultTimeToLiveSeconds has no effect, because the feature gate DefaultTimeToLive is off.
{{- end }}
{{- with (include "ray-operator.settings" . | fromYaml).kube_api_qps }}
The operator makes at most {{ toJson . }} requests a second. Set controller.kubeAPIQPS to 0 for its full speed.
{{- end }}
{{- end }}
