"""Storing sources."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, delete, select

from claimstream.streams.archive.arrivals import Arrival
from claimstream.streams.archive.dialects import among, put
from claimstream.streams.archive.tables import sources
from claimstream.streams.archive.tallies import add_to_tally, note_erasure
from claimstream.streams.archive.words import spaced
from claimstream.streams.records import Source


def store_sources(db: Connection, arrivals: Sequence[Arrival[Source]]) -> None:
    last = {arrival.key: arrival for arrival in arrivals}
    given = [(one.record, one.sent_ms) for one in last.values() if one.record]
    named = among(db, sources.c.source_id, {source.source_id for source, _ in given})
    known = set(db.execute(select(sources.c.source_id, sources.c.theme).where(named)))
    rows = [
        {"source_id": source.source_id, "theme": source.theme, "name": source.name, "reliability": source.reliability}
        | {"awareness": source.awareness, "track_record": source.track_record, "claims": source.claims}
        | {"trusted": source.trusted, "sent_ms": sent_ms, "words": spaced(source.source_id, source.name)}
        for source, sent_ms in given
    ]
    put(db, sources, rows)
    for theme, count in Counter(one.theme for one, _ in given if (one.source_id, one.theme) not in known).items():
        add_to_tally(db, "sources", count, theme)
    withdrawn = defaultdict(list)
    for theme, _, id_ in (key.partition("/") for key, one in last.items() if not one.record):
        withdrawn[theme].append(id_)
    for theme, ids in withdrawn.items():
        remove_sources(db, among(db, sources.c.source_id, ids) & (sources.c.theme == theme))


def remove_sources(db: Connection, which: ColumnElement[bool]) -> int:
    themes = Counter(db.scalars(delete(sources).where(which).returning(sources.c.theme)))
    for theme, count in themes.items():
        add_to_tally(db, "sources", -count, theme)
        note_erasure(db)
    return themes.total()
