{{/* The templates that name a component take (dict "root" $ "component" NAME). */}}

{{- define "claimstream.name" -}}
{{ .root.Release.Name | trunc 50 | trimSuffix "-" }}-{{ .component }}
{{- end }}

{{- define "claimstream.selector" -}}
app.kubernetes.io/name: claimstream
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .component }}
{{- end }}

{{- define "claimstream.labels" -}}
{{ include "claimstream.selector" . }}
app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end }}

{{- define "claimstream.placement" -}}
automountServiceAccountToken: false
# Service links would set variables such as CLAIMSTREAM_DESK_PORT, which are read as settings.
enableServiceLinks: false
terminationGracePeriodSeconds: 90
imagePullSecrets: {{- toYaml .image.pullSecrets | nindent 2 }}
nodeSelector: {{- toYaml .nodeSelector | nindent 2 }}
tolerations: {{- toYaml .tolerations | nindent 2 }}
affinity: {{- toYaml .affinity | nindent 2 }}
{{- end }}

{{/* Takes the user's number. */}}
{{- define "claimstream.user" -}}
runAsNonRoot: true
runAsUser: {{ . }}
runAsGroup: {{ . }}
fsGroup: {{ . }}
fsGroupChangePolicy: OnRootMismatch
seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "claimstream.confinement" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{/*
A pod template that runs the component's command, and serves probes on .port.
It may be given more .env and .annotations, and a .claim to mount at /var/lib/claimstream.
*/}}
{{- define "claimstream.pod" -}}
{{- $values := .root.Values -}}
{{- $own := get $values .component -}}
{{- if and $values.secretKeys (not $values.existingSecret) }}{{ fail "secretKeys needs existingSecret" }}{{ end -}}
metadata:
  labels: {{- include "claimstream.labels" . | nindent 4 }}
  annotations: {{- merge (.annotations | default dict) $values.podAnnotations | toYaml | nindent 4 }}
spec:
  {{- include "claimstream.placement" $values | nindent 2 }}
  securityContext: {{- include "claimstream.user" 10001 | nindent 4 }}
  containers:
    - name: {{ .component }}
      image: "{{ $values.image.repository }}:{{ $values.image.tag | default .root.Chart.AppVersion }}"
      imagePullPolicy: {{ $values.image.pullPolicy }}
      args: [{{ .component }}, --{{ .listener }}-host, 0.0.0.0, --{{ .listener }}-port, {{ .port | quote }}]
      env:
        - {name: CLAIMSTREAM_CONFIG, value: /etc/claimstream/config/claimstream.toml}
        {{- range $name, $value := $values.settings }}
        {{- if regexMatch "(password|token)$|^webhook[-_]" $name }}
        {{- fail (printf "%s is a secret: put it in existingSecret, and name its key in secretKeys" $name) }}
        {{- end }}
        {{- if not (has (toJson $value) (list "null" "\"\"")) }}
        - name: CLAIMSTREAM_{{ $name | replace "-" "_" | upper }}
          {{- if kindIs "slice" $value }}
          value: {{ join "," $value | quote }}
          {{- else }}
          value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
          {{- end }}
        {{- end }}
        {{- end }}
        {{- range $name, $key := $values.secretKeys }}
        - name: CLAIMSTREAM_{{ $name | replace "-" "_" | upper }}_FILE
          value: /etc/claimstream/secrets/{{ $key }}
        {{- end }}
        {{- with .env }}{{ toYaml . | nindent 8 }}{{ end }}
      ports:
        - {name: http, containerPort: {{ .port }}}
      startupProbe:
        httpGet: {path: /healthz, port: http}
        periodSeconds: 5
        timeoutSeconds: 5
        failureThreshold: 60
      livenessProbe:
        httpGet: {path: /healthz, port: http}
        periodSeconds: 15
        timeoutSeconds: 10
        failureThreshold: 4
      readinessProbe:
        httpGet: {path: /readyz, port: http}
        periodSeconds: 10
        timeoutSeconds: 5
      resources: {{- toYaml $own.resources | nindent 8 }}
      securityContext: {{- include "claimstream.confinement" . | nindent 8 }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: config, mountPath: /etc/claimstream/config, readOnly: true}
        {{- if $values.existingSecret }}
        - {name: secrets, mountPath: /etc/claimstream/secrets, readOnly: true}
        {{- end }}
        {{- if .claim }}
        - {name: archive, mountPath: /var/lib/claimstream}
        {{- end }}
        {{- with $own.extraVolumeMounts }}{{ toYaml . | nindent 8 }}{{ end }}
    {{- with $own.sidecars }}{{ toYaml . | nindent 4 }}{{ end }}
  volumes:
    - {name: tmp, emptyDir: {}}
    - name: config
      configMap: {name: {{ include "claimstream.name" (dict "root" .root "component" "config") }}}
    {{- with $values.existingSecret }}
    - name: secrets
      secret: {secretName: {{ . | quote }}, defaultMode: 288}  # 0440
    {{- end }}
    {{- with .claim }}
    - {name: archive, persistentVolumeClaim: {claimName: {{ . }}}}
    {{- end }}
    {{- with $own.extraVolumes }}{{ toYaml . | nindent 4 }}{{ end }}
{{- end }}
