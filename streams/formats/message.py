"""Tell which format a message is in, and read it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from msgspec import Raw

from claimstream.models.post import Post
from claimstream.streams.formats import connect, jetstream, mastodon, native, scrapers, twitter_v1, x_compliance, x_v2
from claimstream.streams.formats.bundles import unbundled
from claimstream.streams.formats.fields import MAX_MESSAGE_BYTES, MAX_PAGE, TOO_LONG, TOO_MANY, characters, page
from claimstream.streams.formats.mapped import read_row
from claimstream.streams.formats.mapping import FieldMap, Plan
from claimstream.streams.formats.privacy import PRIVATE, marked_private
from claimstream.streams.formats.rejection import (
    FAULTS,
    Record,
    Rejected,
    Unreadable,
    rejection,
    shown,
    with_few_rejections,
    with_original,
)
from claimstream.streams.formats.shapes import Shape, find_nul, without_bad_escapes

Records = Sequence[Record]
Reader = Callable[[bytes], Records]

MAX_WRAPPERS = 5
"""How deep posts may lie in lists, pages and envelopes."""

_READER_BY_START: dict[bytes, Reader] = {
    b'{"data"': x_v2.read_envelope,
    b'{"did":': jetstream.read_event,
    b'{"$type': jetstream.read_event,
    b'{"id_st': twitter_v1.read_tweet,
    b'{"type"': native.read_written,
}
_WRAPPERS = "payload tweet statuses results tweets posts data feed post children items comments chats list".split()  # noqa: SIM905
_NOTICES = twitter_v1.NOTICES | x_v2.NOTICES
_BACKSLASH = ord("\\")
_PADDING = b" \t\r\n\0\xef\xbb\xbf"
_FIELDS, _LIST, _RECORD = Shape(dict[str, Raw]), Shape(list[Raw]), Shape(dict[str, Any])
_USUAL = FieldMap()

_read_v1, _read_v2 = partial(twitter_v1.read_tweet, sure=True), partial(x_v2.read_envelope, sure=True)
_V1_NAMES, _V2_NAMES = frozenset(twitter_v1.Tweet.__struct_fields__), frozenset(x_v2.Item.__struct_fields__)
_CONNECT_NAMES = frozenset(connect.Tweet.__struct_encode_fields__)
_NATIVE_NAMES = frozenset(native.Received.__struct_fields__)
_ONLY_NATIVE = frozenset({"schema", "profile", "original_profile", "replaces", "rule_tags"})
_NEEDED = ("id", "text", "created_at", "author_id", "author_name", "reply_to")


def read_message(value: bytes | None, key: bytes | None = None, names: FieldMap = _USUAL) -> Records:
    """Read one Kafka message or line of a file. Returns nothing for a keep-alive or an idle notice. Never raises.

    The result depends on the message alone, never on those before it.

    >>> read_message(b'{"id": 7, "text": "Bridge shut #Flood"}')[0].hashtags
    ('flood',)
    """
    if value is None:
        return connect.read_deletion(key)
    if len(value) > MAX_MESSAGE_BYTES:
        return _with_originals(
            [Rejected(f"the message is larger than the limit of {MAX_MESSAGE_BYTES >> 20} MiB")], value
        )
    original = value
    if _BACKSLASH in value and find_nul(value):  # one byte is found many times as fast
        value = without_bad_escapes(value)
    # The common formats give themselves away without being decoded. A reader raises if the guess was wrong.
    reader = _READER_BY_START.get(value[:7])
    if reader is None:
        if value.find(b'"id_str"') > 0:
            reader = twitter_v1.read_tweet
        elif value.find(b'"edit_history_') > 0 or value.rfind(b'"__twarc"') > 0:
            reader = x_v2.read_flattened
    if reader is not None and (not names.columns or reader is native.read_written):
        try:
            return reader(value)
        except FAULTS:
            pass
    return _with_originals(_read_by_fields(value, key, 0, names), original)


def _with_originals(records: Records, original: bytes) -> Records:
    return [with_original(record, original) if isinstance(record, Rejected) else record for record in records]


def _read_by_fields(value: bytes, key: bytes | None, depth: int, names: FieldMap) -> Records:
    padded, value = value, value.lstrip(_PADDING)
    try:
        if not value or (value.rstrip() == b"null" and key):
            return connect.read_deletion(key)
        if depth > MAX_WRAPPERS:
            raise Unreadable(f"the posts are nested in more than {MAX_WRAPPERS} lists or envelopes")
        if value.startswith(b"["):
            return _read_items(map(bytes, page(_LIST.decode(value))), depth, names)
        if not value.startswith(b"{"):
            if padded.startswith(b"\0\0"):
                raise Unreadable("not JSON: if it is in Confluent's wire format, give the worker --schema-registry")
            raise Unreadable(f"not a JSON object: {shown(value[:80].decode(errors='replace').strip())}")
        fields = _FIELDS.decode(value)
        usual = "text" in fields and len(value) < 2**16 and value.find(b" +0000 ") < 0
        if usual and _is_native(tuple(fields), value.find(b"{", 1) > 0, names):
            try:
                return native.read_native(value)
            except FAULTS:
                pass
        if not _holds(fields, "text", b'"') and (items := unbundled(fields)) is not None:
            return _read_items(page(items), depth, names)
        if names.columns and (found := _read_named(value, names)) is not None:
            return found
        if reader := _reader_for(fields, names):
            return reader(value)
        for name in _WRAPPERS:
            if name in fields and (name == "payload" or _holds(fields, name, b"{", b"[")):
                return _read_by_fields(bytes(fields[name]), key, depth + 1, names)
        if "text" not in fields and not _NOTICES.isdisjoint(fields):
            return ()
        return _read_mapped(value, names)
    except FAULTS as error:
        return (rejection(error),)


def _read_mapped(value: bytes, names: FieldMap) -> Records:
    row = names.flat(_RECORD.decode(value))
    return _read_flat(row, names.plan(row), names)


def _read_flat(row: Mapping[str, Any], plan: Plan, names: FieldMap) -> Records:
    if len(plan.missing()) == 2:
        raise Unreadable(
            f"not a known format: it has no id and no text (see --column), only {shown(list(plan.names[:8]))}"
        )
    names.use(plan)
    found = read_row(row, plan, names.order, table=False)
    return () if found is None else (found,)


def _read_named(value: bytes, names: FieldMap) -> Records | None:
    """Read a record by the user's columns. None if it has none of them, or is only a page or a notice."""
    row = names.flat(_RECORD.decode(value))
    plan = names.plan(row)
    if not (plan.named or "" in names.columns.values()) or row.get("type") in ("delete", "delete_account"):
        return None
    if plan.missing() and not (plan.named and {"id", "text"} & names.columns.keys()):
        return None
    if marked_private(value) and PRIVATE in read_message(value):  # by a mark that only its own format has
        return (PRIVATE,)
    return _read_flat(row, plan, names)


