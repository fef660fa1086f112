# Written by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: sparkpolicies.ray-operator.dev}
spec:
  group: ray-operator.dev
  scope: Namespaced
  names:
    kind: SparkPolicy
    listKind: SparkPolicyList
    plural: sparkpolicies
    singular: sparkpolicy
    shortNames: [sparkpol]
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - {name: State, type: string, jsonPath: .status.state}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    selectableFields: []
    schema:
      openAPIV3Schema:
        type: object
        description: Defaults, overrides and limits for the Spark applications of a namespace.
        required: [spec]
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              selector:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  matchLabels:
                    type: object
                    description: Labels that the application must have.
                    additionalProperties: {x-kubernetes-preserve-unknown-fields: true}
                  matchExpressions:
                    type: array
                    description: Further conditions on its labels.
                    items:
                      type: object
                      required: [key, operator]
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        key: {type: string}
                        operator:
                          type: string
                          enum: [In, NotIn, Exists, DoesNotExist]
                        values:
                          type: array
                          description: For In and NotIn.
                          items: {x-kubernetes-preserve-unknown-fields: true}
                description: The applications that it applies to. By default all.
              defaults: {type: object, description: A partial spec that lies beneath the application's., x-kubernetes-preserve-unknown-fields: true}
              overrides: {type: object, description: A partial spec that lies above the application's., x-kubernetes-preserve-unknown-fields: true}
              limits:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  maxExecutors: {type: integer, minimum: 0, description: The most executors of one run.}
                  maxMemory: {description: 'The most memory of one pod, with overhead and sidecars, such as 64g.', x-kubernetes-preserve-unknown-fields: true}
                  maxCores: {description: 'The most cores of one pod, with sidecars.', x-kubernetes-preserve-unknown-fields: true}
                  images:
                    type: array
                    items: {type: string}
                    description: Patterns for the images of all containers, in which * stands for any text.
                description: An application that exceeds one of these fails.
              options:
                type: object
                description: Defaults for the ray-operator.dev/ annotations, without that prefix.
                additionalProperties: {x-kubernetes-preserve-unknown-fields: true}
              queue:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  maxRunning: {type: integer, minimum: 0, description: The most of these applications that run at once.}
                  maxResources:
                    type: object
                    description: The most that they hold together, named as in a ResourceQuota.
                    additionalProperties: {x-kubernetes-preserve-unknown-fields: true}
                  shareBy: {type: string, description: 'A label. Of its values, the one with the fewest running goes next.'}
                description: Caps on what runs at once.
            description: What to run, and how.
          status:
            type: object
            properties:
              state: {type: string}
              message: {type: string}
              observedGeneration: {type: integer}
            description: Written by the operator.
