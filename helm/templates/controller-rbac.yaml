{{- $controller := .Values.controller }}
{{- $account := include "ray-operator.account" . }}
{{- if $controller.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
{{ include "ray-operator.metadata" (dict "root" . "name" $account "annotations" $controller.serviceAccount.annotations) }}
{{- end }}

{{- if $controller.rbac.create }}
{{- $settings := include "ray-operator.settings" . | fromYaml }}
{{- $generated := .Files.Get "generated/operator.yaml" | replace "LEASE_NAME" (quote $settings.leader_election_lock_name) | fromYaml }}
{{- $rules := $generated.rules }}
{{- $name := include "ray-operator.controller" . }}
{{- $to := dict "root" . "account" $account "accountNamespace" .Release.Namespace "annotations" $controller.rbac.annotations }}

{{- $jobRules := $rules.jobs }}
{{- range $rules.features }}
  {{- $applies := true }}
  {{- range $setting, $wanted := .when }}
    {{- $given := get $settings $setting }}
    {{- $applies = and $applies (has (toString $wanted) (list "any" "[any]") | ternary (not (empty $given)) (deepEqual $given $wanted)) }}
  {{- end }}
  {{- if $applies }}{{ $jobRules = concat $jobRules .rules | uniq }}{{ end }}
{{- end }}

{{- $clusterRules := $jobRules }}
{{- if $settings.namespace_selector }}
  {{- $clusterRules = concat $jobRules $rules.selector }}
{{- else if $settings.namespaces }}
  {{- $clusterRules = empty $settings.finalizer | ternary list $rules.finalizer }}
  {{- range $settings.namespaces }}
    {{- include "ray-operator.grant" (merge (dict "name" $name "namespace" . "rules" $jobRules) $to) }}
  {{- end }}
{{- end }}
{{- with $clusterRules }}
  {{- include "ray-operator.grant" (merge (dict "name" $name "rules" .) $to) }}
{{- end }}
{{- if $settings.leader_election }}
  {{- include "ray-operator.grant" (merge (dict "name" (print $name "-lease") "namespace" .Release.Namespace "rules" $rules.lease) $to) }}
{{- end }}

{{- /* A bare name is looked for in the whole cluster, or with listed namespaces in the release's own. */}}
{{- $anywhere := and $settings.namespaces (not $settings.namespace_selector) | empty | ternary "" .Release.Namespace }}
{{- $leasesIn := dict }}
{{- range $settings.kubeflow_leases | default $generated.kubeflowLeases | join "," | nospace | splitList "," }}
  {{- if ne . "none" }}
    {{- $namespace := contains "/" . | ternary (dir .) $anywhere }}
    {{- $_ := set $leasesIn $namespace (append (get $leasesIn $namespace | default list) (base .)) }}
  {{- end }}
{{- end }}
{{- range $namespace, $leases := $leasesIn }}
  {{- $rule := merge (dict "resourceNames" $leases) (first $rules.kubeflowLease) }}
  {{- include "ray-operator.grant" (merge (dict "name" (print $name "-takeover") "namespace" $namespace "rules" (list $rule)) $to) }}
{{- end }}
{{- end }}
