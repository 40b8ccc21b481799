{{- if .Values.desk.enabled }}
{{- if not .Values.secretKeys.desk_token }}{{ fail "desk.enabled needs secretKeys.desk_token" }}{{ end }}
{{- $desk := dict "root" . "component" "desk" "listener" "desk" "port" 8070 -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "claimstream.name" $desk }}
  labels: {{- include "claimstream.labels" $desk | nindent 4 }}
spec:
  replicas: 1
  selector:
    matchLabels: {{- include "claimstream.selector" $desk | nindent 6 }}
  template: {{- include "claimstream.pod" $desk | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "claimstream.name" $desk }}
  labels: {{- include "claimstream.labels" $desk | nindent 4 }}
spec:
  selector: {{- include "claimstream.selector" $desk | nindent 4 }}
  ports:
    - {name: http, port: {{ $desk.port }}, targetPort: http}
{{- end }}
