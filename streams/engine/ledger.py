"""The verdicts in force, with the words that they judged. They outlast windows, themes and restarts."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import msgspec
from msgspec.structs import replace

from claimstream.models.claims.gist import Gist, carries, gists
from claimstream.models.claims.ids import claim_key
from claimstream.models.compiled import State, from_array, to_array
from claimstream.models.memory.checks import Check
from claimstream.models.post import Post
from claimstream.models.statements.statement import statements
from claimstream.streams.engine.columns import Keyed
from claimstream.streams.records import Verdict
from claimstream.streams.records.verdicts import analyst, in_force, verdict_id


class Pin(msgspec.Struct, frozen=True, array_like=True):
    """The post that states a claim for a verdict: the one that was judged or, once that has gone, one like it."""

    key: int
    tag: int
    gist: Gist


class Judgement(msgspec.Struct, frozen=True):
    """It is *bound* once its claim has been found, and what that then said is known."""

    verdict: Verdict
    home: int  # the key of the claim that has its words
    gist: Gist = frozenset()  # empty if the words are not known
    theme: str | None = None  # until it is bound
    pin: Pin | None = None
    author_id: str | None = None  # of the judged post
    later_ids: tuple[str, ...] = ()  # of that post's edits
    last_seen: str | None = None  # these two are as in a Check
    wordings: bytes = b""

    @property
    def id(self) -> str:
        return verdict_id(self.verdict)

    @property
    def claims(self) -> set[int]:
        """The keys of the claims that list it: its home, and the one that it names, which its words may have left."""
        return {self.home, claim_key(self.verdict.claim_id) or 0}

    @property
    def true(self) -> bool:
        return self.verdict.verdict == "true"

    def holds_for(self, gist: Gist) -> bool:
        return not self.gist or carries(self.gist, gist, self.true) or (self.pin is not None and self.pin.gist == gist)

    def as_check(self) -> Check | None:
        return as_check(self.verdict, self.last_seen, self.wordings)


def as_check(verdict: Verdict, last_seen: str | None = None, wordings: bytes = b"") -> Check | None:
    """None if its words are not known."""
    if not verdict.text:
        return None
    return Check(
        verdict_id(verdict),
        verdict.text,
        "true" if verdict.verdict == "true" else "false",
        verdict.verdict.capitalize(),
        publisher=verdict.by,
        date=verdict.at,
        claim_id=verdict.claim_id,
        last_seen=last_seen,
        wordings=wordings,
    )


def gist_of(text: str | None) -> Gist:
    return gists([statements([text])[0] or text])[0] if text else frozenset()


class Ledger:
    def __init__(self) -> None:
        self._held: dict[str, Judgement] = {}  # oldest first
        self._naming = defaultdict[int, set[str]](set)  # the ids that each claim has ever listed
        self._unsent: set[str] = set()  # the ids whose checks have changed
        self._watched: set[str | None] | None = None  # the ids of the judged posts and of their authors

    def __bool__(self) -> bool:
        return bool(self._held)

    def of(self, theme: str | None) -> list[Judgement]:
        """Those that are bound there, and those that are still waiting for their claims."""
        return [one for one in self._held.values() if one.theme in (None, theme)]

    def waiting(self) -> list[Judgement]:
        return self.of(None)

    def on(self, claims: Collection[int]) -> list[Judgement]:
        """In no order."""
        named = (self._held.get(id_) for id_ in {id_ for key in claims for id_ in self._naming.get(key, ())})
        return [one for one in named if one and not one.claims.isdisjoint(claims)]

    def give(self, verdict: Verdict, claims: Collection[int]) -> list[Judgement]:
        """`claims` are the keys of its claim and of those merged with it. Returns what it has put out of force."""
        key = claim_key(verdict.claim_id) or 0
        held = self.on(claims)
        cleared = not in_force([*(one.verdict for one in held), verdict])
        gone = [one for one in held if cleared or analyst(one.verdict) == analyst(verdict)]
        for one in gone:
            del self._held[one.id]
        self._unsent.update(one.id for one in gone if one.theme is not None)
        if verdict.verdict != "withdrawn":
            self.update(Judgement(replace(verdict, claim_id=verdict.claim_id.lower()), key, gist_of(verdict.text)))
        return gone

    def update(self, judgement: Judgement) -> None:
        before, self._watched = self._held.get(judgement.id), None
        self._hold(judgement)
        sent = before.as_check() if before and before.theme is not None else None
        if judgement.theme is not None and judgement.as_check() != sent:
            self._unsent.add(judgement.id)

    def _hold(self, judgement: Judgement) -> None:
        self._held[judgement.id] = judgement
        for key in judgement.claims:
            self._naming[key].add(judgement.id)

    def take_notices(self, notices: Iterable[Post]) -> list[Judgement]:
        """A delete takes a verdict's words away, and an edit does not. Returns the judgements that lost theirs."""
        erased = []
        for notice in notices:
            if self._watched is None:
                named = ((one.verdict.post_id, one.author_id, *one.later_ids) for one in self._held.values())
                self._watched = {id_ for ids in named for id_ in ids} - {None}
            ids = {notice.author_id if notice.whole_account else notice.id} if notice.deleted else set(notice.replaces)
            for one in list(self._held.values()) if ids & self._watched else ():
                own = {one.author_id} if notice.whole_account else {one.verdict.post_id, *one.later_ids}
                if not (one.verdict.text and ids & own):
                    continue
                if notice.deleted:
                    erased.append(replace(one, verdict=replace(one.verdict, text=None), author_id=None, wordings=b""))
                    self.update(erased[-1])
                elif notice.id not in own:
                    self.update(replace(one, later_ids=(*one.later_ids, notice.id)))
        return erased

    def republish(self) -> None:
        self._unsent.update(id_ for id_, one in self._held.items() if one.theme is not None)

    def take_news(self) -> Keyed[Check]:
        """What the memory has not been told since the last call."""
        ids, self._unsent = sorted(self._unsent), set()
        held = (self._held.get(id_) for id_ in ids)
        return [(id_, one.as_check() if one and one.theme else None) for id_, one in zip(ids, held, strict=True)]

    def state(self) -> State:
        return {"all": to_array((list(self._held.values()), sorted(self._unsent)))}

    def restore(self, state: State) -> None:
        if not state:
            return
        held, self._unsent = from_array(state["all"], tuple[list[Judgement], set[str]])
        self._held, self._watched = {}, None
        for one in held:
            self._hold(one)
