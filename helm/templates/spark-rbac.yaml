{{- /* A running driver needs these to replace its executors, so they outlive the release. */}}
{{- $keep := dict "helm.sh/resource-policy" "keep" }}
{{- $spark := .Values.spark }}
{{- $account := include "ray-operator.sparkAccount" . }}
{{- $rules := list (dict
  "apiGroups" (list "")
  "resources" (list "pods" "services" "configmaps" "persistentvolumeclaims")
  "verbs" (list "get" "list" "watch" "create" "patch" "update" "delete" "deletecollection")
) }}
{{- range $namespace := $spark.jobNamespaces | default list | compact | uniq }}
{{- if $spark.serviceAccount.create }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "ray-operator.metadata" (dict "root" $ "name" $account "namespace" $namespace "annotations" (merge (dict) ($spark.serviceAccount.annotations | default dict) $keep)) }}
{{- if hasKey $spark.serviceAccount "automountServiceAccountToken" }}
automountServiceAccountToken: {{ $spark.serviceAccount.automountServiceAccountToken }}
{{- end }}
{{- end }}
{{- if $spark.rbac.create }}
{{- include "ray-operator.grant" (dict
  "root" $ "name" $account "namespace" $namespace "rules" $rules
  "account" $account "accountNamespace" $namespace
  "annotations" (merge (dict) ($spark.rbac.annotations | default dict) $keep)
) }}
{{- end }}
{{- end }}
