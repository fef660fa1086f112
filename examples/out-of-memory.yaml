# A job that gets half as much memory again when it runs out, up to twice. Its spec stays as it is.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: out-of-memory
  annotations:
    ray-operator.dev/oom-retries: "2"
spec:
  type: Python
  sparkVersion: 4.0.1
  image: apache/spark:4.0.1
  mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
  restartPolicy:
    onFailureRetryInterval: 1
  driver:
    annotations:
      # Only the sandbox reads this: the first run exits as Spark does when its heap is full.
      sandbox.ray-operator.dev/exit-codes: "52,0"
  executor:
    instances: 1
