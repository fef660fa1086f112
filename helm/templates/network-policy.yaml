{{- with .Values.networkPolicy }}
{{- if .enable }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "ray-operator.metadata" (dict "root" $ "name" (include "ray-operator.fullname" $)) }}
spec:
  podSelector:
    matchLabels: {{- include "ray-operator.selector" $ | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    # Ray picks its ports at random, so its own pods may reach all.
    - from:
        - podSelector:
            matchLabels: {{- include "ray-operator.selector" $ | nindent 14 }}
        {{- with .rayFrom }}{{ toYaml . | nindent 8 }}{{ end }}
    - ports:
        - port: {{ quote $.Values.prometheus.metrics.portName }}
      {{- with .httpFrom }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
{{- end }}
