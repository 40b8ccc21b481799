"""Turning what an analyst asks into a verdict or a correction, or refusing it. The engine decides what it does."""

import uuid

from sqlalchemy import Connection, select

from claimstream.streams.archive.arrivals import now_ms, to_iso
from claimstream.streams.archive.audit import verdicts_of
from claimstream.streams.archive.claims import story_survivor
from claimstream.streams.archive.dialects import among
from claimstream.streams.archive.merges import families
from claimstream.streams.archive.tables import assignments, claims
from claimstream.streams.desk.answers import audit
from claimstream.streams.desk.answers.claims import find_claim
from claimstream.streams.desk.queries import CorrectionQuery, CorrectionRequest, Refused, Seen, VerdictRequest
from claimstream.streams.records import Correction, Verdict
from claimstream.streams.records.verdicts import in_force

_TAKES = {
    "set_role": ("post_ids", "role", "claim_id"),
    "move": ("post_ids", "claim_id", "into"),
    "merge_claims": ("claim_id", "into"),
    "merge_stories": ("story_id", "into"),
    "reword": ("claim_id", "statement"),
    "undo": ("undoes",),
}
_PARTICULARS = ("post_ids", "role", "claim_id", "story_id", "into", "statement", "undoes")


def verdict_from(db: Connection, asked: VerdictRequest, by: str | None) -> Verdict:
    claim = find_claim(db, asked.claim_id)
    family, seen = families(db, [claim.claim_id]), asked.seen or Seen()
    given = audit.about(db, family, "verdict", 100)
    if seen.verdict is not None and given and given[0]["number"] > seen.verdict:
        news = f"{given[0]['by'] or 'Someone'} has given or withdrawn a verdict on this claim since you opened it."
        raise Refused(409, f"{news} Yours was not sent.", claim=claim, verdicts=given)
    if seen.post_id not in (None, claim.post_id) or seen.statement not in (None, claim.statement):
        news = "The claim's wording has changed since you opened it. Your verdict was not sent."
        raise Refused(409, news, claim=claim, verdicts=given)
    # The topic is kept for ever, so it gets no word of a post.
    words = claim.statement if claim.reworded else None
    verdict = Verdict(claim.claim_id, asked.verdict, by, asked.note, to_iso(now_ms()), words, claim.post_id)
    applied = claim.verdicts or filter(None, [claim.verdict])
    standing = in_force([*applied, *verdicts_of(db, family)[claim.claim_id]])
    if verdict.verdict == "withdrawn" and in_force([*standing, verdict]) == standing:
        whose = f"{by} has no verdict" if by else "There is no verdict"
        raise Refused(409, f"{whose} in force on this claim, so none was withdrawn.", claim=claim, verdicts=given)
    return verdict


def correction_from(db: Connection, asked: CorrectionRequest, by: str | None) -> Correction:
    made = Correction(uuid.uuid4().hex, asked.theme or "", asked.action, by=by, note=asked.note, at=to_iso(now_ms()))
    made.post_ids, made.role, made.undoes = tuple(dict.fromkeys(asked.post_ids)), asked.role, asked.undoes
    made.statement = " ".join((asked.statement or "").split()) or None
    made.claim_id, made.story_id, made.into = asked.claim_id, asked.story_id, asked.into
    _check_fields(made)
    themes = {asked.theme} - {None}
    for name in ("claim_id", "story_id", "into"):
        if id_ := getattr(made, name):
            id_, theme = (_story if asked.action == "merge_stories" else _claim)(db, id_)
            setattr(made, name, id_)
            themes.add(theme)
    if made.undoes:
        themes.add(_theme_of_undoable(db, made.undoes))
    if len(themes) != 1:
        raise Refused(400, "These are in different themes." if themes else f'"{asked.action}" needs `theme`.')
    made.theme = themes.pop() or ""
    if not made.post_ids and made.into and made.into in (made.claim_id, made.story_id):
        raise Refused(409, "These are one and the same already.")
    held = select(assignments.c.post_id).where(among(db, assignments.c.post_id, made.post_ids))
    for missing in set(made.post_ids).difference(db.scalars(held.where(assignments.c.theme == made.theme))):
        raise Refused(404, f"The archive holds no post {missing[:100]} in a theme called {made.theme[:100]}.")
    return made


def _check_fields(correction: Correction) -> None:
    from claimstream.streams.engine.corrections import check_correction  # which loads the compiler

    try:
        check_correction(correction)
    except ValueError as error:
        raise Refused(400, f"This correction cannot be made: {error}.") from None
    for name in _PARTICULARS:
        if getattr(correction, name) and name not in _TAKES[correction.action]:
            raise Refused(400, f'"{correction.action}" takes no `{name}`.')


def _claim(db: Connection, claim_id: str) -> tuple[str, str]:
    claim = find_claim(db, claim_id)
    return claim.claim_id, claim.theme


def _story(db: Connection, story_id: str) -> tuple[str, str]:
    story_id = story_survivor(db, story_id)
    if (theme := db.scalar(select(claims.c.theme).where(claims.c.story_id == story_id).limit(1))) is None:
        raise Refused(404, "The archive holds no such story.")
    return story_id, theme


def _theme_of_undoable(db: Connection, correction_id: str) -> str:
    if not (found := audit.correction_list(db, CorrectionQuery(id=(correction_id,)))["corrections"]):
        raise Refused(404, "The archive holds no such correction.")
    if found[0]["action"] == "undo":
        raise Refused(409, "An undo cannot be undone. Make the correction again.")
    if found[0]["undone"]:
        raise Refused(409, "That correction has been undone already.")
    return str(found[0]["theme"])
