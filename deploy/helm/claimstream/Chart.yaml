apiVersion: v2
name: claimstream
description: The claimstream workers, desk and archive, for a Kafka cluster that you already run
type: application
version: 0.2.0
appVersion: 0.2.0
