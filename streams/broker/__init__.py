"""A local Apache Kafka node, for the demo and the tests."""
