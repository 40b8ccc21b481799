"""The service: the analysis, driven from Kafka."""
