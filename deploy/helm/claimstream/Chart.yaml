apiVersion: v2
name: claimstream
description: The claimstream workers and desk, for a Kafka cluster that you already run
type: application
version: 0.1.0
appVersion: 0.1.0
