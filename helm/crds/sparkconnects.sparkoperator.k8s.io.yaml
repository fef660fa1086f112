# Written by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sparkconnects.sparkoperator.k8s.io
  annotations:
    api-approved.kubernetes.io: unapproved, compatible with the Kubeflow Spark Operator
spec:
  group: sparkoperator.k8s.io
  scope: Namespaced
  names:
    kind: SparkConnect
    listKind: SparkConnectList
    plural: sparkconnects
    singular: sparkconnect
    shortNames:
    - sparkconn
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Status
      type: string
      jsonPath: .status.state
    - name: PodName
      type: string
      jsonPath: .status.server.podName
    selectableFields:
    - jsonPath: .status.state
    - jsonPath: .spec.suspend
    schema:
      openAPIV3Schema:
        type: object
        description: A Spark Connect server, which is kept running.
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
            - sparkVersion
            - server
            - executor
            properties:
              sparkVersion:
                description: Version of Spark in the image.
                type: string
              image:
                type: string
                description: Image of both roles, unless a template names its own.
              sparkConf:
                type: object
                description: Spark properties.
                additionalProperties:
                  type: string
              hadoopConf:
                type: object
                description: Hadoop properties, with or without the spark.hadoop.
                  prefix.
                additionalProperties:
                  type: string
              server:
                type: object
                properties:
                  template:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Pod to start from. The other fields are applied over
                      it.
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
                    type: string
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
                  service:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Service to start from, in place of a plain <name>-server.
                description: The server pod, which is Spark's driver.
              executor:
                type: object
                properties:
                  template:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Pod to start from. The other fields are applied over
                      it.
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
                    type: string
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
                  instances:
                    type: integer
                    minimum: 0
                    description: Number of executors. By default 2.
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
                description: What the server needs besides its image.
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
              suspend:
                type: boolean
                description: Stop the server. Its service stays.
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
              state:
                type: string
              server:
                type: object
                properties:
                  podName:
                    type: string
                  podIp:
                    type: string
                  serviceName:
                    type: string
              executors:
                type: object
                additionalProperties:
                  type: integer
              startTime:
                type: string
                format: date-time
                nullable: true
              lastUpdateTime:
                type: string
                format: date-time
                nullable: true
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
              submissionID:
                type: string
              lastSubmissionAttemptTime:
                type: string
                format: date-time
                nullable: true
              grpcPort:
                type: integer
              tokenSecret:
                type: string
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
              consecutiveFailures:
                type: integer
              lastFailure:
                type: object
                properties:
                  time:
                    type: string
                    format: date-time
                    nullable: true
                  message:
                    type: string
                  logTail:
                    type: string
                required:
                - time
                - message
              rerunToken:
                type: string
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
                type: array
                items:
                  type: string
                x-kubernetes-list-type: atomic
            description: Written by the operator.
