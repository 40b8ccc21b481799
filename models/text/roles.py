"""What a post does with a claim: assert, deny, question or comment."""

from enum import IntFlag
from functools import cache
from typing import NamedTuple

import numpy as np

from models.compiled import Array, leaf
from models.evidence import Role
from models.text.markers import PHRASES, Marker
from models.text.phrases import NO_PHRASE, Phrases, index_phrases, longest_phrase, spell_out
from models.text.tokens import Kind, Tokens, tokenise


class Cue(IntFlag):
    """How a post backs what it says. The bits are stored in checkpoints: only add to them."""

    HEDGED = 1  # "reportedly", "unconfirmed", "may"
    ATTRIBUTED = 2  # "says", "according to"
    EYEWITNESS = 4  # "I saw", "outside my window"
    OFFICIAL = 8  # an authority is named as the source: "police say"
    CONFIRMED = 16  # "confirmed", neither negated, asked nor wished for
    LINK = 32
    CORRECTION = 64  # "correction", "earlier reports"
    BREAKING = 128
    DEBUNK = 256  # says outright that a story is false, which a mere contradiction does not
    DOUBT = 512  # asks for a source or for proof
    FEELING = 1024  # sympathy or chatter
    NUMBER = 2048


class Reading(NamedTuple):
    """By text."""

    own: Array  # int8: its Role if it stands alone
    reply: Array  # int8: its Role towards its parent, if it is a reply
    cues: Array  # uint32: Cue bits


@cache
def _lexicon() -> tuple[Phrases, Array]:
    phrases = {phrase: marker.value for marker, listing in PHRASES.items() for phrase in spell_out(listing)}
    return index_phrases(phrases), tokenise(["?"]).word


@leaf
def _has(seen: int, marker: Marker) -> bool:
    return bool(seen >> marker.value & 1)


@leaf
def _read(phrases: Phrases, marks: Array, tokens: Tokens, out: Reading) -> None:
    for text in range(len(out.own)):
        i, end = tokens.offsets[text], tokens.offsets[text + 1]
        seen = words = cues = 0
        negated = supposed = -9
        asked = False
        while i < end:
            kind = tokens.kind[i]
            marker, after = longest_phrase(phrases, tokens, i, end)
            asked |= tokens.word[i] == marks[0]
            cues |= 32 * (kind == Kind.URL) | 2048 * (kind == Kind.NUMBER)
            if marker != NO_PHRASE:
                if marker == Marker.NEGATOR or marker == Marker.NO:
                    negated = after
                if marker == Marker.CONDITION:
                    supposed = after
                if marker == Marker.DEBUNK or marker == Marker.FALSITY or marker == Marker.CONFIRMATION:
                    if i - negated < 3 or i - supposed < 5 or (after < end and tokens.word[after] == marks[0]):
                        marker = 0
                elif words and (marker == Marker.NO or marker == Marker.YES or marker == Marker.ASKING):
                    marker = 0
                seen |= 1 << marker
            words += (after - i) * (kind <= Kind.KANA)
            i = after
        debunk = _has(seen, Marker.DEBUNK) or (_has(seen, Marker.FALSITY) and _has(seen, Marker.STORY))
        feeling = _has(seen, Marker.SYMPATHY) or _has(seen, Marker.CHATTER)
        sourced = _has(seen, Marker.ATTRIBUTION) or _has(seen, Marker.CONFIRMATION)
        own = reply = Role.COMMENTS
        if debunk:
            own = reply = Role.DENIES
        elif _has(seen, Marker.DOUBT) or (asked and _has(seen, Marker.ASKING)):
            own = reply = Role.QUESTIONS
        else:
            if words > 1 and (not feeling or sourced or cues):
                own = Role.ASSERTS
            if _has(seen, Marker.CONTRADICTION) or _has(seen, Marker.NO) or _has(seen, Marker.FALSITY):
                reply = Role.DENIES
            elif not asked and (_has(seen, Marker.CONFIRMATION) or _has(seen, Marker.EYEWITNESS)):
                reply = Role.ASSERTS
        cues |= _has(seen, Marker.HEDGE) | 2 * _has(seen, Marker.ATTRIBUTION) | 4 * _has(seen, Marker.EYEWITNESS)
        cues |= 8 * (sourced and _has(seen, Marker.AUTHORITY)) | 16 * _has(seen, Marker.CONFIRMATION)
        cues |= 64 * _has(seen, Marker.CORRECTION) | 128 * _has(seen, Marker.BREAKING) | 256 * debunk
        out.cues[text] = cues | 512 * _has(seen, Marker.DOUBT) | 1024 * feeling
        out.own[text], out.reply[text] = own.value, reply.value


def read_roles(tokens: Tokens) -> Reading:
    """Read every text both ways, since only the caller knows which are replies."""
    count = len(tokens.text_length)
    reading = Reading(np.empty(count, np.int8), np.empty(count, np.int8), np.empty(count, np.uint32))
    _read(*_lexicon(), tokens, reading)
    return reading
