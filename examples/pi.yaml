# Runs once. Its executors and services go when it ends, and its driver pod after the retention time.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: pi
spec:
  type: Scala
  sparkVersion: 4.0.1
  image: apache/spark:4.0.1
  mainApplicationFile: local:///opt/spark/examples/jars/spark-examples_2.13-4.0.1.jar
  mainClass: org.apache.spark.examples.SparkPi
  arguments: ["200"]
  driver:
    memory: 768m
  executor:
    instances: 3
    memory: 768m
