"""Times as the formats and people spell them. A time with no zone is UTC."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Literal
from zoneinfo import ZoneInfo

from msgspec import convert

from claimstream.streams.formats.rejection import Unreadable, shown

DateOrder = Literal["dmy", "mdy"]

DAY_MS = 86_400_000
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_FIRST_MS, _LAST_MS = -62_135_596_800_000, 253_402_300_799_999  # the years 1 to 9999
_EXACT_MS = 2**32 * 1000  # until 2106, seconds as a float round to the right microsecond
SNOWFLAKE_EPOCH_MS = 1_288_834_974_657

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = {name[:length]: n for n, name in enumerate(_MONTHS, 1) for length in (3, 4, 9)}
_NUMBER = re.compile(r"-?\d{1,19}(\.\d+)?")
_COMPACT = re.compile(r"(20\d{6})(\d{6})?")  # 20240305 and 20240305140000 are no likely counts from the epoch
_CLOCK = re.compile(
    r"(?<![\d:+])t?(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?\s*(?:([ap])\.?m\b\.?)?"
    r"\s*(?:z\b|utc|gmt)?\s*(?:([+-])(\d\d):?(\d\d)?(?!\d))?(?:\s*(?:utc|gmt))?"
)
_OFFSET = re.compile(r"(?:utc|gmt|z)?\s*(?:([+-]?)(\d\d?):?(\d\d)?(?:\.0)?)?")
_ZONE_NAME = re.compile(r"(?<=:\d\d) (?!UTC|GMT|[AaPp]\.?[Mm]\b)[^\W\d]\D*\Z")
_FILLER = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|\b(?:at|of)\b|(?<=\d)(?:st|nd|rd|th)\b")

_MINUTE_MS = {f"{minute // 60:02}:{minute % 60:02}": minute * 60_000 for minute in range(1440)}
_SECOND_MS = {f":{second:02}": second * 1000 for second in range(60)}
_TWITTER_MONTH = {
    f"{weekday} {month[:3].title()} ": f"{n:02}"
    for weekday in ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
    for n, month in enumerate(_MONTHS, 1)
}
_MIDNIGHT_MS: dict[str, int] = {}  # by Twitter's spelling of a time, less its clock


class AmbiguousDate(Unreadable):
    """A date such as 01/02/2024, when the order of day and month is not known."""


def twitter_ms(text: str) -> int | None:
    """`time_ms`, quickest on "Tue Mar 05 14:01:00 +0000 2024". A cache of whole times would cost more than it saves."""
    day = text[:11] + text[19:]
    try:
        if (midnight := _MIDNIGHT_MS.get(day)) is None:
            if len(_MIDNIGHT_MS) > 50_000:
                _MIDNIGHT_MS.clear()
            year, month = text[19:].removeprefix(" +0000 "), _TWITTER_MONTH[text[:8]]
            start = datetime.fromisoformat(f"{year}-{month}-{text[8:11].removesuffix(' ')}T00:00Z")
            midnight = _MIDNIGHT_MS[day] = (start - EPOCH) // _MILLISECOND
        return midnight + _MINUTE_MS[text[11:16]] + _SECOND_MS[text[16:19]]
    except (KeyError, ValueError):
        return time_ms(text)


def time_ms(value: object, order: DateOrder | None = None, zone: str | None = None) -> int | None:
    """Milliseconds since the epoch, or None for no value. `zone` is for a time that has none. Raises Unreadable.

    >>> {time_ms(t) for t in ("2024-03-05T15:00+01:00", "5 March 2024 2:00 PM", 1709647200, "1709647200000")}
    {1709647200000}
    """
    if value is None or value == "":
        return None
    try:
        if type(value) is int or type(value) is float:
            ms = _epoch_ms(value)
        elif type(value) is not str or len(value) > 80:
            raise ValueError
        elif value[4:5] != "-" and _NUMBER.fullmatch(value):
            ms = _epoch_ms(float(value) if "." in value else int(value))
        else:
            try:
                moment = datetime.fromisoformat(value)
            except ValueError:
                moment = _spelled(_ZONE_NAME.sub("", value) if zone else value, order)
            if not moment.tzinfo:
                moment = moment.replace(tzinfo=_zone(zone[:80]) if zone else UTC)
            since = moment - EPOCH  # dividing it would cost more than all the rest
            ms = since.days * DAY_MS + since.seconds * 1000 + since.microseconds // 1000
        if _FIRST_MS <= ms <= _LAST_MS:
            return ms
    except (ValueError, OverflowError, KeyError):
        pass
    raise Unreadable(f"cannot read the time {shown(value)}: write it as 2024-03-05T14:00:00Z")


@lru_cache(100)
def _zone(name: str) -> tzinfo:
    """An offset, also as a number that has lost its sign and zeros (530), or a name such as Europe/Paris."""
    try:
        if match := _OFFSET.fullmatch(name.lower()):
            offset = timedelta(hours=int(match[2] or 0), minutes=int(match[3] or 0))
            return timezone(-offset if match[1] == "-" else offset)
        if "/" in name:
            return ZoneInfo(name)
    except (ValueError, KeyError, OSError):
        pass
    raise Unreadable(f"cannot read the time zone {shown(name)}: write it as +05:30, or give --column timezone= for UTC")


def account_ms(value: object, order: DateOrder | None = None) -> int | None:
    """When an account was made. A date that cannot be read is unknown, as is 1970, which scrapers write for that."""
    try:
        ms = time_ms(value, order)
    except Unreadable:
        return None
    return ms if ms is not None and ms >= DAY_MS else None


def snowflake_ms(tweet_id: str) -> int | None:
    """The time inside a tweet's id. Ids from before November 2010 are shorter and hold none."""
    if 15 <= len(tweet_id) <= 19 and tweet_id.isdecimal():
        return (int(tweet_id) >> 22) + SNOWFLAKE_EPOCH_MS
    return None


