# A Python job that is retried when it fails. A retry waits until the last run's executors are gone.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: retry
spec:
  type: Python
  sparkVersion: 4.0.1
  image: apache/spark:4.0.1
  mainApplicationFile: local:///opt/spark/examples/src/main/python/wordcount.py
  arguments: [/opt/spark/examples/src/main/resources/people.txt]
  restartPolicy:
    type: OnFailure
    onFailureRetries: 2
    onFailureRetryInterval: 2
  driver:
    annotations:
      # Only the sandbox reads this: the first run crashes and abandons its executors, the second succeeds.
      sandbox.ray-operator.dev/exit-codes: "1,0"
  executor:
    instances: 4
