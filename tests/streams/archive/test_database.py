import re
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from claimstream.models.errors import InputError
from claimstream.streams.archive.database import open_archive
from claimstream.streams.archive.tables import metadata
from tests.streams.archive.test_posts import THREAD

DOCS = (Path(__file__).parents[3] / "docs" / "archive.md").read_text("utf-8")


def test_the_migrations_make_the_tables_that_the_code_expects(shelf):
    def is_ours(name, kind, _):
        return kind != "table" or not re.match("(post|claim)_words|archive_version", name)

    with shelf.archive.reading() as db:
        assert compare_metadata(MigrationContext.configure(db, opts={"include_name": is_ours}), metadata) == []


def test_the_documents_name_every_table_and_their_queries_run(shelf):
    assert [name for name in metadata.tables if f"`{name}`" not in DOCS] == []
    with shelf.holding(*THREAD).archive.reading() as db:
        (query,) = re.findall(r"```sql\n(.*?)```", DOCS, re.DOTALL)
        assert [row.source_name for row in db.execute(text(query))] == ["name_cy"]


def test_an_archive_from_a_later_release_is_refused(new_address):
    archive = open_archive(address := new_address(), Path())
    with archive.writing() as db:
        db.execute(text("UPDATE archive_version SET version_num = '9999'"))
    archive.close()
    with pytest.raises(InputError, match="later release"):
        open_archive(address, Path())


def test_a_bad_address_is_told_its_cause_without_the_password(tmp_path, postgres):
    (tmp_path / "notes.txt").write_text("These are not a database. " * 20)
    absent = postgres.new_database().replace("desk@", "desk:hunter2@") + "x"
    for address, cause in [
        (str(tmp_path / "notes.txt"), "not a database"),
        ("mysql://desk:hunter2@db/x", "expected postgresql://"),
        (absent, "does not exist"),
    ]:
        with pytest.raises(InputError, match=cause) as caught:
            open_archive(address, Path())
        assert "hunter2" not in str(caught.value)
