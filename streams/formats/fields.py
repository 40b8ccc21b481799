"""What the formats have in common: limits, ids, and the marks in a post's text."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import filterfalse
from typing import Annotated, TypeVar

from msgspec import Meta

from claimstream.models.post import Post
from claimstream.streams.formats.rejection import Unreadable, shown

T = TypeVar("T")

MAX_MESSAGE_BYTES = 16 * 2**20
MAX_PAGE = 10_000
MAX_TEXT = 32_768
MAX_NAME = 512
MAX_LINK = 4096
MAX_ITEMS = 256
TOO_LONG = f"the page's posts have more than the limit of {MAX_MESSAGE_BYTES:,} characters"
TOO_MANY = f"the message has more than the limit of {MAX_PAGE:,} records"

Text = Annotated[str, Meta(max_length=MAX_TEXT)]
Name = Annotated[str, Meta(max_length=MAX_NAME)]
Link = Annotated[str, Meta(max_length=MAX_LINK)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
FEW = Meta(max_length=MAX_ITEMS)

YES_NO = {
    **dict.fromkeys(("1", "true", "t", "yes", "y", "wahr", "vrai", "verdadero"), True),
    **dict.fromkeys(("0", "false", "f", "no", "n", "falsch", "faux", "falso"), False),
}

_WRAPPED_ID = re.compile(r'="(.*)"|\'(\d+)|(-?\d{1,15})\.0|"(\d+)"')
_ROUNDED = "the id {} was rounded to a float and has lost digits: export ids as text"
_FLOAT = re.compile(r"\d[.,]\d+[eE]\+?\d\d?|\d[eE]\+\d\d?|\d{16,}\.0+")
_MANUAL_REPOST = re.compile(r"RT @(\w{1,50}): ?")
_MEDIA_LINK = re.compile(r"https?://(?:twitter|x)\.com/\w+/status/\d+/(?:photo|video)/")
_LINK = re.compile(r"https?://[^\s<>\"…]{1,4000}(?<![.,;:!?)'])")


def identifier(value: object) -> str | None:
    """An id as a string, or None if there is none. Raises Unreadable for one that has lost digits.

    >>> identifier(12), identifier(12.0), identifier(" a "), identifier("")
    ('12', '12', 'a', None)
    """
    if value is None:
        return None
    if type(value) is str:
        text = value.strip()
    elif type(value) is int or (type(value) is float and value.is_integer() and abs(value) < 2**53):
        text = str(int(value))
    elif type(value) is float:
        raise Unreadable(_ROUNDED.format(value))
    else:
        raise Unreadable(f"an id must be a string or a whole number, not {shown(value)}")
    if len(text) > MAX_NAME:
        raise Unreadable(f"an id is longer than the limit of {MAX_NAME} characters")
    if not text.isdigit() and text[:1].isdigit() and _FLOAT.fullmatch(text):
        raise Unreadable(_ROUNDED.format(text[:60]))
    return text or None


def linked_id(value: object) -> str | None:
    """Another post's id, or an author's. pandas rounds a column of ids with gaps: that costs the link, not the post."""
    if value is None or (type(value) is float and abs(value) >= 2**53):
        return None
    return identifier(value)


def first_id(*candidates: object) -> str | None:
    """The first that is an id. For an author, the handle comes last, so that its posts still share a source."""
    for candidate in candidates:
        if found := identifier(candidate):
            return found
    return None


def post_id(value: object) -> str:
    if found := identifier(value):
        return found
    raise Unreadable("the post has no id")


def account_takedown(author_id: str | None, until_ms: int | None, platform: str | None) -> Post:
    if not author_id:
        raise Unreadable("the notice names no account")
    return Post("", author_id=author_id, edited_ms=until_ms, deleted=True, platform=platform, whole_account=True)


def cell_id(cell: str) -> str:
    """An id, less what a spreadsheet puts around it: ="1", '1 or 1.0. Raises Unreadable if it was rounded."""
    if cell.isdigit():
        return cell
    if match := _WRAPPED_ID.fullmatch(cell):
        cell = match[1] or match[2] or match[3] or match[4] or ""
    return identifier(cell) or ""


def cell_word(cell: str) -> str:
    """A cell in the form that `YES_NO` and its like are keyed by.

    >>> cell_word("TRUE"), cell_word("1,00"), cell_word("0E+00")
    ('true', '1', '0')
    """
    word = unicodedata.normalize("NFKC", cell).casefold()
    return word[0] if re.fullmatch(r"[01](?:[.,]0+)?(?:e\+?0+)?", word) else word


def within_limit(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise Unreadable(f"the text is longer than the limit of {MAX_TEXT:,} characters")
    return text


def characters(posts: Iterable[Post]) -> list[int]:
    """How large each post is, but for its short fields. An item of a list takes as much memory as 16 characters."""
    return [
        len(post.text)
        + len(post.id)
        + (len(post.url) if post.url else 0)
        + (
            16 * len(items) + len("".join(items))
            if (items := post.hashtags + post.urls + post.rule_tags + post.replaces)
            else 0
        )
        for post in posts
    ]


def page(items: list[T]) -> list[T]:
    if len(items) > MAX_PAGE:
        raise Unreadable(TOO_MANY)
    return items


def earlier_versions(history: list[str], own: str) -> tuple[str, ...]:
    """X lists every version of a post, oldest first, and an old version lists the newer ones too."""
    return tuple(filter(None, map(identifier, history[: history.index(own)]))) if own in history else ()


def unescape(text: str) -> str:
    """Undo Twitter's escaping once. It escapes these three only, so `&copy=1` in a link stays as it is."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


@cache
def _hashtag() -> re.Pattern[str]:
    # `\w` leaves out combining marks, without which no Indic word is whole.
    marks = "".join(c for c in map(chr, range(0x300, 0x3100)) if unicodedata.category(c) in ("Mn", "Mc"))
    return re.compile(rf"#(?<![\w&/].)([\w{marks}\u200c\u200d\u30fb]+)")


def listed_hashtags(names: Iterable[str]) -> tuple[str, ...]:
    """Listed hashtags, in lower case and without their sign."""
    return tuple([tag for name in names if (tag := name.lstrip("#＃").lower()[:MAX_NAME])])


def hashtags_in(text: str) -> tuple[str, ...]:
    """The hashtags of a post that does not list them.

    >>> hashtags_in("#Flood a#b #2024 ＃港")
    ('flood', '港')
    """
    if "#" not in text and "＃" not in text:
        return ()
    tags = _hashtag().findall(text.replace("＃", "#"))  # a pattern that starts with one character is found quicker
    return listed_hashtags(filterfalse(str.isdigit, tags[:MAX_ITEMS]))


def links_in(text: str) -> tuple[str, ...]:
    return tuple(_LINK.findall(text)[:MAX_ITEMS]) if "://" in text else ()


def is_media_link(link: str) -> bool:
    return _MEDIA_LINK.match(link) is not None


def default_image(address: str | None) -> bool | None:
    """Whether the address of a Twitter account's picture is that of the default one."""
    return "/default_profile_images/" in address if address else None


def unwrap_manual_repost(post: Post) -> Post:
    """Read "RT @name: words" as a repost of those words, where the format gives no original."""
    if match := _MANUAL_REPOST.match(post.text):
        post.is_repost = True
        post.original_author_name = match[1]
        post.text = post.text[match.end() :]
    return post
