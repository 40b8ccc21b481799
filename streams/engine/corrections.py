"""People's corrections, and how to take each back. The reader and the engine never overrule one."""

from collections.abc import Iterable
from typing import Literal

import msgspec
import numpy as np

from claimstream.models.claims.ids import claim_ids, claim_key, story_ids, story_key
from claimstream.models.claims.reviser import NEW, Reviser
from claimstream.models.compiled import State, from_array, to_array
from claimstream.models.evidence import Role
from claimstream.models.keys import Strings
from claimstream.models.window.tables import NO_ROLE, Authority, Fate, story_keys
from claimstream.streams.engine.theme_state import ThemeState
from claimstream.streams.records import Correction, Outcome

MOST_POSTS, LONGEST_STATEMENT = 1000, 1000

_PERSON = Authority.PERSON
_NEEDS = {
    "set_role": ("post_ids", "role"),
    "move": ("post_ids",),
    "merge_claims": ("claim_id", "into"),
    "merge_stories": ("story_id", "into"),
    "reword": ("claim_id", "statement"),
    "undo": ("undoes",),
}


def check_correction(correction: Correction) -> None:
    """Raises ValueError, naming the cause, for one that no state could take."""
    if not correction.correction_id:
        raise ValueError("it needs a correction_id")
    if missing := [name for name in _NEEDS[correction.action] if not getattr(correction, name)]:
        raise ValueError(f"{correction.action} needs {' and '.join(missing)}")
    if len(correction.post_ids) > MOST_POSTS or len(correction.statement or "") > LONGEST_STATEMENT:
        raise ValueError(f"it may name {MOST_POSTS} posts, and have a statement of {LONGEST_STATEMENT} characters")
    if correction.action == "reword" and not (correction.statement or "").strip():
        raise ValueError("its statement is blank")
    if any("\0" in text for text in (*correction.post_ids, correction.statement or "")):
        raise ValueError("it holds a NUL")


class _Refused(Exception):
    pass


class _Before(msgspec.Struct, array_like=True):
    """How one thing stood before a correction. `key` is a post's for the first three kinds, and otherwise a claim's."""

    kind: Literal["role", "wording", "reply", "merge", "story", "statement"]
    key: int
    place: int = 0  # the key of its claim, or of its story
    role: int = NO_ROLE
    authority: int = Authority.ENGINE
    echoes: tuple[bool, bool] = (False, False)  # whether the post was one, and its wording
    statement: str | None = None


class _Done(msgspec.Struct, array_like=True):
    outcome: Outcome
    before: list[_Before]  # empty once it is undone


