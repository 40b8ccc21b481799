apiVersion: 1
providers:
  - name: claimstream
    type: file
    options:
      path: /etc/grafana/dashboards
