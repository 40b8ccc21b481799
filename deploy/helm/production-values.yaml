# An example with TLS, SCRAM, two themes, two desks on your own PostgreSQL, a Slack channel and monitoring:
#
#   kubectl create secret generic claimstream --from-file=ca.crt --from-file=password --from-file=desk-token \
#     --from-file=archive-password --from-file=slack-url
#   helm install claimstream deploy/helm/claimstream --values deploy/helm/production-values.yaml
image:
  repository: registry.example.org/claimstream

settings:
  broker: kafka-1.example.org:9093,kafka-2.example.org:9093
  tls_ca: /etc/claimstream/secrets/ca.crt
  sasl_mechanism: SCRAM-SHA-512
  sasl_username: claimstream
  window_posts: 2000000
  trusted: ["@AverlyCouncil", "@SennPolice"]
  archive: postgresql://claimstream@db.example.org/claimstream?sslmode=verify-full&sslrootcert=/etc/claimstream/secrets/ca.crt
  desk_url: https://desk.example.org/

config: |
  [themes.flood]
  match = ["flood", "#AverlyFlood"]

  [themes.power]
  match = ["blackout", "substation"]

  [webhooks.newsroom]
  format = "slack"
  kinds = ["disputed", "reversal", "precedent"]

existingSecret: claimstream
secretKeys:
  sasl_password: password
  desk_token: desk-token
  webhook_newsroom_url: slack-url

desk:
  enabled: true
  replicas: 2

archive:
  passwordKey: archive-password

monitoring:
  enabled: true