class _Corrector:
    """One correction of one theme. Each action raises _Refused before it changes anything."""

    def __init__(self, state: ThemeState) -> None:
        self._state, self._window, self.reviser = state, state.window, Reviser(state.window, state.matcher)
        self.before: list[_Before] = []
        self.detail = ""
        self.claim_id: str | None = None

    def _rows(self, keys: Iterable[int]) -> list[int]:
        rows = self._window.post_rows(np.fromiter(keys, np.uint64)).tolist()
        return [row for row in rows if row >= 0 and self._window["posts"][row]["fate"] == Fate.ASSIGNED]

    def _posts(self, correction: Correction) -> list[int]:
        ids = list(dict.fromkeys(correction.post_ids))
        if not (rows := self._rows(Strings(ids).keys)):
            raise _Refused("None of its posts is in the window, and a post that has left it cannot be changed.")
        if len(rows) < len(ids):
            self.detail = (
                f"{len(ids) - len(rows):,} of its {len(ids):,} posts are not in the window, and stay as they are."
            )
        return sorted(rows)

    def _claim(self, claim_id: str | None) -> int:
        if (row := self._window.claim_row(claim_key(claim_id or "") or 0)) < 0:
            raise _Refused(f"Claim {claim_id} is not in the window, and one that has left it keeps its posts.")
        return self.reviser.survivor(row)

    def _key(self, claim: int) -> int:
        return int(self._window["claims"][claim]["key"])

    def set_role(self, correction: Correction) -> None:
        for row in self._posts(correction):
            post = self._window["posts"][row]
            self.before.append(_Before("role", int(post["key"]), 0, int(post["set_role"]), int(post["authority"])))
            self.reviser.set_role(row, _role(correction), _PERSON)

    def move(self, correction: Correction) -> None:
        target = self._claim(correction.into) if correction.into else NEW
        for row in map(self.reviser.original, self._posts(correction)):
            post = self._window["posts"][row]
            wording, key = self._window["wordings"][post["wording"]], int(post["key"])
            if self.reviser.survivor(wording["claim"]) == target >= 0:
                continue
            kept = post if post["follows"] else wording
            was = self._key(wording["claim"]), int(kept["set_role"]), int(kept["authority"])
            echoes = bool(post["echo"]), bool(wording["echo"])
            self.before.append(_Before("reply" if post["follows"] else "wording", key, *was, echoes))
            self.reviser.move(row, target, _role(correction), _PERSON)
            target = self.reviser.survivor(self._window["wordings"][self._window["posts"][row]["wording"]]["claim"])
        if not self.before:
            raise _Refused("Its posts are in that claim already.")
        (self.claim_id,) = claim_ids(self._window["claims"]["key"][[target]])

    def merge_claims(self, correction: Correction) -> None:
        claim, into = self._claim(correction.claim_id), self._claim(correction.into)
        if not self.reviser.merge(claim, into, _PERSON):
            raise _Refused("They are one claim already.")
        self.before.append(_Before("merge", self._key(claim)))

    def _story(self, story_id: str | None) -> tuple[int, list[int]]:
        """Its key, and those of its claims."""
        key, claims = story_key(story_id or "") or 0, self._window["claims"]
        held = story_keys(claims) == key
        if not (closed := self._state.closed.in_story(key)) and not (held & (claims["merged_into"] < 0)).any():
            raise _Refused(f"Story {story_id} is not known, or has joined another.")
        return key, [*claims["key"][held].tolist(), *closed]

    def merge_stories(self, correction: Correction) -> None:
        (story, claims), (into, _) = self._story(correction.story_id), self._story(correction.into)
        if story == into:
            raise _Refused("They are one story already.")
        self.before += [_Before("story", key, story) for key in claims]
        self._set_story(claims, into)
        self._state.story_heirs[story] = into

    def _set_story(self, keys: list[int], story: int) -> None:
        rows = self._window.claim_rows(np.array(keys, np.uint64))
        self._window["claims"]["story"][rows[rows >= 0]] = story
        closed = self._state.closed.get(key for key, row in zip(keys, rows, strict=True) if row < 0).values()
        for one in closed:
            one.row["story"], (one.claim.story_id,) = story, story_ids(np.array([story], np.uint64))
        self._state.closed.amend(closed)
        self._state.story_heirs.pop(story, None)

    def reword(self, correction: Correction) -> None:
        key = claim_key(correction.claim_id or "") or 0
        if (row := self._window.claim_row(key)) >= 0:
            key = self._key(self.reviser.survivor(row))
        elif closed := self._state.closed.get([key], survivors=True):
            key = int(closed[key].row["key"])
        else:
            raise _Refused(f"Claim {correction.claim_id} is not known.")
        self.before.append(_Before("statement", key, statement=self._state.statements.get(key)))
        self._set_statement(key, " ".join((correction.statement or "").split()))

    def _set_statement(self, key: int, statement: str | None) -> None:
        state = self._state
        state.statements.pop(key, None)
        if statement:
            state.statements[key] = statement
        state.recollections.ask_again(key)
        state.unsettled.add(key)
        if self._window.claim_row(key) < 0:
            for one in (closed := state.closed.get([key]).values()):
                one.reword(statement)
            state.closed.amend(closed)

    def undo(self, before: list[_Before]) -> None:
        if before[0].kind == "story":
            return self._set_story([one.key for one in before], before[0].place)
        restored = sum(self._restore(one) for one in reversed(before))
        if not restored:
            raise _Refused("What it changed has left the window.")
        if restored < len(before):
            self.detail = "Some of its posts have left the window, and stay as they are."

    def _restore(self, one: _Before) -> bool:
        window, reviser = self._window, self.reviser
        if one.kind == "statement":
            self._set_statement(one.key, one.statement)
            return True
        if one.kind == "merge":
            return (claim := window.claim_row(one.key)) >= 0 and reviser.unmerge(claim, _PERSON)
        if not (rows := self._rows([one.key])):
            return False
        if one.kind == "wording":
            if (claim := window.claim_row(one.place)) < 0:
                return False
            reviser.move(rows[0], reviser.survivor(claim), one.role, _PERSON)
            wording = window["wordings"][window["posts"][rows[0]]["wording"]]
            window["posts"][rows[0]]["echo"], wording["echo"], wording["authority"] = *one.echoes, one.authority
            wording["claim"] = claim  # or undoing an earlier merge would leave it behind
            return True
        if one.kind == "reply":
            if not reviser.rejoin(rows[0]):
                return False
            window["posts"][rows[0]]["echo"] = one.echoes[0]
        reviser.set_role(rows[0], one.role, _PERSON)
        window["posts"][rows[0]]["authority"] = one.authority
        return True


def _role(correction: Correction) -> int:
    return NO_ROLE if correction.role is None else Role[correction.role.upper()]


class Corrections:
    """Those of all the themes of a stage."""

    def __init__(self) -> None:
        self._done: dict[str, _Done] = {}  # by id, oldest first

    def apply(self, correction: Correction, state: ThemeState | None) -> Outcome:
        """It has passed `check_correction`. One that is sent again changes nothing, and has the same outcome."""
        id_, theme = correction.correction_id, correction.theme
        if id_ not in self._done:
            try:
                if state is None:
                    raise _Refused(f"There is no theme {theme}.")
                made = self._correct(correction, state)
                self._done[id_] = _Done(Outcome(id_, theme, True, made.detail, made.claim_id), made.before)
            except _Refused as cause:
                self._done[id_] = _Done(Outcome(id_, theme, False, str(cause)), [])
        return self._done[id_].outcome

    def _correct(self, correction: Correction, state: ThemeState) -> _Corrector:
        corrector = _Corrector(state)
        if correction.action == "undo":
            done = self._undoable(correction.undoes or "", correction.theme)
            corrector.undo(done.before)
            done.before = []
        else:
            getattr(corrector, correction.action)(correction)
        corrector.reviser.finish()
        return corrector

    def _undoable(self, id_: str, theme: str) -> _Done:
        done = self._done.get(id_)
        if not done or not done.before or done.outcome.theme != theme:
            raise _Refused("That correction is not in force.")
        for later, other in reversed(self._done.items()):
            if later == id_:
                break
            if other.outcome.theme == theme and _subjects(other) & _subjects(done):
                raise _Refused(f"A later correction has changed the same thing: undo {later} first.")
        return done

    def state(self) -> State:
        return {"done": to_array(self._done)}

    def restore(self, state: State) -> None:
        if state:
            self._done = from_array(state["done"], dict[str, _Done])


def _subjects(done: _Done) -> set[tuple[int, str]]:
    return {(one.key, one.kind if one.kind in ("merge", "story", "statement") else "post") for one in done.before}
