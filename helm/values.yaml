# The values of Kubeflow's chart are accepted too. docs/guides/migrating.md says what each becomes.

# The label app.kubernetes.io/name, and a suffix for the objects' names.
nameOverride: ""
# Objects are named after the release, unless this is set.
fullnameOverride: ""
commonLabels: {}

# Build it from the Dockerfile and push it to a registry of yours.
image:
  registry: ""
  repository: ray-operator
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Any setting of docs/reference/settings.md by its name, such as `finalizer: true` or `keep_failed_driver: 2h`.
# These win over the values below that have Kubeflow's names.
settings: {}

spark:
  # They must exist. "" among them, or an empty list without a selector, means all namespaces.
  jobNamespaces: [default]
  # A label selector for further namespaces: `spark=yes`, or an object with matchLabels and matchExpressions.
  # It needs cluster-wide permissions.
  jobNamespaceSelector: null
  # The drivers' account and role in each listed namespace. An uninstall keeps them, for running jobs.
  serviceAccount:
    create: true
    # Empty means <release>-spark.
    name: ""
    annotations: {}
  rbac:
    create: true
    annotations: {}

controller:
  # One leads, and the others stand by.
  replicas: 1
  # Of the Deployment or StatefulSet.
  deploymentAnnotations: {}
  leaderElection:
    enable: true
  logLevel: info
  # console or json.
  logEncoder: console
  # 0 means no cap, and so does Kubeflow's default of 20.
  kubeAPIQPS: 0
  # 0 means never.
  defaultTimeToLiveSeconds: 0
  # For drivers and Spark Connect servers that name none. Empty means spark.serviceAccount, unless the namespace's
  # `default` account can run Spark.
  defaultServiceAccount: ""
  uiService:
    enable: true
  uiIngress:
    enable: false
    urlFormat: ""
    ingressClassName: ""
    tls: []
    annotations: {}
  driverPodDisruptionBudget:
    enable: false
  batchScheduler:
    enable: false
    kubeSchedulerNames: []
    default: ""

  serviceAccount:
    create: true
    name: ""
    annotations: {}
  rbac:
    create: true
    annotations: {}

  # For the default 2 shards and 32 dedicated actors. docs/reference/performance.md says how to size others.
  resources:
    requests: {cpu: 500m, memory: 1536Mi}
    limits: {memory: 2Gi}
  # Empty prefers a different node for each replica.
  affinity: {}
  topologySpreadConstraints: []
  sidecars: []
  podDisruptionBudget:
    enable: false
    minAvailable: 1

  # Shards run on Ray workers too, so the rest of this section also applies to their pods.
  labels: {}
  annotations: {}
  env: []
  envFrom: []
  # A mount at /tmp or /dev/shm replaces the chart's own.
  volumes: []
  volumeMounts: []
  nodeSelector: {}
  tolerations: []
  priorityClassName: ""
  podSecurityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  securityContext:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}

ray:
  workers:
    # Pods that take shards off the head. Each controller replica is a head, and gets this many.
    replicas: 0
    # For a shard and the 32 dedicated actors that each worker adds.
    resources:
      requests: {cpu: 500m, memory: 1280Mi}
      limits: {memory: 2Gi}
    affinity: {}
  # An existing Ray cluster, as host:port, instead of our own heads. Needs existingSecret.
  address: ""
  # A Secret with Ray's token under the key auth_token. Empty makes one, which upgrades keep.
  # It needs 32 characters or more, since the certificates for Ray's TLS are made from it.
  existingSecret: ""

# A console for everyone, with a sign-in. See docs/guides/hosted-console.md.
console:
  enable: false
  # Its name, such as spark.example.com.
  host: ""
  # Each Spark UI has a name below this. Empty means the host. A domain of its own is safer.
  uiDomain: ""
  ingress:
    enable: true
    className: ""
    annotations: {}
    # A certificate for the host and for *.uiDomain. Empty means the ingress controller's own.
    tlsSecret: ""
  # With parentRefs, an HTTPRoute takes the place of the Ingress. The Gateway has the certificate.
  httpRoute:
    parentRefs: []
    annotations: {}
  # Without an issuer, people sign in only with Kubernetes tokens.
  oidc:
    issuer: ""
    clientId: ""
    # A Secret with the key client_secret. Empty for a public client.
    existingSecret: ""
    # A ConfigMap with the key ca.crt, if no public authority signed the provider's certificate.
    caConfigMap: ""
    # Empty means email, profile, groups and offline_access, where the provider offers them.
    scopes: []
    # These four mean what the API server's --oidc- flags do. Make them match your role bindings.
    usernameClaim: email
    usernamePrefix: ""
    groupsClaim: groups
    groupsPrefix: ""
  serviceAccount:
    create: true
    name: ""
    annotations: {}
  rbac:
    create: true
    annotations: {}
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}
  # Such as the credentials with which to read the archive.
  env: []
  envFrom: []
  # Its security contexts are the controller's.
  labels: {}
  annotations: {}
  nodeSelector: {}
  tolerations: []
  priorityClassName: ""

networkPolicy:
  enable: true
  # NetworkPolicy peers that may reach the HTTP port. Empty means any.
  httpFrom: []
  # Peers that may reach every port, besides the release's own pods: the cluster at ray.address.
  rayFrom: []
  # Peers that may reach the console: your ingress controller. Empty means any.
  consoleFrom: []

prometheus:
  metrics:
    # Adds the prometheus.io annotations. The port, which also serves the probes, is always open.
    enable: true
    port: 8080
    portName: metrics
    prefix: ""
  # These two need the Prometheus Operator's CRDs.
  podMonitor:
    create: false
    labels: {}
    jobLabel: ""
    podMetricsEndpoint:
      scheme: http
      interval: 30s
  rules:
    create: false
    labels: {}

grafana:
  # A ConfigMap, with the label that Grafana's dashboard sidecar looks for.
  dashboard:
    create: false
    labels: {grafana_dashboard: "1"}
