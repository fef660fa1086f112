{{- if not .Values.ray.existingSecret }}
{{- $token := include "ray-operator.token" . | fromYaml }}
{{- if eq $token.key "auth_token" }}
apiVersion: v1
kind: Secret
{{ include "ray-operator.metadata" (dict "root" . "name" $token.name) }}
data:
  auth_token: {{ lookup "v1" "Secret" .Release.Namespace $token.name | dig "data" "auth_token" (randAlphaNum 64 | b64enc) | quote }}
{{- else }}
# This account has no role and runs no pod. Kubernetes fills its Secret with a text that nobody can guess.
apiVersion: v1
kind: ServiceAccount
{{ include "ray-operator.metadata" (dict "root" . "name" $token.name) }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
{{ include "ray-operator.metadata" (dict "root" . "name" $token.name "annotations" (dict "kubernetes.io/service-account.name" $token.name)) }}
type: kubernetes.io/service-account-token
{{- end }}
{{- end }}
