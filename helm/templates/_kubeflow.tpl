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
