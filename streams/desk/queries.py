"""What the API can be asked, and the limits on it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from claimstream.streams.archive.arrivals import to_ms
from claimstream.streams.records import RoleName, StatusName

Words = Annotated[str, Meta(max_length=200)]
Ids = Annotated[tuple[str, ...], Meta(max_length=500)]
Limit = Annotated[int, Meta(ge=1, le=500)]
Offset = Annotated[int, Meta(ge=0, le=5_000_000)]
Name = Annotated[str, Meta(max_length=100)]
Note = Annotated[str, Meta(max_length=2000)]


class Refused(Exception):
    """A request that cannot be met. `news` goes into the answer beside the sentence."""

    def __init__(self, status: int, sentence: str, **news: object) -> None:
        super().__init__(sentence)
        self.status, self.news = status, news


def _moment(name: str, time: str | None) -> int | None:
    try:
        if time and not -62e12 < (ms := to_ms(time)) < 253e12:  # within years 1 to 9999 in any zone
            raise ValueError
    except ValueError:
        raise Refused(400, f"`{name}` must be a time such as 2031-03-04T12:00:00Z, with a + written as %2B.") from None
    return ms if time else None


class Query(Struct, forbid_unknown_fields=True):
    pass


class Dated(Query, kw_only=True):
    as_of: str | None = None

    @property
    def as_of_ms(self) -> int | None:
        """The end of that second."""
        return None if (ms := _moment("as_of", self.as_of)) is None else ms // 1000 * 1000 + 999


class Span(Dated):
    theme: str | None = None
    since: str | None = None

    @property
    def since_ms(self) -> int | None:
        return _moment("since", self.since)


class SpanPage(Span):
    limit: Limit = 50
    offset: Offset = 0


class ThemeKey(Query):
    theme: str | None = None


class SearchPage(ThemeKey):
    q: Words = ""
    limit: Limit = 50
    offset: Offset = 0


class ClaimQuery(SpanPage):
    q: Words = ""
    sort: Literal["top", "value", "growth", "dispute", "newest", "flagged", "review"] = "top"
    status: tuple[StatusName, ...] = ()
    flag: Literal["disputed", "false", "true", "any", "new"] | None = None
    chatter: bool = False
    active: bool = False
    story: str | None = None
    id: Ids = ()
    source: Ids = ()


class PostQuery(SpanPage):
    q: Words = ""
    sort: Literal["newest", "oldest", "reach"] | None = None
    claim: str | None = None
    source: str | None = None
    role: RoleName | None = None
    id: Ids = ()


class AlertQuery(SpanPage):
    kind: Literal["surge", "reversal", "disputed", "precedent"] | None = None
    id: Ids = ()


class SourceQuery(SearchPage):
    sort: Literal["record", "reliable", "unreliable", "active"] = "record"


class AuditQuery(SearchPage):
    kind: Literal["verdict", "correction"] | None = None


class CorrectionQuery(SearchPage):
    id: Ids = ()


class Key(Dated):
    id: str


class SourceKey(Query):
    id: str
    theme: str


class CheckRequest(Query):
    text: Annotated[str, Meta(max_length=2000)]


class ExportRequest(Dated):
    ids: Annotated[tuple[str, ...], Meta(max_length=1000)]


class Seen(Query):
    """A field that is left out is not compared."""

    post_id: str | None = None
    statement: str | None = None
    verdict: int | None = None


class VerdictRequest(Query):
    claim_id: str
    verdict: Literal["true", "false", "withdrawn"]
    by: Name | None = None
    note: Note | None = None
    seen: Seen | None = None


class CorrectionRequest(Query):
    action: Literal["set_role", "move", "merge_claims", "merge_stories", "reword", "undo"]
    theme: str | None = None
    post_ids: Annotated[tuple[str, ...], Meta(max_length=200)] = ()
    role: RoleName | None = None
    claim_id: str | None = None
    story_id: str | None = None
    into: str | None = None
    statement: Annotated[str, Meta(max_length=500)] | None = None
    undoes: str | None = None
    by: Name | None = None
    note: Note | None = None
