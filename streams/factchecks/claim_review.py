"""schema.org's ClaimReview, read and written, and its kin in the answers of Google's Fact Check Tools API."""

import base64
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec

from claimstream.models.memory.checks import Check, Ruling
from claimstream.streams.factchecks.entries import MOST_CHARACTERS, fact_check, web_link
from claimstream.streams.factchecks.ratings import agreed, ruling_of_number, ruling_of_words
from claimstream.streams.formats.rejection import Unreadable

Node = Mapping[str, Any]

_CONTEXT = ["https://schema.org", {"claimstream": "urn:claimstream:"}]
_OWN = "claimstream:check"
_HOLDERS = ("@graph", "dataFeedElement", "itemListElement", "item", "mainEntity", "review", "hasPart", "claims")
_SCALE: dict[Ruling, int] = {"false": 1, "mixed": 2, "true": 3}


class _Own(msgspec.Struct, rename=lambda name: f"claimstream:{name}"):
    """What schema.org has no words for."""

    version: Literal[1]
    ruling: Ruling
    claim_id: str | None = None
    last_seen: str | None = None
    wordings: Annotated[bytes, msgspec.Meta(max_length=1 << 16)] = b""


def _each(value: Any) -> list[Any]:
    """In JSON-LD any value may be a list."""
    return value if isinstance(value, list) else [] if value is None else [value]


def _text(node: Any, *names: str) -> str:
    """The first of these properties that has a value."""
    for name in names if isinstance(node, dict) else ():
        for value in _each(node.get(name)):
            value = value.get("@value") if isinstance(value, dict) else value
            if isinstance(value, str | int | float) and (text := str(value)).strip():
                return text
    return ""


def _is_review(node: Node) -> bool:
    return "claimReviewed" in node or any(str(kind).endswith("ClaimReview") for kind in _each(node.get("@type")))


def reviews_in(value: Any) -> Iterator[Node]:
    """Each review in a JSON value, as ClaimReview."""
    for node in _each(value):
        if isinstance(node, list):
            yield from reviews_in(node)
        elif not isinstance(node, dict):
            continue
        elif _is_review(node):
            yield node
        elif "claimReview" in node:
            yield from (_from_google(node, review) for review in _each(node["claimReview"]))
        else:
            named = {name: part for part in _each(node.get("@graph")) if (name := _text(part, "@id"))}
            for review in reviews_in([node.get(name) for name in _HOLDERS if name in node]):
                authors = [named.get(_text(author, "@id"), author) for author in _each(review.get("author"))]
                yield {"url": node.get("url"), **review, "author": authors}


def _from_google(claim: Node, review: Any) -> Node:
    return {
        "claimReviewed": claim.get("text"),
        "reviewRating": _text(review, "textualRating"),
        "name": _text(review, "title"),
        "author": review.get("publisher") if isinstance(review, dict) else None,
        "datePublished": _text(review, "reviewDate"),
        "url": _text(review, "url"),
    }


def _rated(rating: Any) -> tuple[str, Ruling]:
    """Words outrank numbers, whose scales publishers use in every way."""
    value, worst, best = (_text(rating, name) for name in ("ratingValue", "worstRating", "bestRating"))
    if said := rating if isinstance(rating, str) else _text(rating, "alternateName", "name"):
        return said, ruling_of_words(said)
    try:
        return f"{value} on a scale of {worst} to {best}", ruling_of_number(float(value), float(worst), float(best))
    except ValueError:
        return value, ruling_of_words(value)


def _publisher(review: Node) -> str:
    """An organisation before a person."""
    parties = [*_each(review.get("author")), *_each(review.get("publisher"))]
    parties.sort(key=lambda party: _text(party, "@type") == "Person")
    return next(filter(None, (party if isinstance(party, str) else _text(party, "name") for party in parties)), "")


def from_claim_review(review: Node) -> Check:
    """Raises Unreadable or msgspec.ValidationError."""
    if _OWN in review:
        return _from_own(review)
    ratings = [rated for rating in _each(review.get("reviewRating")) if (rated := _rated(rating))[0]]
    items = [item for item in _each(review.get("itemReviewed")) if _text(item, "@type") == "Claim"]
    return fact_check(
        _text(review, "claimReviewed") or _text(next(iter(items), None), "text"),
        "; ".join(dict.fromkeys(said for said, _ in ratings)),
        agreed(ruling for _, ruling in ratings),
        _text(review, "name", "headline"),
        _text(review, "description"),
        _publisher(review),
        _text(review, "datePublished", "dateModified", "dateCreated"),
        _text(review, "url", "mainEntityOfPage", "@id"),
    )


def _from_own(review: Node) -> Check:
    """Its words are kept as they are. But anyone may have written it, so it is held to what the engine relies on."""

    def kept(text: str) -> str:
        return text[:MOST_CHARACTERS].replace("\0", " ")

    own, rating = msgspec.convert(review[_OWN], _Own), _text(review.get("reviewRating"), "alternateName")
    if not (check_id := kept(_text(review, "identifier"))):
        raise Unreadable("it has no identifier")
    if len(own.wordings) % 4:
        raise Unreadable("its wordings are cut off")
    return Check(
        check_id,
        kept(_text(review, "claimReviewed")),
        own.ruling,
        kept(rating) or None,
        kept(_text(review, "name")),
        kept(_publisher(review)) or None,
        _if_time(_text(review, "datePublished")),
        web_link(_text(review, "url")),
        own.claim_id and kept(own.claim_id),
        _if_time(own.last_seen or ""),
        own.wordings,
        kept(_text(review, "description")),
    )


def _if_time(text: str) -> str | None:
    try:
        datetime.fromisoformat(text)
    except ValueError:
        return None
    return text


def as_claim_review(check: Check, wordings: bool = False) -> dict[str, Any]:
    """JSON-LD that reads back as the same `Check`. The fingerprints of a judged claim's posts go only if asked for."""
    scale = {"ratingValue": _SCALE[check.ruling], "worstRating": 1, "bestRating": 3} if check.ruling in _SCALE else {}
    author = {"@type": "Person" if check.claim_id else "Organization", "name": check.publisher}
    own = {"version": 1, "ruling": check.ruling, "claim_id": check.claim_id, "last_seen": check.last_seen}
    own["wordings"] = base64.b64encode(check.wordings).decode() if wordings else None
    review = {
        "@context": _CONTEXT,
        "@type": "ClaimReview",
        "identifier": check.id,
        "url": check.url,
        "claimReviewed": check.text,
        "name": check.title,
        "description": check.summary,
        "author": check.publisher and author,
        "datePublished": check.date,
        "reviewRating": _given({"@type": "Rating", "alternateName": check.rating} | scale),
        _OWN: _given({f"claimstream:{name}": value for name, value in own.items()}),
    }
    return _given(review)


def _given(node: Node) -> dict[str, Any]:
    return {name: value for name, value in node.items() if value}
