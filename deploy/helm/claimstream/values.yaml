image:
  # Build deploy/Dockerfile and push it to your own registry.
  repository: claimstream
  tag: ""  # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []

# Any setting in docs/reference/settings.md that is not a secret. A change restarts the pods.
settings:
  broker: kafka:9092

# The text of a TOML settings file, for [themes.NAME] and [webhooks.NAME] tables. Workers pick up a change to the
# themes while running. Any change restarts the desk.
config: ""

# A Secret of yours, mounted at /etc/claimstream/secrets.
existingSecret: ""
# Secret settings, each with its key in that Secret, such as `sasl_password: password` or
# `webhook_newsroom_url: slack-url`. For certificates, give the path under `settings`, such as
# `tls_ca: /etc/claimstream/secrets/ca.crt`.
secretKeys: {}

worker:
  replicas: 2
  resources:
    # Ephemeral storage is /tmp, which keeps what has left the window: see docs/runbook.md, "Size".
    requests: {cpu: "1", memory: 2Gi, ephemeral-storage: 10Gi}
    limits: {memory: 4Gi}
  # For a trained model, mount its folder here and under `desk`, and set `settings.model`.
  extraVolumes: []
  extraVolumeMounts: []

desk:
  # Needs `secretKeys.desk_token`, or a sign-in proxy in `settings.desk_proxy`.
  enabled: false
  replicas: 1  # more need PostgreSQL
  resources:
    requests: {cpu: 250m, memory: 1Gi}
    limits: {memory: 2Gi}
  # Containers beside the desk, such as a sign-in proxy, and the name of the port that the Service leads to.
  sidecars: []
  targetPort: http
  extraVolumes: []
  extraVolumeMounts: []

# The desk's archive is in the first of these that is set:
#   1. `settings.archive`: the URL of your own PostgreSQL, without its password. Choose this for production.
#   2. `archive.postgresql.enabled`: one PostgreSQL pod, with no replica, no backup and no TLS.
#   3. Otherwise, SQLite.
archive:
  # The key of PostgreSQL's password in `existingSecret`.
  passwordKey: ""
  # The volume of 2 or 3. It stays when the release is uninstalled.
  storage: {size: 20Gi, className: ""}
  postgresql:
    enabled: false
    image: postgres:18
    resources:
      requests: {cpu: 500m, memory: 1Gi}
      limits: {memory: 2Gi}

monitoring:
  # A PodMonitor and the alert rules, for the Prometheus Operator.
  enabled: false
  labels: {}

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