def _read_items(items: Iterable[bytes], depth: int, names: FieldMap) -> Records:
    records: list[Record] = []
    count = size = 0
    for item in items:
        found = _read_by_fields(item, None, depth + 1, names)
        records += _with_originals(found, item)
        count += sum(record.records if isinstance(record, Rejected) else 1 for record in found)
        if count > MAX_PAGE:
            return (Rejected(TOO_MANY, records=count),)  # the count stops any list around this one too
        if len(found) > 1:  # only a page can be larger than its bytes
            size += sum(characters(record for record in found if isinstance(record, Post)))
            if size > MAX_MESSAGE_BYTES:
                return (Rejected(TOO_LONG, records=count),)
    return with_few_rejections(records)


@lru_cache(256)
def _is_native(keys: tuple[str, ...], nested: bool, names: FieldMap) -> bool:
    """Whether records with these keys are native ones, whichever of their values are objects if they are `nested`."""
    fields = dict.fromkeys(keys, Raw(b'{"screen_name":0,"username":0}' if nested else b"0"))
    return not names.columns and _reader_for(fields, names) is native.read_native


def _holds(fields: Mapping[str, Raw], name: str, *starts: bytes) -> bool:
    return name in fields and memoryview(fields[name])[:1] in starts


def _reader_for(fields: Mapping[str, Raw], names: FieldMap) -> Reader | None:
    """None for an envelope around something else, and for what only the mapping may know."""
    if bytes(fields.get("type", b"")) in (b'"delete"', b'"delete_account"') and "data" not in fields:
        return native.read_native
    if "source_platform" in fields and "data" in fields:  # Zeeschuimer's `id` only counts its items
        return None
    if "id" in fields or "id_str" in fields:
        return _post_reader(fields, names) or partial(_read_mapped, names=names)
    if "Id" in fields and (_holds(fields, "User", b"{") or _suffices(fields, _CONNECT_NAMES, names)):
        return connect.read_status
    if not names.plan(fields).missing() and not any(_holds(fields, name, b"{") for name in ("tweet", "post")):
        return partial(_read_mapped, names=names)
    if _holds(fields, "data", b"{", b"[", b"n"):
        return _read_v2 if _is_x_data(bytes(fields["data"]), names) else None
    if "StatusId" in fields and "Text" not in fields:
        return connect.read_deletion
    if ("did" in fields or "$type" in fields) and "uri" not in fields and "post" not in fields:
        return jetstream.read_event
    if "event" in fields and "text" not in fields:
        return mastodon.read_event
    return x_compliance.read_notice if any(_holds(fields, kind, b"{") for kind in x_compliance.KINDS) else None


