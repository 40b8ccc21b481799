"""The rumour that a debunk denies, where its words spell it out. English only."""

import re

from claimstream.models.statements.checkable import checkable
from claimstream.models.statements.statement import statement

_MOST_CHARACTERS = 1000
_TALK = r"(?:reports?|rumou?rs?|claims?|stor(?:y|ies)|posts?|messages?|news|talk|speculation|allegations?)"
_THAT = r"(?:(?:saying|claiming|suggesting)(?: that)?|that)"
_FALSE = (
    r"(?:(?:completely|totally|entirely|absolutely|simply|all) )?"
    r"(?:false|untrue|fake(?: news)?|not true|incorrect|unfounded|baseless|a hoax|a lie)"
)
_RUMOUR = r"(?P<rumour>.{3,200}?)"
_SOURCE = r"(?:, (?:says?|said|according to) [^,]{1,60}|, [^,]{1,60} (?:says?|said))?"
_BEFORE = r"(?P<before>(?:.{0,80}? )??)"
_FRAMES = [
    re.compile(frame, re.IGNORECASE)
    for frame in (
        rf"{_BEFORE}{_TALK} (?:{_THAT}|of) {_RUMOUR} (?:is|are|was|were) {_FALSE}(?:[,;:].*| - .*)?",
        rf"{_BEFORE}(?:it is|it['’]?s) {_FALSE} that {_RUMOUR}{_SOURCE}",
        rf"{_BEFORE}no truth (?:to|in) (?:\w+ ){{0,2}}{_TALK} (?:{_THAT}|of) {_RUMOUR}{_SOURCE}",
        rf"{_BEFORE}den(?:y|ies|ied) (?:(?:the )?{_TALK} (?:{_THAT}|of)|that) {_RUMOUR}{_SOURCE}",
        rf"(?P<label>false|fake(?: news)?|hoax|myth|debunked|not true)(?::| [-–—]) {_RUMOUR}",
    )
]
# A full stop after a short capitalised word may end an abbreviation.
_SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\b[A-Z][a-z]{2})(?<!\.)[.!] ")
_NEGATION = re.compile(r"\b(?:no|not|never|nobody|none|nothing|neither|nor|cannot)\b|n['’]t\b", re.IGNORECASE)
_UNSURE = re.compile(
    rf"\b(?:{_FALSE}|if|whether|unless|hop\w+|pray\w*|wish|may|might|could|would|maybe|think|thought|to|who)\b",
    re.IGNORECASE,
)
_RUNS_ON = re.compile(
    rf"[,;:(…]\B|\(|\.\.| [-–—|] |"
    rf"\b(?:but|however|because|after|as|says?|and (?:say|insist|call)\w*|{_FALSE}|hoax|{_TALK})\b",
    re.IGNORECASE,
)


def denied_statement(text: str) -> str | None:
    """None if the denial is itself asked, negated or supposed, or if it is unclear where the rumour ends.

    After a bare label the words may be the correction, so "FALSE: the dam is fine" is misread.

    >>> denied_statement("Reports that the dam has burst are false")
    'the dam has burst'
    >>> denied_statement("FALSE: the dam has not burst") is None
    True
    """
    said = statement(text)
    if len(said) > _MOST_CHARACTERS or "?" in said:
        return None
    for sentence in _SENTENCE_END.split(said):
        for frame in _FRAMES:
            if match := frame.fullmatch(sentence.removesuffix(".").rstrip("!")):
                return _rumour(match.groupdict())
    return None


def _rumour(parts: dict[str, str]) -> str | None:
    rumour, before = parts["rumour"].strip('"“” '), parts.get("before", "")
    # After a bare label, a negation is more often the correction than the rumour.
    if _NEGATION.search(rumour if "label" in parts else before) or _UNSURE.search(before) or _RUNS_ON.search(rumour):
        return None
    return rumour if " " in rumour and checkable([rumour])[0] >= 0.5 else None