def moment(ms: int | None) -> datetime | None:
    return None if ms is None else EPOCH + ms * _MILLISECOND


def moments(times_ms: list[int | None]) -> list[datetime | None]:
    """`moment` of each. One conversion of a long list is quicker."""
    if len(times_ms) < 16 or max(map(abs, filter(None, times_ms)), default=0) > _EXACT_MS:
        return list(map(moment, times_ms))
    return convert([ms and ms / 1000 for ms in times_ms], list[datetime | None], strict=False)


def _epoch_ms(number: float) -> int:
    """Seconds, milliseconds, microseconds and nanoseconds do not overlap between 1973 and 5138."""
    if number < 1e14 and (compact := _COMPACT.fullmatch(str(number))):
        return (datetime.fromisoformat(f"{compact[1]}T{compact[2] or '00'}Z") - EPOCH) // _MILLISECOND
    if 1900 < number < 2100:
        raise ValueError
    if 20_000 < number < 80_000:
        raise Unreadable(f"the time {number} looks like a spreadsheet's day number: format the column as a date")
    if abs(number) < 1e11:
        return round(number * 1000)
    return int(number // (1 if number < 1e14 else 1000 if number < 1e17 else 1_000_000))


def _spelled(value: str, order: DateOrder | None) -> datetime:
    """Not dateutil: it is slower, fills a missing year or day from today's date, and reads UTC+01:00 as -01:00."""
    text = value.strip().lower()
    hour = minute = second = micro = 0
    zone = None
    if clock := _CLOCK.search(text):
        text = f"{text[: clock.start()].removesuffix('t')} {text[clock.end() :]}"
        hour, minute, second = int(clock[1]), int(clock[2]), int(clock[3] or 0)
        micro = int((clock[4] or "").ljust(6, "0")[:6])
        if clock[5] and hour <= 12:
            hour = hour % 12 + 12 * (clock[5] == "p")
        if clock[6]:
            offset = (int(clock[7]) * 60 + int(clock[8] or 0)) * (-1 if clock[6] == "-" else 1)
            zone = timezone(timedelta(minutes=offset))
        elif clock[0].rstrip().endswith(("z", "utc", "gmt")):
            zone = UTC
    parts = re.findall(r"\d+|[^\W\d]+", _FILLER.sub(" ", text))
    first, middle, last = parts
    if first.isalpha():
        year, month, day = last, _MONTH[first], int(middle)
    elif len(first) == 4:
        year, month, day = first, _MONTH.get(middle) or int(middle), int(last)
    elif middle.isalpha():
        year, month, day = last, _MONTH[middle], int(first)
    else:
        year, month, day = last, int(middle), int(first)
        order = order or order_of(text)
        if order is None and month != day:
            raise AmbiguousDate(f"the date {shown(value)} could have the day or the month first")
        if order == "mdy":
            month, day = day, month
    if len(year) not in (2, 4):
        raise ValueError
    return datetime(int(year) + 2000 * (len(year) == 2), month, day, hour, minute, second, micro, zone)


def order_of(text: str) -> DateOrder | None:
    """The order of day and month that a date such as 25/03/2024 proves, if it does."""
    if match := re.match(r"\W*(\d\d?)([./-])\s?(\d\d?)\2", text):
        if int(match[3]) > 12:
            return "mdy"
        if int(match[1]) > 12 or match[2] == ".":  # no country writes month.day.year
            return "dmy"
    return None
