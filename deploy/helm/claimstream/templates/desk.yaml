{{- if .Values.desk.enabled }}
{{- if not (or .Values.secretKeys.desk_token .Values.settings.desk_proxy) }}
{{- fail "desk.enabled needs secretKeys.desk_token or settings.desk_proxy" }}
{{- end }}
{{- $desk := dict "root" . "component" "desk" "listener" "desk" "port" 8070 }}
{{- $kind := include "claimstream.archive" .Values }}
{{- $env := list }}
{{- if eq $kind "sqlite" }}
{{- if gt (int .Values.desk.replicas) 1 }}{{ fail "more than one desk needs PostgreSQL" }}{{ end }}
{{- $_ := set $desk "claim" (include "claimstream.claim" .) }}
{{- $env = list (dict "name" "CLAIMSTREAM_ARCHIVE" "value" "sqlite:////var/lib/claimstream/archive.sqlite") }}
{{- else if eq $kind "postgresql" }}
{{- $host := include "claimstream.name" (dict "root" . "component" $kind) }}
{{- $env = list (dict "name" "CLAIMSTREAM_ARCHIVE" "value" (printf "postgresql://claimstream@%s/claimstream" $host)) }}
{{- end }}
{{- if and (ne $kind "sqlite") .Values.archive.passwordKey }}
{{- $env = append $env (dict "name" "PGPASSWORD" "valueFrom" (include "claimstream.password" .Values | fromYaml)) }}
{{- end }}
{{- $_ := set $desk "env" $env }}
{{- $_ := set $desk "annotations" (dict "checksum/config" (sha256sum .Values.config)) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "claimstream.name" $desk }}
  labels: {{- include "claimstream.labels" $desk | nindent 4 }}
spec:
  replicas: {{ .Values.desk.replicas }}
  {{- if eq $kind "sqlite" }}
  # The old desk lets go of the volume first. Helm cannot always change a live Deployment's type to Recreate.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  {{- end }}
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
    - {name: http, port: {{ $desk.port }}, targetPort: {{ .Values.desk.targetPort }}}
{{- end }}
