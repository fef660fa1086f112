# Written by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sparkapplications.sparkoperator.k8s.io
  annotations:
    api-approved.kubernetes.io: unapproved, compatible with the Kubeflow Spark Operator
spec:
  group: sparkoperator.k8s.io
  scope: Namespaced
  names:
    kind: SparkApplication
    listKind: SparkApplicationList
    plural: sparkapplications
    singular: sparkapplication
    shortNames:
    - sparkapp
  versions:
  - name: v1beta2
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Suspend
      type: boolean
      jsonPath: .spec.suspend
    - name: Status
      type: string
      jsonPath: .status.applicationState.state
    - name: Attempts
      type: string
      jsonPath: .status.executionAttempts
    - name: Start
      type: string
      jsonPath: .status.lastSubmissionAttemptTime
    - name: Finish
      type: string
      jsonPath: .status.terminationTime
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    selectableFields:
    - jsonPath: .status.applicationState.state
    - jsonPath: .spec.suspend
    schema:
      openAPIV3Schema:
        type: object
        description: A Spark application and the record of its runs.
        required:
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            type: object
            required:
            - mainApplicationFile
            properties:
              type:
                type: string
                description: Language. Spark goes by the main file's suffix.
                enum:
                - Java
                - Scala
                - Python
                - R
                - ''
              sparkVersion:
                description: Version of Spark in the image.
                x-kubernetes-preserve-unknown-fields: true
              mode:
                type: string
                description: Deploy mode. The driver runs in a pod of its own in both.
                enum:
                - cluster
                - client
                - ''
              image:
                type: string
                description: Image of both roles.
              imagePullPolicy:
                type: string
                description: Pull policy of the Spark containers.
              imagePullSecrets:
                type: array
                description: Secrets to pull images with.
                items:
                  type: string
              mainApplicationFile:
                type: string
                description: URI of the jar or script; local:// for one in the image.
              mainClass:
                type: string
                description: Entry class of a Java or Scala application.
              arguments:
                type: array
                description: Arguments of the application.
                items:
                  x-kubernetes-preserve-unknown-fields: true
              proxyUser:
                type: string
                description: User to impersonate.
              pythonVersion:
                description: Major version of Python, 2 or 3.
                x-kubernetes-preserve-unknown-fields: true
              sparkConf:
                type: object
                description: Spark properties.
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  spark.master:
                    type: string
                    x-kubernetes-validations:
                    - rule: '!(true) || oldSelf.hasValue() && (true)'
                      optionalOldSelf: true
                      message: 'is not allowed: the operator sets it'
                      reason: FieldValueForbidden
                  spark.kubernetes.driver.master:
                    type: string
                    x-kubernetes-validations:
                    - rule: '!(true) || oldSelf.hasValue() && (true)'
                      optionalOldSelf: true
                      message: 'is not allowed: use spec.driver.kubernetesMaster'
                      reason: FieldValueForbidden
                  spark.kubernetes.container.image:
                    type: string
                    x-kubernetes-validations:
                    - rule: '!(true) || oldSelf.hasValue() && (true)'
                      optionalOldSelf: true
                      message: 'is not allowed: use spec.image'
                      reason: FieldValueForbidden
                  spark.kubernetes.driver.container.image:
                    type: string
                    x-kubernetes-validations:
                    - rule: '!(true) || oldSelf.hasValue() && (true)'
                      optionalOldSelf: true
                      message: 'is not allowed: use spec.driver.image'
                      reason: FieldValueForbidden
                  spark.kubernetes.executor.container.image:
                    type: string
                    x-kubernetes-validations:
                    - rule: '!(true) || oldSelf.hasValue() && (true)'
                      optionalOldSelf: true
                      message: 'is not allowed: use spec.executor.image'
                      reason: FieldValueForbidden
                  spark.kubernetes.authenticate.driver.serviceAccountName:
                    type: string
                    x-kubernetes-validations:
                    - rule: '!(true) || oldSelf.hasValue() && (true)'
                      optionalOldSelf: true
                      message: 'is not allowed: use spec.driver.serviceAccount'
                      reason: FieldValueForbidden
                  spark.kubernetes.authenticate.executor.serviceAccountName:
                    type: string
                    x-kubernetes-validations:
                    - rule: '!(true) || oldSelf.hasValue() && (true)'
                      optionalOldSelf: true
                      message: 'is not allowed: use spec.executor.serviceAccount'
                      reason: FieldValueForbidden
                  spark.kubernetes.authenticate.oauthToken:
                    type: string
                    x-kubernetes-validations:
                    - rule: '!(true) || oldSelf.hasValue() && (true)'
                      optionalOldSelf: true
                      message: 'is not allowed: use a service account'
                      reason: FieldValueForbidden
                  spark.kubernetes.authenticate.oauthTokenFile:
                    type: string
                    x-kubernetes-validations:
                    - rule: '!(true) || oldSelf.hasValue() && (true)'
                      optionalOldSelf: true
                      message: 'is not allowed: use a service account'
                      reason: FieldValueForbidden
                  spark.kubernetes.authenticate.driver.oauthToken:
                    type: string
                    x-kubernetes-validations:
                    - rule: '!(true) || oldSelf.hasValue() && (true)'
                      optionalOldSelf: true
                      message: 'is not allowed: use a service account'
                      reason: FieldValueForbidden
                  spark.kubernetes.authenticate.driver.oauthTokenFile:
                    type: string
                    x-kubernetes-validations:
                    - rule: '!(true) || oldSelf.hasValue() && (true)'
                      optionalOldSelf: true
                      message: 'is not allowed: use a service account'
                      reason: FieldValueForbidden
                  spark.kubernetes.authenticate.executor.oauthToken:
                    type: string
                    x-kubernetes-validations:
                    - rule: '!(true) || oldSelf.hasValue() && (true)'
                      optionalOldSelf: true
                      message: 'is not allowed: use a service account'
                      reason: FieldValueForbidden
                  spark.kubernetes.authenticate.executor.oauthTokenFile:
                    type: string
                    x-kubernetes-validations:
                    - rule: '!(true) || oldSelf.hasValue() && (true)'
                      optionalOldSelf: true
                      message: 'is not allowed: use a service account'
                      reason: FieldValueForbidden
              hadoopConf:
                type: object
                description: Hadoop properties, without the spark.hadoop. prefix.
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
              sparkConfigMap:
                type: string
                description: ConfigMap of spark-defaults.conf and Spark's other files.
              hadoopConfigMap:
                type: string
                description: ConfigMap that holds Hadoop's configuration files.
              memoryOverheadFactor:
                description: Memory overhead as a share of the heap.
                x-kubernetes-preserve-unknown-fields: true
              volumes:
                type: array
                description: Volumes. A pod gets those that its containers mount.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
              nodeSelector:
                type: object
                description: Labels that the nodes of both roles must have.
                x-kubernetes-preserve-unknown-fields: true
              driver:
                type: object
                properties:
                  template:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Pod to start from. The other fields are applied over
                      it.
                  image:
                    type: string
                    description: Image for this role, in place of spec.image.
                  cores:
                    type: integer
                    minimum: 1
                    description: Cores that Spark uses, and the CPU request.
                  coreRequest:
                    description: CPU request, if it differs from cores.
                    x-kubernetes-preserve-unknown-fields: true
                  coreLimit:
                    description: CPU limit.
                    x-kubernetes-preserve-unknown-fields: true
                  memory:
                    description: Heap size in Spark's units, such as 512m or 4g.
                    x-kubernetes-preserve-unknown-fields: true
                  memoryOverhead:
                    description: Memory requested on top of the heap.
                    x-kubernetes-preserve-unknown-fields: true
                  memoryLimit:
                    description: Memory limit, if it is to exceed the request.
                    x-kubernetes-preserve-unknown-fields: true
                  gpu:
                    type: object
                    required:
                    - name
                    - quantity
                    properties:
                      name:
                        type: string
                        description: Resource name, such as nvidia.com/gpu.
                      quantity:
                        type: integer
                        description: Devices for each pod.
                    description: Accelerators for each pod.
                  javaOptions:
                    type: string
                    description: Extra JVM flags.
                  serviceAccount:
                    type: string
                    description: Service account of the pod.
                  labels:
                    type: object
                    description: Labels of the pod.
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    type: object
                    description: Annotations of the pod.
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                  env:
                    type: array
                    description: Variables of the Spark container.
                    items:
                      type: object
                      required:
                      - name
                      properties:
                        name:
                          type: string
                        value:
                          x-kubernetes-preserve-unknown-fields: true
                        valueFrom:
                          type: object
                          properties:
                            configMapKeyRef:
                              type: object
                              required:
                              - key
                              properties:
                                name:
                                  type: string
                                key:
                                  x-kubernetes-preserve-unknown-fields: true
                                optional:
                                  type: boolean
                            secretKeyRef:
                              type: object
                              required:
                              - key
                              properties:
                                name:
                                  type: string
                                key:
                                  x-kubernetes-preserve-unknown-fields: true
                                optional:
                                  type: boolean
                            fieldRef:
                              type: object
                              required:
                              - fieldPath
                              properties:
                                apiVersion:
                                  type: string
                                fieldPath:
                                  type: string
                            resourceFieldRef:
                              type: object
                              required:
                              - resource
                              properties:
                                containerName:
                                  type: string
                                resource:
                                  type: string
                                divisor:
                                  x-kubernetes-preserve-unknown-fields: true
                            fileKeyRef:
                              type: object
                              required:
                              - volumeName
                              - path
                              - key
                              properties:
                                volumeName:
                                  type: string
                                path:
                                  type: string
                                key:
                                  type: string
                                optional:
                                  type: boolean
                  envFrom:
                    type: array
                    description: ConfigMaps and Secrets to take variables from.
                    items:
                      type: object
                      properties:
                        prefix:
                          type: string
                        configMapRef:
                          type: object
                          properties:
                            name:
                              type: string
                            optional:
                              type: boolean
                        secretRef:
                          type: object
                          properties:
                            name:
                              type: string
                            optional:
                              type: boolean
                  envVars:
                    type: object
                    description: Variables of the Spark container, as a map.
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                  envSecretKeyRefs:
                    type: object
                    description: Variables whose values come from Secrets.
                    additionalProperties:
                      type: object
                      required:
                      - name
                      - key
                      properties:
                        name:
                          type: string
                          description: Name of the Secret.
                        key:
                          description: Key within it.
                          x-kubernetes-preserve-unknown-fields: true
                  secrets:
                    type: array
                    description: Secrets to mount.
                    items:
                      type: object
                      required:
                      - name
                      - path
                      properties:
                        name:
                          type: string
                          description: Name of the Secret.
                        path:
                          type: string
                          description: Where to mount it.
                        secretType:
                          type: string
                          description: GCPServiceAccount and HadoopDelegationToken
                            add a variable that points at the mounted file.
                  configMaps:
                    type: array
                    description: ConfigMaps to mount.
                    items:
                      type: object
                      required:
                      - name
                      - path
                      properties:
                        name:
                          type: string
                          description: Name of the ConfigMap.
                        path:
                          type: string
                          description: Where to mount it.
                  volumeMounts:
                    type: array
                    description: Mounts of spec.volumes. Those named spark-local-dir-*
                      become Spark's scratch space.
                    items:
                      type: object
                      required:
                      - name
                      - mountPath
                      properties:
                        name:
                          type: string
                        mountPath:
                          type: string
                        subPath:
                          x-kubernetes-preserve-unknown-fields: true
                        subPathExpr:
                          type: string
                        readOnly:
                          type: boolean
                        recursiveReadOnly:
                          type: string
                        mountPropagation:
                          type: string
                  ports:
                    type: array
                    description: Extra ports of the Spark container.
                    items:
                      type: object
                      required:
                      - name
                      - containerPort
                      properties:
                        name:
                          type: string
                          description: Name of the port.
                        protocol:
                          type: string
                          description: TCP if unset.
                        containerPort:
                          type: integer
                          description: Number of the port.
                  sidecars:
                    type: array
                    description: Containers that run beside Spark and stop when it
                      does.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  initContainers:
                    type: array
                    description: Containers that run before Spark.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  lifecycle:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Hooks of the Spark container.
                  securityContext:
                    type: object
                    properties:
                      runAsUser:
                        type: integer
                      runAsGroup:
                        type: integer
                      runAsNonRoot:
                        type: boolean
                      appArmorProfile:
                        type: object
                        required:
                        - type
                        properties:
                          type:
                            type: string
                          localhostProfile:
                            type: string
                      seccompProfile:
                        type: object
                        required:
                        - type
                        properties:
                          type:
                            type: string
                          localhostProfile:
                            type: string
                      seLinuxOptions:
                        type: object
                        properties:
                          level:
                            type: string
                          role:
                            type: string
                          type:
                            type: string
                          user:
                            type: string
                      windowsOptions:
                        type: object
                        properties:
                          gmsaCredentialSpec:
                            type: string
                          gmsaCredentialSpecName:
                            type: string
                          hostProcess:
                            type: boolean
                          runAsUserName:
                            type: string
                      allowPrivilegeEscalation:
                        type: boolean
                      capabilities:
                        type: object
                        properties:
                          add:
                            type: array
                            items:
                              type: string
                          drop:
                            type: array
                            items:
                              type: string
                      privileged:
                        type: boolean
                      procMount:
                        type: string
                      readOnlyRootFilesystem:
                        type: boolean
                    description: Security settings of the Spark container.
                  podSecurityContext:
                    type: object
                    properties:
                      runAsUser:
                        type: integer
                      runAsGroup:
                        type: integer
                      runAsNonRoot:
                        type: boolean
                      appArmorProfile:
                        type: object
                        required:
                        - type
                        properties:
                          type:
                            type: string
                          localhostProfile:
                            type: string
                      seccompProfile:
                        type: object
                        required:
                        - type
                        properties:
                          type:
                            type: string
                          localhostProfile:
                            type: string
                      seLinuxOptions:
                        type: object
                        properties:
                          level:
                            type: string
                          role:
                            type: string
                          type:
                            type: string
                          user:
                            type: string
                      windowsOptions:
                        type: object
                        properties:
                          gmsaCredentialSpec:
                            type: string
                          gmsaCredentialSpecName:
                            type: string
                          hostProcess:
                            type: boolean
                          runAsUserName:
                            type: string
                      fsGroup:
                        type: integer
                      fsGroupChangePolicy:
                        type: string
                      seLinuxChangePolicy:
                        type: string
                      supplementalGroups:
                        type: array
                        items:
                          type: integer
                      supplementalGroupsPolicy:
                        type: string
                      sysctls:
                        type: array
                        items:
                          type: object
                          required:
                          - name
                          - value
                          properties:
                            name:
                              type: string
                            value:
                              x-kubernetes-preserve-unknown-fields: true
                    description: Security settings of the pod.
                  affinity:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Affinity of the pod.
                  tolerations:
                    type: array
                    description: Tolerations of the pod.
                    items:
                      type: object
                      properties:
                        key:
                          type: string
                        operator:
                          type: string
                        value:
                          x-kubernetes-preserve-unknown-fields: true
                        effect:
                          type: string
                        tolerationSeconds:
                          type: integer
                  nodeSelector:
                    type: object
                    description: Labels that the node must have.
                    x-kubernetes-preserve-unknown-fields: true
                  schedulerName:
                    type: string
                    description: Scheduler that places the pod.
                  priorityClassName:
                    type: string
                    description: Priority class of the pod.
                  hostNetwork:
                    type: boolean
                    description: Use the node's network.
                  hostAliases:
                    type: array
                    description: Entries for the pod's hosts file.
                    items:
                      type: object
                      required:
                      - ip
                      properties:
                        ip:
                          type: string
                        hostnames:
                          type: array
                          items:
                            type: string
                  dnsConfig:
                    type: object
                    properties:
                      nameservers:
                        type: array
                        items:
                          type: string
                      searches:
                        type: array
                        items:
                          type: string
                      options:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                            value:
                              x-kubernetes-preserve-unknown-fields: true
                    description: Resolver settings of the pod.
                  shareProcessNamespace:
                    type: boolean
                    description: Let the containers see each other's processes.
                  terminationGracePeriodSeconds:
                    type: integer
                    description: Time that the pod gets to stop.
                  podName:
                    type: string
                    description: Name of the driver pod, in place of <application>-driver.
                  kubernetesMaster:
                    type: string
                    description: Address at which the driver reaches the API server.
                  serviceLabels:
                    type: object
                    description: Labels of the driver's headless service.
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                  serviceAnnotations:
                    type: object
                    description: Annotations of the driver's headless service.
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                description: The driver pod.
              executor:
                type: object
                properties:
                  template:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Pod to start from. The other fields are applied over
                      it.
                  image:
                    type: string
                    description: Image for this role, in place of spec.image.
                  cores:
                    type: integer
                    minimum: 1
                    description: Cores that Spark uses, and the CPU request.
                  coreRequest:
                    description: CPU request, if it differs from cores.
                    x-kubernetes-preserve-unknown-fields: true
                  coreLimit:
                    description: CPU limit.
                    x-kubernetes-preserve-unknown-fields: true
                  memory:
                    description: Heap size in Spark's units, such as 512m or 4g.
                    x-kubernetes-preserve-unknown-fields: true
                  memoryOverhead:
                    description: Memory requested on top of the heap.
                    x-kubernetes-preserve-unknown-fields: true
                  memoryLimit:
                    description: Memory limit, if it is to exceed the request.
                    x-kubernetes-preserve-unknown-fields: true
                  gpu:
                    type: object
                    required:
                    - name
                    - quantity
                    properties:
                      name:
                        type: string
                        description: Resource name, such as nvidia.com/gpu.
                      quantity:
                        type: integer
                        description: Devices for each pod.
                    description: Accelerators for each pod.
                  javaOptions:
                    type: string
                    description: Extra JVM flags.
                  serviceAccount:
                    type: string
                    description: Service account of the pod.
                  labels:
                    type: object
                    description: Labels of the pod.
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    type: object
                    description: Annotations of the pod.
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                  env:
                    type: array
                    description: Variables of the Spark container.
                    items:
                      type: object
                      required:
                      - name
                      properties:
                        name:
                          type: string
                        value:
                          x-kubernetes-preserve-unknown-fields: true
                        valueFrom:
                          type: object
                          properties:
                            configMapKeyRef:
                              type: object
                              required:
                              - key
                              properties:
                                name:
                                  type: string
                                key:
                                  x-kubernetes-preserve-unknown-fields: true
                                optional:
                                  type: boolean
                            secretKeyRef:
                              type: object
                              required:
                              - key
                              properties:
                                name:
                                  type: string
                                key:
                                  x-kubernetes-preserve-unknown-fields: true
                                optional:
                                  type: boolean
                            fieldRef:
                              type: object
                              required:
                              - fieldPath
                              properties:
                                apiVersion:
                                  type: string
                                fieldPath:
                                  type: string
                            resourceFieldRef:
                              type: object
                              required:
                              - resource
                              properties:
                                containerName:
                                  type: string
                                resource:
                                  type: string
                                divisor:
                                  x-kubernetes-preserve-unknown-fields: true
                            fileKeyRef:
                              type: object
                              required:
                              - volumeName
                              - path
                              - key
                              properties:
                                volumeName:
                                  type: string
                                path:
                                  type: string
                                key:
                                  type: string
                                optional:
                                  type: boolean
                  envFrom:
                    type: array
                    description: ConfigMaps and Secrets to take variables from.
                    items:
                      type: object
                      properties:
                        prefix:
                          type: string
                        configMapRef:
                          type: object
                          properties:
                            name:
                              type: string
                            optional:
                              type: boolean
                        secretRef:
                          type: object
                          properties:
                            name:
                              type: string
                            optional:
                              type: boolean
                  envVars:
                    type: object
                    description: Variables of the Spark container, as a map.
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                  envSecretKeyRefs:
                    type: object
                    description: Variables whose values come from Secrets.
                    additionalProperties:
                      type: object
                      required:
                      - name
                      - key
                      properties:
                        name:
                          type: string
                          description: Name of the Secret.
                        key:
                          description: Key within it.
                          x-kubernetes-preserve-unknown-fields: true
                  secrets:
                    type: array
                    description: Secrets to mount.
                    items:
                      type: object
                      required:
                      - name
                      - path
                      properties:
                        name:
                          type: string
                          description: Name of the Secret.
                        path:
                          type: string
                          description: Where to mount it.
                        secretType:
                          type: string
                          description: GCPServiceAccount and HadoopDelegationToken
                            add a variable that points at the mounted file.
                  configMaps:
                    type: array
                    description: ConfigMaps to mount.
                    items:
                      type: object
                      required:
                      - name
                      - path
                      properties:
                        name:
                          type: string
                          description: Name of the ConfigMap.
                        path:
                          type: string
                          description: Where to mount it.
                  volumeMounts:
                    type: array
                    description: Mounts of spec.volumes. Those named spark-local-dir-*
                      become Spark's scratch space.
                    items:
                      type: object
                      required:
                      - name
                      - mountPath
                      properties:
                        name:
                          type: string
                        mountPath:
                          type: string
                        subPath:
                          x-kubernetes-preserve-unknown-fields: true
                        subPathExpr:
                          type: string
                        readOnly:
                          type: boolean
                        recursiveReadOnly:
                          type: string
                        mountPropagation:
                          type: string
                  ports:
                    type: array
                    description: Extra ports of the Spark container.
                    items:
                      type: object
                      required:
                      - name
                      - containerPort
                      properties:
                        name:
                          type: string
                          description: Name of the port.
                        protocol:
                          type: string
                          description: TCP if unset.
                        containerPort:
                          type: integer
                          description: Number of the port.
                  sidecars:
                    type: array
                    description: Containers that run beside Spark and stop when it
                      does.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  initContainers:
                    type: array
                    description: Containers that run before Spark.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  lifecycle:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Hooks of the Spark container.
                  securityContext:
                    type: object
                    properties:
                      runAsUser:
                        type: integer
                      runAsGroup:
                        type: integer
                      runAsNonRoot:
                        type: boolean
                      appArmorProfile:
                        type: object
                        required:
                        - type
                        properties:
                          type:
                            type: string
                          localhostProfile:
                            type: string
                      seccompProfile:
                        type: object
                        required:
                        - type
                        properties:
                          type:
                            type: string
                          localhostProfile:
                            type: string
                      seLinuxOptions:
                        type: object
                        properties:
                          level:
                            type: string
                          role:
                            type: string
                          type:
                            type: string
                          user:
                            type: string
                      windowsOptions:
                        type: object
                        properties:
                          gmsaCredentialSpec:
                            type: string
                          gmsaCredentialSpecName:
                            type: string
                          hostProcess:
                            type: boolean
                          runAsUserName:
                            type: string
                      allowPrivilegeEscalation:
                        type: boolean
                      capabilities:
                        type: object
                        properties:
                          add:
                            type: array
                            items:
                              type: string
                          drop:
                            type: array
                            items:
                              type: string
                      privileged:
                        type: boolean
                      procMount:
                        type: string
                      readOnlyRootFilesystem:
                        type: boolean
                    description: Security settings of the Spark container.
                  podSecurityContext:
                    type: object
                    properties:
                      runAsUser:
                        type: integer
                      runAsGroup:
                        type: integer
                      runAsNonRoot:
                        type: boolean
                      appArmorProfile:
                        type: object
                        required:
                        - type
                        properties:
                          type:
                            type: string
                          localhostProfile:
                            type: string
                      seccompProfile:
                        type: object
                        required:
                        - type
                        properties:
                          type:
                            type: string
                          localhostProfile:
                            type: string
                      seLinuxOptions:
                        type: object
                        properties:
                          level:
                            type: string
                          role:
                            type: string
                          type:
                            type: string
                          user:
                            type: string
                      windowsOptions:
                        type: object
                        properties:
                          gmsaCredentialSpec:
                            type: string
                          gmsaCredentialSpecName:
                            type: string
                          hostProcess:
                            type: boolean
                          runAsUserName:
                            type: string
                      fsGroup:
                        type: integer
                      fsGroupChangePolicy:
                        type: string
                      seLinuxChangePolicy:
                        type: string
                      supplementalGroups:
                        type: array
                        items:
                          type: integer
                      supplementalGroupsPolicy:
                        type: string
                      sysctls:
                        type: array
                        items:
                          type: object
                          required:
                          - name
                          - value
                          properties:
                            name:
                              type: string
                            value:
                              x-kubernetes-preserve-unknown-fields: true
                    description: Security settings of the pod.
                  affinity:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Affinity of the pod.
                  tolerations:
                    type: array
                    description: Tolerations of the pod.
                    items:
                      type: object
                      properties:
                        key:
                          type: string
                        operator:
                          type: string
                        value:
                          x-kubernetes-preserve-unknown-fields: true
                        effect:
                          type: string
                        tolerationSeconds:
                          type: integer
                  nodeSelector:
                    type: object
                    description: Labels that the node must have.
                    x-kubernetes-preserve-unknown-fields: true
                  schedulerName:
                    type: string
                    description: Scheduler that places the pod.
                  priorityClassName:
                    type: string
                    description: Priority class of the pod.
                  hostNetwork:
                    type: boolean
                    description: Use the node's network.
                  hostAliases:
                    type: array
                    description: Entries for the pod's hosts file.
                    items:
                      type: object
                      required:
                      - ip
                      properties:
                        ip:
                          type: string
                        hostnames:
                          type: array
                          items:
                            type: string
                  dnsConfig:
                    type: object
                    properties:
                      nameservers:
                        type: array
                        items:
                          type: string
                      searches:
                        type: array
                        items:
                          type: string
                      options:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                            value:
                              x-kubernetes-preserve-unknown-fields: true
                    description: Resolver settings of the pod.
                  shareProcessNamespace:
                    type: boolean
                    description: Let the containers see each other's processes.
                  terminationGracePeriodSeconds:
                    type: integer
                    description: Time that the pod gets to stop.
                  instances:
                    type: integer
                    minimum: 0
                    description: Number of executors.
                  deleteOnTermination:
                    type: boolean
                    description: Whether the driver deletes executors that have ended.
                description: The executor pods.
              deps:
                type: object
                properties:
                  jars:
                    type: array
                    description: Jars for the class path of both roles.
                    items:
                      type: string
                  files:
                    type: array
                    description: Files for each working directory.
                    items:
                      type: string
                  pyFiles:
                    type: array
                    description: Python files and archives for the module path.
                    items:
                      type: string
                  archives:
                    type: array
                    description: Archives to unpack into each working directory.
                    items:
                      type: string
                  packages:
                    type: array
                    description: Maven coordinates, which the driver resolves.
                    items:
                      type: string
                  excludePackages:
                    type: array
                    description: Packages to leave out, as group:artifact.
                    items:
                      type: string
                  repositories:
                    type: array
                    description: Extra Maven repositories.
                    items:
                      type: string
                description: What the application needs besides its image.
              dynamicAllocation:
                type: object
                properties:
                  enabled:
                    type: boolean
                    description: Let Spark vary the number of executors. The other
                      fields need this.
                  initialExecutors:
                    type: integer
                    description: Executors to start with.
                  minExecutors:
                    type: integer
                    description: Fewest executors.
                  maxExecutors:
                    type: integer
                    description: Most executors.
                  shuffleTrackingEnabled:
                    type: boolean
                    description: Keep executors that hold shuffle data. On if unset.
                  shuffleTrackingTimeout:
                    type: integer
                    description: Milliseconds for which they are kept.
                description: Scaling of the executors.
              restartPolicy:
                type: object
                properties:
                  type:
                    type: string
                    description: When to run again. Never if unset.
                    enum:
                    - Never
                    - OnFailure
                    - Always
                    - ''
                  onFailureRetries:
                    type: integer
                    minimum: 0
                    description: Reruns after a failed driver, under OnFailure.
                  onFailureRetryInterval:
                    type: integer
                    minimum: 1
                    description: Seconds of back-off after a failed driver.
                  onSubmissionFailureRetries:
                    type: integer
                    minimum: 0
                    description: Retries of a failed submission, under OnFailure.
                  onSubmissionFailureRetryInterval:
                    type: integer
                    minimum: 1
                    description: Seconds of back-off after a failed submission.
                description: What follows the end of a run.
              failureRetries:
                type: integer
                description: Has no effect. Use restartPolicy.onFailureRetries.
              retryInterval:
                type: integer
                description: Seconds between checks while an earlier run is being
                  removed.
              suspend:
                type: boolean
                description: Stop the current run, and start none.
              timeToLiveSeconds:
                type: integer
                description: Seconds after its end at which the application is deleted.
              sparkUIOptions:
                type: object
                properties:
                  servicePort:
                    type: integer
                    description: Port of the service.
                  servicePortName:
                    type: string
                    description: Name of that port.
                  serviceType:
                    type: string
                    description: Type of the service. ClusterIP if unset.
                  serviceLabels:
                    type: object
                    description: Labels of the service.
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                  serviceAnnotations:
                    type: object
                    description: Annotations of the service.
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                  ingressAnnotations:
                    type: object
                    description: Annotations of the ingress, in place of the operator's.
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                  ingressTLS:
                    type: array
                    description: TLS settings of the ingress, in place of the operator's.
                    items:
                      type: object
                      properties:
                        hosts:
                          type: array
                          items:
                            type: string
                        secretName:
                          type: string
                description: Service and ingress of the web UI.
              driverIngressOptions:
                type: array
                description: A service and an ingress for each further port of the
                  driver.
                items:
                  type: object
                  properties:
                    servicePort:
                      type: integer
                      description: Port of the service.
                    servicePortName:
                      type: string
                      description: Name of that port.
                    serviceType:
                      type: string
                      description: Type of the service. ClusterIP if unset.
                    serviceLabels:
                      type: object
                      description: Labels of the service.
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                    serviceAnnotations:
                      type: object
                      description: Annotations of the service.
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                    ingressAnnotations:
                      type: object
                      description: Annotations of the ingress, in place of the operator's.
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                    ingressTLS:
                      type: array
                      description: TLS settings of the ingress, in place of the operator's.
                      items:
                        type: object
                        properties:
                          hosts:
                            type: array
                            items:
                              type: string
                          secretName:
                            type: string
                    ingressURLFormat:
                      type: string
                      description: URL of the ingress. May hold {{$appName}}, {{$appNamespace}}
                        and {{$appId}}.
                x-kubernetes-validations:
                - rule: '!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64,65,66,67,68,69,70,71,72,73,74,75,76,77,78,79,80,81,82,83,84,85,86,87,88,89,90,91,92,93,94,95,96,97,98,99].exists(i,
                    i < size(self) && (!has(self[i].servicePort)))) || oldSelf.hasValue()
                    && ([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64,65,66,67,68,69,70,71,72,73,74,75,76,77,78,79,80,81,82,83,84,85,86,87,88,89,90,91,92,93,94,95,96,97,98,99].exists(i,
                    i < size(oldSelf.value()) && (!has(oldSelf.value()[i].servicePort))))'
                  optionalOldSelf: true
                  message: servicePort is required
                - rule: '!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64,65,66,67,68,69,70,71,72,73,74,75,76,77,78,79,80,81,82,83,84,85,86,87,88,89,90,91,92,93,94,95,96,97,98,99].exists(i,
                    i < size(self) && (has(self[i].servicePort) && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64,65,66,67,68,69,70,71,72,73,74,75,76,77,78,79,80,81,82,83,84,85,86,87,88,89,90,91,92,93,94,95,96,97,98,99].exists(j,
                    j < i && has(self[j].servicePort) && self[j].servicePort in {self[i].servicePort:
                    0})))) || oldSelf.hasValue() && ([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64,65,66,67,68,69,70,71,72,73,74,75,76,77,78,79,80,81,82,83,84,85,86,87,88,89,90,91,92,93,94,95,96,97,98,99].exists(i,
                    i < size(oldSelf.value()) && (has(oldSelf.value()[i].servicePort)
                    && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64,65,66,67,68,69,70,71,72,73,74,75,76,77,78,79,80,81,82,83,84,85,86,87,88,89,90,91,92,93,94,95,96,97,98,99].exists(j,
                    j < i && has(oldSelf.value()[j].servicePort) && oldSelf.value()[j].servicePort
                    in {oldSelf.value()[i].servicePort: 0}))))'
                  optionalOldSelf: true
                  message: servicePort repeats that of an earlier entry
                - rule: '!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64,65,66,67,68,69,70,71,72,73,74,75,76,77,78,79,80,81,82,83,84,85,86,87,88,89,90,91,92,93,94,95,96,97,98,99].exists(i,
                    i < size(self) && (!has(self[i].ingressURLFormat) || self[i].ingressURLFormat
                    == ''''))) || oldSelf.hasValue() && ([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64,65,66,67,68,69,70,71,72,73,74,75,76,77,78,79,80,81,82,83,84,85,86,87,88,89,90,91,92,93,94,95,96,97,98,99].exists(i,
                    i < size(oldSelf.value()) && (!has(oldSelf.value()[i].ingressURLFormat)
                    || oldSelf.value()[i].ingressURLFormat == '''')))'
                  optionalOldSelf: true
                  message: ingressURLFormat is required
                - rule: '!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64,65,66,67,68,69,70,71,72,73,74,75,76,77,78,79,80,81,82,83,84,85,86,87,88,89,90,91,92,93,94,95,96,97,98,99].exists(i,
                    i < size(self) && (has(self[i].ingressURLFormat) && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64,65,66,67,68,69,70,71,72,73,74,75,76,77,78,79,80,81,82,83,84,85,86,87,88,89,90,91,92,93,94,95,96,97,98,99].exists(j,
                    j < i && has(self[j].ingressURLFormat) && self[j].ingressURLFormat
                    in {self[i].ingressURLFormat: 0})))) || oldSelf.hasValue() &&
                    ([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64,65,66,67,68,69,70,71,72,73,74,75,76,77,78,79,80,81,82,83,84,85,86,87,88,89,90,91,92,93,94,95,96,97,98,99].exists(i,
                    i < size(oldSelf.value()) && (has(oldSelf.value()[i].ingressURLFormat)
                    && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64,65,66,67,68,69,70,71,72,73,74,75,76,77,78,79,80,81,82,83,84,85,86,87,88,89,90,91,92,93,94,95,96,97,98,99].exists(j,
                    j < i && has(oldSelf.value()[j].ingressURLFormat) && oldSelf.value()[j].ingressURLFormat
                    in {oldSelf.value()[i].ingressURLFormat: 0}))))'
                  optionalOldSelf: true
                  message: ingressURLFormat repeats that of an earlier entry
              monitoring:
                type: object
                properties:
                  exposeDriverMetrics:
                    type: boolean
                    description: Export the driver's metrics.
                  exposeExecutorMetrics:
                    type: boolean
                    description: Export the executors' metrics.
                  metricsProperties:
                    type: string
                    description: Spark's metrics.properties, inline.
                  metricsPropertiesFile:
                    type: string
                    description: Path of metrics.properties in the image.
                  prometheus:
                    type: object
                    required:
                    - jmxExporterJar
                    properties:
                      jmxExporterJar:
                        type: string
                        description: Path of the exporter's jar in the image.
                      port:
                        type: integer
                        minimum: 1024
                        description: Port of the exporter.
                      portName:
                        type: string
                        description: Name of that port.
                      configFile:
                        type: string
                        description: Path of the exporter's configuration in the image.
                      configuration:
                        type: string
                        description: The exporter's configuration, inline.
                    description: The Prometheus JMX exporter.
                description: Export of Spark's metrics.
              driverPodDisruptionBudget:
                type: boolean
                description: Protect the driver from eviction.
              batchScheduler:
                type: string
                description: Gang scheduler to use.
              batchSchedulerOptions:
                type: object
                properties:
                  queue:
                    type: string
                    description: Queue to submit to.
                  priorityClassName:
                    type: string
                    description: Priority class of the gang.
                  resources:
                    type: object
                    description: Resources to reserve for the gang.
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                description: Settings for the gang scheduler.
            x-kubernetes-validations:
            - rule: '!(has(self.nodeSelector) && size(dyn(self.nodeSelector)) > 0
                && (has(self.driver) && has(self.driver.nodeSelector) && size(dyn(self.driver.nodeSelector))
                > 0 || has(self.executor) && has(self.executor.nodeSelector) && size(dyn(self.executor.nodeSelector))
                > 0)) || oldSelf.hasValue() && (has(oldSelf.value().nodeSelector)
                && size(dyn(oldSelf.value().nodeSelector)) > 0 && (has(oldSelf.value().driver)
                && has(oldSelf.value().driver.nodeSelector) && size(dyn(oldSelf.value().driver.nodeSelector))
                > 0 || has(oldSelf.value().executor) && has(oldSelf.value().executor.nodeSelector)
                && size(dyn(oldSelf.value().executor.nodeSelector)) > 0))'
              optionalOldSelf: true
              message: is not allowed together with a nodeSelector of the driver or
                the executor
              reason: FieldValueForbidden
              fieldPath: .nodeSelector
            description: What to run, and how.
          status:
            type: object
            properties:
              conditions:
                type: array
                items:
                  type: object
                  properties:
                    type:
                      type: string
                    status:
                      type: string
                    reason:
                      type: string
                    message:
                      type: string
                    lastTransitionTime:
                      type: string
                      format: date-time
                      nullable: true
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                x-kubernetes-list-type: atomic
              applicationState:
                type: object
                properties:
                  state:
                    type: string
                  errorMessage:
                    type: string
                required:
                - state
              driverInfo:
                type: object
                properties:
                  podName:
                    type: string
                  webUIServiceName:
                    type: string
                  webUIPort:
                    type: integer
                  webUIAddress:
                    type: string
                  webUIIngressName:
                    type: string
                  webUIIngressAddress:
                    type: string
              sparkApplicationId:
                type: string
              submissionID:
                type: string
              lastSubmissionAttemptTime:
                type: string
                format: date-time
                nullable: true
              terminationTime:
                type: string
                format: date-time
                nullable: true
              submissionAttempts:
                type: integer
              executionAttempts:
                type: integer
              executorState:
                type: object
                additionalProperties:
                  type: string
                x-kubernetes-map-type: atomic
              observedGeneration:
                type: integer
              specHash:
                type: string
              runNumber:
                type: integer
              run:
                type: object
                properties:
                  driverUID:
                    type: string
                  objects:
                    type: array
                    items:
                      type: string
                    x-kubernetes-list-type: atomic
                  requests:
                    type: object
                    properties:
                      driverCores:
                        type: number
                      driverMemoryMiB:
                        type: integer
                      executorCores:
                        type: number
                      executorMemoryMiB:
                        type: integer
                    required:
                    - driverCores
                    - driverMemoryMiB
                    - executorCores
                    - executorMemoryMiB
                required:
                - driverUID
              consecutiveFailures:
                type: integer
              executorCounts:
                type: object
                properties:
                  pending:
                    type: integer
                  running:
                    type: integer
                  completed:
                    type: integer
                  failed:
                    type: integer
                  highestId:
                    type: integer
              executorHealth:
                type: object
                properties:
                  noneRunningSince:
                    type: string
                    format: date-time
                    nullable: true
                  obstacle:
                    type: string
                  lastFailure:
                    type: string
                  lastFailureTime:
                    type: string
                    format: date-time
                    nullable: true
              executorEnds:
                type: object
                additionalProperties:
                  type: integer
                x-kubernetes-map-type: atomic
              executorFailures:
                type: array
                items:
                  type: object
                  properties:
                    name:
                      type: string
                    cause:
                      type: string
                    exitCode:
                      type: integer
                    reason:
                      type: string
                    node:
                      type: string
                    time:
                      type: string
                      format: date-time
                      nullable: true
                  required:
                  - name
                  - cause
                  - time
                x-kubernetes-list-type: atomic
              historyURL:
                type: string
              lastFailure:
                type: object
                properties:
                  runNumber:
                    type: integer
                  terminationMessage:
                    type: string
                  logTail:
                    type: string
                required:
                - runNumber
              archives:
                type: array
                items:
                  type: object
                  properties:
                    runNumber:
                      type: integer
                    log:
                      type: string
                    resource:
                      type: string
                    executorLogs:
                      type: array
                      items:
                        type: string
                      x-kubernetes-list-type: atomic
                    problem:
                      type: string
                  required:
                  - runNumber
                x-kubernetes-list-type: atomic
              attemptHistory:
                type: array
                items:
                  type: object
                  properties:
                    number:
                      type: integer
                    submissionID:
                      type: string
                    queuedTime:
                      type: string
                      format: date-time
                      nullable: true
                    startTime:
                      type: string
                      format: date-time
                      nullable: true
                    runningTime:
                      type: string
                      format: date-time
                      nullable: true
                    endTime:
                      type: string
                      format: date-time
                      nullable: true
                    outcome:
                      type: string
                    message:
                      type: string
                    usage:
                      type: object
                      properties:
                        coreSeconds:
                          type: number
                        memoryGiBSeconds:
                          type: number
                        countedUntil:
                          type: string
                          format: date-time
                          nullable: true
                      required:
                      - countedUntil
                    cause:
                      type: string
                    recovery:
                      type: string
                    remedy:
                      type: string
                  required:
                  - number
                  - submissionID
                  - startTime
                x-kubernetes-list-type: atomic
              rerunToken:
                type: string
              reconcile:
                type: object
                properties:
                  token:
                    type: string
                  time:
                    type: string
                    format: date-time
                    nullable: true
                  state:
                    type: string
                  actions:
                    type: array
                    items:
                      type: string
                    x-kubernetes-list-type: atomic
                  nextWakeUp:
                    type: string
                    format: date-time
                    nullable: true
                  wakeReason:
                    type: string
                  shard:
                    type: integer
                  placement:
                    type: string
                required:
                - time
                - state
                - shard
                - placement
              queue:
                type: object
                properties:
                  since:
                    type: string
                    format: date-time
                    nullable: true
                  order:
                    type: integer
                  priority:
                    type: integer
                  basis:
                    type: string
                  size:
                    type: string
                  driver:
                    type: object
                    properties:
                      containers:
                        type: array
                        items:
                          type: object
                          properties:
                            requests:
                              type: object
                              additionalProperties:
                                type: string
                            limits:
                              type: object
                              additionalProperties:
                                type: string
                            endsFirst:
                              type: boolean
                        x-kubernetes-list-type: atomic
                      requests:
                        type: object
                        additionalProperties:
                          type: string
                      limits:
                        type: object
                        additionalProperties:
                          type: string
                      overhead:
                        type: object
                        additionalProperties:
                          type: string
                      priorityClassName:
                        type: string
                      hasDeadline:
                        type: boolean
                      crossNamespaceAffinity:
                        type: boolean
                  executor:
                    type: object
                    properties:
                      containers:
                        type: array
                        items:
                          type: object
                          properties:
                            requests:
                              type: object
                              additionalProperties:
                                type: string
                            limits:
                              type: object
                              additionalProperties:
                                type: string
                            endsFirst:
                              type: boolean
                        x-kubernetes-list-type: atomic
                      requests:
                        type: object
                        additionalProperties:
                          type: string
                      limits:
                        type: object
                        additionalProperties:
                          type: string
                      overhead:
                        type: object
                        additionalProperties:
                          type: string
                      priorityClassName:
                        type: string
                      hasDeadline:
                        type: boolean
                      crossNamespaceAffinity:
                        type: boolean
                  executors:
                    type: integer
                  permanent:
                    type: boolean
                  admitted:
                    type: boolean
                  note:
                    type: string
                required:
                - since
              policies:
                type: object
                properties:
                  names:
                    type: array
                    items:
                      type: string
                    x-kubernetes-list-type: atomic
                  digest:
                    type: string
                  fields:
                    type: object
                    additionalProperties:
                      type: string
                    x-kubernetes-map-type: atomic
                  options:
                    type: object
                    additionalProperties:
                      type: string
                    x-kubernetes-map-type: atomic
                  restartPolicy:
                    type: object
                    properties:
                      type:
                        type: string
                      onFailureRetries:
                        type: integer
                      onSubmissionFailureRetries:
                        type: integer
                      onFailureRetryInterval:
                        type: integer
                      onSubmissionFailureRetryInterval:
                        type: integer
                  defaultTimeToLiveSeconds:
                    type: integer
                  timeToLiveSeconds:
                    type: integer
                required:
                - names
                - digest
              recovery:
                type: object
                properties:
                  oomRetries:
                    type: integer
                  disruptionRetries:
                    type: integer
                  memory:
                    type: object
                    additionalProperties:
                      type: string
                    x-kubernetes-map-type: atomic
            description: Written by the operator.
