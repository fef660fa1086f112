{{- $controller := .Values.controller }}
{{- $ray := .Values.ray }}
{{- $metrics := .Values.prometheus.metrics }}
{{- $name := include "ray-operator.controller" . }}
{{- $selector := include "ray-operator.controllerSelector" . | fromYaml }}
{{- /* `helm template` prints no notes, so the workload lists them too. */}}
{{- $annotations := deepCopy ($controller.deploymentAnnotations | default dict) }}
{{- with include "ray-operator.unusedValues" . }}{{ $_ := set $annotations "ray-operator.dev/unused-values" . }}{{ end }}
{{- /* `ray-operator actors` finds the pods by this, whatever the release calls them. */}}
{{- $podLabels := dict "ray-operator.dev/component" "controller" }}
{{- $scrape := dict "prometheus.io/scrape" "true" "prometheus.io/port" (toJson $metrics.port) }}
{{- include "ray-operator.checkSettings" . }}
{{- include "ray-operator.checkMemory" . }}
apiVersion: apps/v1
{{- /* A worker must find one head by name. Otherwise a Deployment, which also replaces pods of a lost node. */}}
kind: {{ empty $ray.workers.replicas | ternary "Deployment" "StatefulSet" }}
{{ include "ray-operator.metadata" (dict "root" . "name" $name "annotations" $annotations) }}
spec:
  replicas: {{ $controller.replicas }}
  {{- if not (kindIs "invalid" $controller.revisionHistoryLimit) }}
  revisionHistoryLimit: {{ int $controller.revisionHistoryLimit }}
  {{- end }}
  {{- if $ray.workers.replicas }}
  serviceName: {{ quote $name }}
  podManagementPolicy: Parallel
  {{- else if not $controller.leaderElection.enable }}
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
  {{- end }}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    {{- include "ray-operator.pod" (dict "root" . "selector" $selector "labels" $podLabels "annotations" ($metrics.enable | ternary $scrape dict)) | nindent 4 }}
      serviceAccountName: {{ include "ray-operator.account" . | quote }}
      automountServiceAccountToken: {{ dig "automountServiceAccountToken" true $controller.serviceAccount }}
      {{- with $controller.affinity }}
      affinity: {{- toYaml . | nindent 8 }}
      {{- else }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {{- toYaml $selector | nindent 20 }}
      {{- end }}
      {{- with $controller.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- range . }}
        - {{ merge (dict) . (hasKey . "labelSelector" | ternary dict (dict "labelSelector" (dict "matchLabels" $selector))) | toJson }}
        {{- end }}
      {{- end }}
      {{- with $ray.address }}
      # Ray lets a program join only through a node beside it, which it finds by its process and its sockets.
      shareProcessNamespace: true
      initContainers:
        - name: ray-node
          restartPolicy: Always
          args: [worker, {{ quote . }}]
          {{- include "ray-operator.rayContainer" $ | nindent 10 }}
          resources: {{- include "ray-operator.resources" $ray.workers.resources | nindent 12 }}
      {{- end }}
      containers:
        - name: operator
          args:
            - run
            {{- include "ray-operator.flags" . | nindent 12 }}
            {{- if $ray.workers.replicas }}
            - --ray-listen=$(POD_IP):6379
            {{- end }}
          {{- include "ray-operator.rayContainer" . | nindent 10 }}
          resources: {{- include "ray-operator.resources" $controller.resources | nindent 12 }}
          ports:
            - {name: {{ quote $metrics.portName }}, containerPort: {{ $metrics.port }}}
          readinessProbe:
            httpGet: {path: /readyz, port: {{ quote $metrics.portName }}}
            periodSeconds: 3
            timeoutSeconds: 3
          # Nothing answers while Ray starts, which can take a minute on a busy node.
          livenessProbe:
            httpGet: {path: /healthz, port: {{ quote $metrics.portName }}}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 12
        {{- with $controller.sidecars }}{{ toYaml . | nindent 8 }}{{ end }}
      {{- include "ray-operator.rayVolumes" . | nindent 6 }}

{{- if $controller.leaderElection.enable }}
---
# The operator fills it in. It is here so that an uninstall removes it.
apiVersion: coordination.k8s.io/v1
kind: Lease
{{ include "ray-operator.metadata" (dict "root" . "name" (include "ray-operator.fullname" .)) }}
{{- end }}

{{- if $controller.podDisruptionBudget.enable }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "ray-operator.metadata" (dict "root" . "name" $name) }}
spec:
  minAvailable: {{ $controller.podDisruptionBudget.minAvailable }}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
{{- end }}
