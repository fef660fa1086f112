# A server for notebooks. `ray-operator connect notebook` prints its URL.
# Whoever reaches it runs code as its service account. See docs/guides/spark-connect.md.
apiVersion: sparkoperator.k8s.io/v1alpha1
kind: SparkConnect
metadata:
  name: notebook
  annotations:
    ray-operator.dev/idle-timeout: 1h
spec:
  sparkVersion: 4.0.1
  image: apache/spark:4.0.1
  server:
    cores: 1
    memory: 1g
    template:
      spec:
        containers:
          - name: spark-kubernetes-driver
  executor:
    instances: 1
    cores: 1
    memory: 1g
