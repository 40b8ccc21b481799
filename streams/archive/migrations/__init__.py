"""The versions of the archive's tables, for Alembic."""
