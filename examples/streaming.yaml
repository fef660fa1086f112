# Is restarted whenever it ends, until it is deleted.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: streaming
spec:
  type: Scala
  sparkVersion: 4.0.1
  image: apache/spark:4.0.1
  mainApplicationFile: local:///opt/spark/examples/jars/spark-examples_2.13-4.0.1.jar
  mainClass: org.apache.spark.examples.streaming.QueueStream
  restartPolicy:
    type: Always
  driver:
    annotations:
      # Only the sandbox reads this.
      sandbox.ray-operator.dev/run-time: forever
  executor:
    instances: 2
