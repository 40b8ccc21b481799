{{- $kind := include "claimstream.archive" .Values }}
{{- $archive := dict "root" . "component" $kind }}
{{- if and .Values.desk.enabled (ne $kind "external") }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "claimstream.claim" . }}
  labels: {{- include "claimstream.labels" $archive | nindent 4 }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: {{ .Values.archive.storage.size }}}}
  {{- with .Values.archive.storage.className }}
  storageClassName: {{ . | quote }}
  {{- end }}
{{- if eq $kind "postgresql" }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "claimstream.name" $archive }}
  labels: {{- include "claimstream.labels" $archive | nindent 4 }}
spec:
  replicas: 1
  serviceName: {{ include "claimstream.name" $archive }}
  selector:
    matchLabels: {{- include "claimstream.selector" $archive | nindent 6 }}
  template:
    metadata:
      labels: {{- include "claimstream.labels" $archive | nindent 8 }}
    spec:
      {{- include "claimstream.placement" .Values | nindent 6 }}
      securityContext: {{- include "claimstream.user" 999 | nindent 8 }}
      containers:
        - name: postgresql
          image: {{ .Values.archive.postgresql.image | quote }}
          args: [postgres, -c, shared_buffers=512MB]
          env:
            - {name: POSTGRES_USER, value: claimstream}
            - name: POSTGRES_PASSWORD
              valueFrom: {{- include "claimstream.password" .Values | nindent 16 }}
          ports:
            - {name: postgresql, containerPort: 5432}
          readinessProbe:
            exec: {command: [pg_isready, --host, 127.0.0.1, --username, claimstream]}
            timeoutSeconds: 5
          resources: {{- toYaml .Values.archive.postgresql.resources | nindent 12 }}
          securityContext: {{- include "claimstream.confinement" . | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql}
            - {name: socket, mountPath: /var/run/postgresql}
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: {{ include "claimstream.claim" . }}}}
        - {name: socket, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 256Mi}}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "claimstream.name" $archive }}
  labels: {{- include "claimstream.labels" $archive | nindent 4 }}
spec:
  selector: {{- include "claimstream.selector" $archive | nindent 4 }}
  ports:
    - {name: postgresql, port: 5432}
{{- end }}
{{- end }}
