{{- /* kubectl has turned 07 into 7 before the API server sees it, so all that is left is to tell the user. */}}
{{- $mode := include "ray-operator.unquotedValues" . }}
{{- if ne $mode "ignore" }}
{{- $deny := eq $mode "deny" }}
{{- $name := printf "%s.%s.unquoted-values" .Release.Namespace (include "ray-operator.fullname" .) }}
{{- $metadata := include "ray-operator.metadata" (dict "root" . "name" $name "clusterWide" true) }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ $metadata }}
spec:
  failurePolicy: {{ ternary "Fail" "Ignore" $deny }}
  matchConstraints:
    resourceRules:
      - apiGroups: [sparkoperator.k8s.io]
        apiVersions: [v1beta2]
        resources: [sparkapplications, scheduledsparkapplications]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: spec-is-new
      expression: oldObject == null || object.spec != oldObject.spec
    # The fault is the schedule's, and a stored schedule must go on starting its runs.
    - name: not-made-by-a-schedule
      expression: >-
        !has(object.metadata.ownerReferences)
        || !object.metadata.ownerReferences.exists(owner, owner.kind == 'ScheduledSparkApplication')
  variables:
    - name: scheduled
      expression: object.kind == 'ScheduledSparkApplication'
    # A denial spares what is stored already, so that it can still be suspended and mended.
    - name: specs
      expression: >-
        [dyn(object){{ if $deny }}, dyn(oldObject){{ end }}].map(each,
        each == null ? dyn({}) : variables.scheduled ? each.spec.template : each.spec)
    - name: found
      expression: |-
        variables.specs.map(spec, (
          {{- .Files.Get "generated/unquoted.cel" | trim | nindent 10 }}
        ).split('\n'))
    - name: fields
      expression: >-
        {{- if $deny }}
        variables.found[0] == variables.found[1] ? [] : variables.found[0].filter(path, !(path in variables.found[1]))
        {{- else }}
        variables.found[0].filter(path, path != '')
        {{- end }}
  validations:
    - expression: size(variables.fields) == 0
      messageExpression: >-
        [0, 1, 2, 3, 4].filter(i, i < size(variables.fields) && variables.fields.indexOf(variables.fields[i]) == i)
        .map(i, (variables.scheduled ? 'spec.template' : 'spec') + variables.fields[i]).join(', ')
        + (size(variables.fields) > 5 ? ' and more' : '')
        + ': {{ (.Files.Get "generated/operator.yaml" | fromYaml).unquotedAdvice }}'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ $metadata }}
spec:
  policyName: {{ quote $name }}
  validationActions: [{{ ternary "Deny" "Warn" $deny }}]
  {{- $settings := include "ray-operator.settings" . | fromYaml }}
  {{- if and $settings.namespaces (not $settings.namespace_selector) }}
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson $settings.namespaces }}}
  {{- end }}
{{- end }}
