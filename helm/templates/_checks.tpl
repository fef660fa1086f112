{{/* Fails on what would keep the operator from starting, and names every such value at once. */}}
{{- define "ray-operator.checkSettings" -}}
{{- $forms := .Files.Get "generated/forms.yaml" | fromYaml }}
{{- $texts := include "ray-operator.settingTexts" . | fromJson }}
{{- $sources := dict
  "lease_duration" "controller.leaderElection.leaseDuration"
  "metrics_labels" "prometheus.metrics.labels"
  "metrics_prefix" "prometheus.metrics.prefix"
  "namespace_selector" "spark.jobNamespaceSelector"
  "ray_address" "ray.address"
  "default_time_to_live" "controller.defaultTimeToLiveSeconds"
  "default_service_account" "controller.defaultServiceAccount"
  "fallback_service_account" "spark.serviceAccount.name"
  "log_level" "controller.logLevel"
  "default_batch_scheduler" "controller.batchScheduler.default"
}}
{{- range $name, $_ := .Values.settings }}{{ $_ := unset $sources $name }}{{ end }}
{{- range .Values.controller.env }}
  {{- $variable := toString .name }}
  {{- $name := lower $variable | trimPrefix "ray_operator_" }}
  {{- $isKnown := and .value (not (contains "$(" (toString .value))) }}
  {{- if and (ne $name (lower $variable)) $isKnown (not (hasKey $texts $name)) }}
    {{- $_ := set $texts $name (toString .value) }}
    {{- $_ := set $sources $name (printf "%s in controller.env" $variable) }}
  {{- end }}
{{- end }}

{{- $schedulers := $texts.kube_scheduler_names | default "" | nospace | splitList "," | compact }}
{{- /* Variables from elsewhere may name further schedulers. */}}
{{- if or $schedulers (not .Values.controller.envFrom) }}
  {{- $schedulers = concat (list "volcano" "yunikorn") $schedulers }}
  {{- $pattern := join "\\E|\\Q" $schedulers | printf "^(\\Q%s\\E)?$" }}
  {{- $_ := set $forms "default_batch_scheduler" (dict "pattern" $pattern "expected" (join " or " $schedulers)) }}
{{- end }}

{{- $problems := list }}
{{- range $name, $text := $texts }}
  {{- with include "ray-operator.expected" (dict "text" $text "form" (get $forms $name)) }}
    {{- $problems = append $problems (printf "%s must be %s" (get $sources $name | default (print "settings." $name)) .) }}
  {{- end }}
{{- end }}
{{- with $problems }}{{ fail (join "; " .) }}{{ end }}
{{- end }}

{{/* Takes `text` and a generated `form`. Gives what the text should have been, or nothing if it is right. */}}
{{- define "ray-operator.expected" -}}
{{- $text := .text }}
{{- with $form := .form }}
  {{- $fits := and (regexMatch .pattern $text) (not (and .forbidden (regexMatch .forbidden $text))) }}
  {{- if and $fits (or .members .fields) }}
    {{- /* What is not JSON comes back as a list of one message. */}}
    {{- $parsed := printf "[%s]" $text | fromJsonArray }}
    {{- $fits = and (eq (len $parsed) 1) (not (kindIs "string" (first $parsed))) }}
    {{- range $key, $member := $fits | ternary (first $parsed) list }}
      {{- if $form.members }}{{ $fits = and $fits (kindIs $form.members $member) }}{{ end }}
      {{- if $form.fields }}{{ $fits = and $fits (has $key $form.fields) }}{{ end }}
    {{- end }}
  {{- end }}
  {{- if not $fits }}
    {{- .expected }}
  {{- else }}
    {{- $amount := trim $text | replace "_" "" }}
    {{- if .unit }}{{ $amount = include "ray-operator.seconds" $text }}{{ end }}
    {{- $amount = float64 $amount }}
    {{- if and (hasKey . "ge") (lt $amount (float64 .ge)) }}at least {{ toJson .ge }}{{ get . "unit" }}
    {{- else if and (hasKey . "gt") (le $amount (float64 .gt)) }}more than {{ toJson .gt }}{{ get . "unit" }}
    {{- else if and (hasKey . "le") (gt $amount (float64 .le)) }}at most {{ toJson .le }}{{ get . "unit" }}
    {{- else if and (hasKey . "lt") (ge $amount (float64 .lt)) }}less than {{ toJson .lt }}{{ get . "unit" }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "ray-operator.seconds" -}}
{{- $units := dict "d" 86400 "h" 3600 "m" 60 "s" 1 "ms" 0.001 }}
{{- $seconds := contains "never" (lower .) | ternary 1e18 0.0 }}
{{- range regexFindAll "[0-9.]+[a-z]+" (lower .) -1 }}
  {{- $seconds = addf $seconds (mulf (regexFind "[0-9.]+" .) (get $units (regexFind "[a-z]+" .))) }}
{{- end }}
{{- $seconds }}
{{- end }}

{{/* A quantity of Kubernetes, such as 500m or 2Gi, as a number. */}}
{{- define "ray-operator.amount" -}}
{{- $units := dict "m" 0.001 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 }}
{{- $unit := regexFind "[a-zA-Z]*$" (toString .) }}
{{- mulf (toString . | trimSuffix $unit) (get $units $unit | default 1) }}
{{- end }}

{{/* Helm merges our requests into values that give only limits, and no request may be above its limit. */}}
{{- define "ray-operator.resources" -}}
{{- $resources := deepCopy (. | default dict) }}
{{- $ours := dict "cpu" (list "500m") "memory" (list "1Gi" "1536Mi") }}
{{- range $name, $request := $resources.requests }}
  {{- $limit := get ($resources.limits | default dict) $name }}
  {{- if and $limit (has $request (get $ours $name | default list)) }}
    {{- if gt (include "ray-operator.amount" $request | float64) (include "ray-operator.amount" $limit | float64) }}
      {{- $_ := set $resources.requests $name $limit }}
    {{- end }}
  {{- end }}
{{- end }}
{{- toYaml $resources }}
{{- end }}

{{/* A limit that suits Kubeflow's controller would have the pod killed as it starts. */}}
{{- define "ray-operator.checkMemory" -}}
{{- $limit := ((.Values.controller.resources).limits).memory }}
{{- $settings := .Values.settings | default dict }}
{{- $isResized := or .Values.ray.address (hasKey $settings "shards") (hasKey $settings "dedicated_actors") }}
{{- if and $limit (not $isResized) (lt (include "ray-operator.amount" $limit | float64) 536870912.0) }}
  {{- fail (printf "controller.resources.limits.memory is %v, too little for Ray and the shards; remove it, or see Sizing in docs/deploy.md" $limit) }}
{{- end }}
{{- end }}
