# Two jobs in a namespace whose quota holds one. The second waits in the queue, with no pod, until the first has ended.
# The policy gives both a default, and a limit.
apiVersion: v1
kind: Namespace
metadata:
  name: team
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: compute, namespace: team}
spec:
  hard: {requests.cpu: "4"}
---
apiVersion: ray-operator.dev/v1alpha1
kind: SparkPolicy
metadata: {name: house-rules, namespace: team}
spec:
  defaults:
    sparkConf: {spark.sql.adaptive.enabled: "true"}
  limits: {maxExecutors: 10}
---
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: first, namespace: team}
spec:
  type: Python
  sparkVersion: 4.0.1
  image: apache/spark:4.0.1
  mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
  executor:
    instances: 2
---
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: second, namespace: team}
spec:
  type: Python
  sparkVersion: 4.0.1
  image: apache/spark:4.0.1
  mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
  executor:
    instances: 2
