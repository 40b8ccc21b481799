"""The archive: the public records in SQL, kept for as long as the operator likes."""