def _post_reader(fields: Mapping[str, Raw], names: FieldMap) -> Reader | None:
    """A format's own reader is quicker than the mapping, and is taken unless the mapping would find more."""
    if ("content" in fields and "account" in fields) or "reblog" in fields:
        return mastodon.read_status
    if ("rawContent" in fields or ("content" in fields and "date" in fields)) and _holds(fields, "user", b"{"):
        return scrapers.read_scraped
    if "action" in fields and names.plan(fields).missing() and "peer_id" not in fields:
        return x_compliance.read_batch_event
    is_v1 = not twitter_v1.MARKS.isdisjoint(fields) or b'"screen_name"' in bytes(fields.get("user", b""))
    is_v2 = not x_v2.POST_MARKS.isdisjoint(fields) or b'"username"' in bytes(fields.get("author", b""))
    if "legacy" in fields or "peer_id" in fields:
        return None
    if not is_v1 and (is_v2 or ("entities" in fields and "author_id" in fields)):
        return x_v2.read_flattened if _suffices(fields, _V2_NAMES, names) else None
    dated_as_v1 = b" +0000 " in bytes(fields.get("created_at", b""))
    if is_v1 or "entities" in fields or (dated_as_v1 and fields.keys() <= {"id", "text", "created_at", "lang"}):
        return _read_v1 if _suffices(fields, _V1_NAMES, names) and not _holds(fields, "user", b'"') else None
    if not _ONLY_NATIVE.isdisjoint(fields):
        return native.read_native
    if any(_holds(fields, name, b"{") and names.may_be_object(name) for name in fields):
        return None
    as_a_row = any(_holds(fields, name, b'"') for name in ("hashtags", "urls", "is_repost")) or names.order
    if as_a_row or ("date" in fields and "time" in fields) or not ("text" in fields or "repost_of" in fields):
        return None
    if not fields.keys() <= _NATIVE_NAMES:
        plan = names.plan(fields)
        if plan.export.name or not _suffices(fields, _NATIVE_NAMES, names, plan.places):
            return None
        names.use(plan)
    return native.read_native


def _suffices(fields: Iterable[str], known: frozenset[str], names: FieldMap, wanted: Iterable[str] = _NEEDED) -> bool:
    """Whether a reader that knows these names has all that the mapping would take the `wanted` fields from."""
    places = names.plan(fields).places
    return all(places[field][0] in known for field in wanted if field in places) and not any(
        "." in name for name in fields
    )


def _is_x_data(data: bytes, names: FieldMap) -> bool:
    if b'"id_str"' in data:
        return False
    first = next(iter(_LIST.decode(data)), None) if data.startswith(b"[") else data
    if first is None or not bytes(first).startswith(b"{"):
        return True
    fields = _FIELDS.decode(first)
    return "children" not in fields and _suffices(fields, _V2_NAMES, names)
