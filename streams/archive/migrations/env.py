"""Alembic runs this to migrate the connection that `open_archive` gives it."""

from alembic import context

if __name__ == "env_py":  # and not when it is merely imported
    context.configure(connection=context.config.attributes["connection"], version_table="archive_version")
    context.run_migrations()
