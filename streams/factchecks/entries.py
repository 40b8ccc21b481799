"""A fact-check's fields, made safe and plain, whichever form they came in."""

import hashlib
import html
import re
from urllib.parse import urlsplit

from claimstream.models.memory.checks import Check, Ruling
from claimstream.streams.formats.dates import DateOrder, moment, time_ms
from claimstream.streams.formats.rejection import Unreadable

MOST_CHARACTERS = 2000
"""Of a field. Longer words are cut, and a longer link is dropped."""
_MOST_SUMMARY = 300
_HEADLINE = re.compile(r"no,|fact.?check\b|(?:false|fake|hoax)\s*:", re.IGNORECASE)
"""Some publishers give their own headline as the claim. "False" is then not said of those words, but of the rumour."""
_TAG = re.compile(r"</?(?:a|b|br|em|i|p|span|strong)(?:\s[^<>]*)?/?>")


def words(text: str) -> str:
    """Publishers' systems leave HTML in their JSON."""
    text = _TAG.sub(" ", html.unescape(text[: 2 * MOST_CHARACTERS])).replace("\0", " ")
    return " ".join(text.split())[:MOST_CHARACTERS]


def web_link(url: str) -> str | None:
    """
    >>> web_link(" https://example.org/a b"), web_link("javascript:alert(1)"), web_link("https:///")
    ('https://example.org/a%20b', None, None)
    """
    url = url.strip().replace(" ", "%20")
    try:
        plain = url.lower().startswith(("http://", "https://")) and url.isprintable() and len(url) <= MOST_CHARACTERS
        return url if plain and urlsplit(url).hostname else None
    except ValueError:
        return None


def page_of(url: str) -> str | None:
    """What the spellings of one page's address have in common. None if it is no web link.

    >>> page_of("http://www.Example.org/checks/7/#claim") == page_of("https://example.org/checks/7")
    True
    """
    parts = urlsplit(web_link(url) or "")
    return parts.hostname and f"{parts.hostname.removeprefix('www.')}{parts.path.rstrip('/')}?{parts.query}"


def day(date: str, order: DateOrder | None = None) -> str | None:
    """The publisher's own day. A date that cannot be read, or could be two, does not cost the entry."""
    try:
        when = moment(time_ms(date[:10] if re.match(r"\d{4}-\d\d-\d\d", date) else date, order))
    except Unreadable:
        return None
    return when.date().isoformat() if when else None


def fact_check(
    claim: str, rating: str, ruling: Ruling, title: str, summary: str, publisher: str, date: str, url: str
) -> Check:
    """Its id is of its page and claim, so a second copy or a new rating replaces it. Raises Unreadable."""
    if not (text := words(claim)):
        raise Unreadable("it does not say which claim was checked")
    if _HEADLINE.match(text):
        ruling = "unknown"
    link = web_link(url)
    publisher = words(publisher) or (urlsplit(link or "").hostname or "").removeprefix("www.")
    # With no page to tell a correction from a second opinion, two that disagree are both kept.
    place = page_of(url) or f"{publisher} {ruling}"
    check_id = hashlib.blake2b(f"{place}\n{text.casefold()}".encode(), digest_size=10).hexdigest()
    details = words(rating) or None, words(title), publisher or None, day(date), link
    return Check(check_id, text, ruling, *details, summary=words(summary)[:_MOST_SUMMARY].rstrip())
