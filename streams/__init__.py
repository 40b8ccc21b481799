"""All that touches the outside: formats, records, Kafka, the desk, the command line. Not public API."""
