{{- $worker := dict "root" . "component" "worker" "listener" "web" "port" 6066 -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "claimstream.name" $worker }}
  labels: {{- include "claimstream.labels" $worker | nindent 4 }}
spec:
  replicas: {{ .Values.worker.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{- include "claimstream.selector" $worker | nindent 6 }}
  template: {{- include "claimstream.pod" $worker | nindent 4 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "claimstream.name" $worker }}
  labels: {{- include "claimstream.labels" $worker | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "claimstream.selector" $worker | nindent 6 }}
