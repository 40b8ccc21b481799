"""The API's answers. Each takes a connection to the archive and a query, and blocks."""
