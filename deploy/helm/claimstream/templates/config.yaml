{{- $config := dict "root" . "component" "config" -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "claimstream.name" $config }}
  labels: {{- include "claimstream.labels" $config | nindent 4 }}
data:
  claimstream.toml: {{ .Values.config | quote }}
