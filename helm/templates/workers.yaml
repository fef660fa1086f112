{{- $workers := .Values.ray.workers }}
{{- if $workers.replicas }}
{{- $heads := include "ray-operator.controller" . }}
apiVersion: v1
kind: Service
{{ include "ray-operator.metadata" (dict "root" . "name" $heads) }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "ray-operator.controllerSelector" . | nindent 4 }}
  ports:
    - {name: tcp-ray, port: 6379}
{{- range $head := until (int .Values.controller.replicas) }}
{{- $selector := merge (dict "app.kubernetes.io/component" "worker" "ray-operator.dev/head" (toString $head)) (include "ray-operator.selector" $ | fromYaml) }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "ray-operator.metadata" (dict "root" $ "name" (printf "%s-worker-%d" (include "ray-operator.fullname" $) $head)) }}
spec:
  replicas: {{ $workers.replicas }}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    {{- include "ray-operator.pod" (dict "root" $ "selector" $selector) | nindent 4 }}
      # The account is for cloud identities. Shards get their Kubernetes credentials from the head.
      serviceAccountName: {{ include "ray-operator.account" $ | quote }}
      automountServiceAccountToken: false
      {{- with $workers.affinity }}
      affinity: {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        # It needs no probes: it serves no traffic, and ends when its head has lost it.
        - name: worker
          args: [worker, "{{ $heads }}-{{ $head }}.{{ $heads }}.{{ $.Release.Namespace }}.svc:6379"]
          {{- include "ray-operator.rayContainer" $ | nindent 10 }}
          resources: {{- include "ray-operator.resources" $workers.resources | nindent 12 }}
      {{- include "ray-operator.rayVolumes" $ | nindent 6 }}
{{- end }}
{{- end }}
