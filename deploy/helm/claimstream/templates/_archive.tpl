{{/* Where the archive is: external, postgresql or sqlite. Takes the values. */}}
{{- define "claimstream.archive" -}}
{{- if .settings.archive -}}
{{- if not (hasPrefix "postgres" .settings.archive) }}{{ fail "settings.archive must be a postgresql:// URL" }}{{ end -}}
{{- if regexMatch "://[^/@]*:[^@]*@|[?&]password=" .settings.archive -}}
{{ fail "take the password out of settings.archive: put it in existingSecret, and name its key in archive.passwordKey" }}
{{- end -}}
external
{{- else if .archive.postgresql.enabled -}}
postgresql
{{- else -}}
sqlite
{{- end -}}
{{- end }}

{{/* The source of a variable that holds PostgreSQL's password. Takes the values. */}}
{{- define "claimstream.password" -}}
secretKeyRef:
  name: {{ required "PostgreSQL's password needs existingSecret" .existingSecret | quote }}
  key: {{ required "archive.postgresql needs archive.passwordKey" .archive.passwordKey | quote }}
{{- end }}

{{/* The name of the archive's volume. Each kind has its own, as both may be mounted while one replaces the other. */}}
{{- define "claimstream.claim" -}}
{{ include "claimstream.name" (dict "root" . "component" (include "claimstream.archive" .Values)) }}
{{- end }}
