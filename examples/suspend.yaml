# A long job to suspend, which frees all its pods, and to resume, which starts it afresh:
#   kubectl patch sparkapplication suspend --type merge -p '{"spec": {"suspend": true}}'
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: suspend
spec:
  type: Scala
  sparkVersion: 4.0.1
  image: apache/spark:4.0.1
  mainApplicationFile: local:///opt/spark/examples/jars/spark-examples_2.13-4.0.1.jar
  mainClass: org.apache.spark.examples.SparkPi
  arguments: ["50000"]
  suspend: false
  driver:
    annotations:
      # Only the sandbox reads this: how long the first and the second run take.
      sandbox.ray-operator.dev/run-time: 20s,3s
  executor:
    instances: 8
