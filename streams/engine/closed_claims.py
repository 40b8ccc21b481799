"""The last records of the claims that have left the window, kept for as long as the outputs hold them.

A delete, verdict, retraction, correction or score can still come for one, which is then amended and published again.
"""

import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from claimstream.models.claims.ids import claim_ids
from claimstream.models.claims.past_posts import LateScores, Loss
from claimstream.models.compiled import Array, State, prefixed, under
from claimstream.models.credibility.reasons import phrases
from claimstream.models.keys import Strings
from claimstream.models.window.logbook import Logbook
from claimstream.models.window.strings import StringColumn
from claimstream.streams.engine.closed_claim import CLOSED, ClosedClaim
from claimstream.streams.engine.columns import DECIMALS, Keyed, rounded
from claimstream.streams.records import Claim

_MOST_AT_ONCE = 20_000  # amended records in one refresh
_encode_lines, _decode = msgspec.json.Encoder().encode_lines, msgspec.json.Decoder(Claim | None).decode


class News(NamedTuple):
    claims: Keyed[Claim]
    stories: list[int]  # their keys
    amendments: int  # to give to `ClosedClaims.published` once they are out


class ClosedClaims:
    def __init__(self) -> None:
        self._log, self._lock = Logbook(CLOSED), threading.RLock()
        self._unpublished: list[int] = []  # keys; some may be there twice
        self._prolonged: dict[int, int] = {}  # when each claim left that a delete or verdict has published again since

    def __bool__(self) -> bool:
        return bool(self._log or self._unpublished)

    def add(self, rows: Array, claims: Sequence[Claim | None]) -> None:
        lines = StringColumn.from_bytes(_encode_lines(claims).replace(b"\n", b"\0"))
        with self._lock:
            self._log.append(rows, lines)

    def has(self, keys: Array) -> Array:
        return np.isin(keys, self._log.find("key", keys).rows["key"])

    def _load(self, keys: Iterable[int], column: str = "key") -> dict[int, ClosedClaim]:
        """Those that are remembered and have not been retracted."""
        with self._lock:
            rows, lines = self._log.find(column, np.fromiter(keys, np.uint64))
        latest = dict(zip(rows["key"].tolist(), range(len(rows)), strict=True))
        return {
            key: ClosedClaim(rows[n], claim)
            for key, n in latest.items()
            if (claim := _decode(lines[n].strip() or "null"))
        }

    def _of_stories(self, stories: Iterable[int]) -> dict[int, ClosedClaim]:
        wanted = set(stories)
        with self._lock:
            keys = self._log.find("story", np.fromiter(wanted, np.uint64)).rows["key"].tolist()
        return {key: one for key, one in self._load(set(keys)).items() if int(one.row["story"]) in wanted}

    def of_stories(self, stories: Iterable[int], held: Array) -> dict[int, list[Claim]]:
        """By story, but for the merged ones and those whose keys are `held`. Any thread may call it."""
        found, claims = self._of_stories(stories), defaultdict(list)
        for key in set(found).difference(held[np.isin(held, np.fromiter(found, np.uint64))].tolist()):
            if not found[key].claim.merged_into:
                claims[int(found[key].row["story"])].append(found[key].claim)
        return claims

    def _load_with_survivors(self, keys: Iterable[int]) -> dict[int, ClosedClaim]:
        found = self._load(keys)
        return self._load({int(one.row["survivor"]) for one in found.values()} - found.keys() - {0}) | found

    def _store(self, amended: dict[int, ClosedClaim], retracted: Iterable[int] = ()) -> None:
        gone = set(retracted)
        rows = np.array([one.row for one in amended.values()], CLOSED)
        self.add(rows, [None if key in gone else one.claim for key, one in amended.items()])
        self._unpublished += amended

    def _prolong(self, amended: dict[int, ClosedClaim]) -> None:
        self._prolonged |= {key: int(one.row["date_ms"]) for key, one in amended.items()}

    def remove_posts(self, losses: Sequence[Loss]) -> None:
        found = self._load_with_survivors(int(loss.post["claim_key"]) for loss in losses)
        for loss in losses:
            if own := found.get(int(loss.post["claim_key"])):
                own.lose(loss)
                if survivor := found.get(int(own.row["survivor"])):
                    survivor.lose(loss)
        empty = [key for key, one in found.items() if not one.claim.posts and not one.claim.merged_into]
        merged = self._load(empty, "survivor")
        self._store(found | merged, [*empty, *merged])
        self._prolong(found)

    def add_scores(self, late: LateScores) -> None:
        found, scored = self._load_with_survivors(late.claim_keys.tolist()), late.scored
        amended: dict[int, ClosedClaim] = {}
        for key, voices, score in zip(late.claim_keys.tolist(), late.voices.tolist(), scored.credibility, strict=True):
            if key in found:
                key = int(found[key].row["survivor"]) or key
                one = amended[key] = found[key]
                if voices:
                    one.row["scored"] += 1
                    one.row["credibility"] += score
                    one.claim.credibility = float(np.round(one.row["credibility"] / one.row["scored"], DECIMALS))
        scores = dict(
            zip(
                scored.keys.tolist(),
                zip(rounded(scored.credibility), phrases(scored.reasons), strict=True),
                strict=True,
            )
        )
        exhibits = [shown for one in amended.values() for shown in one.exhibits()]
        for shown, key in zip(exhibits, Strings([shown.id for shown in exhibits]).keys.tolist(), strict=True):
            shown.credibility, shown.reasons = scores.get(key, (shown.credibility, shown.reasons))
        self._store(amended)

    def get(self, keys: Iterable[int], survivors: bool = False) -> dict[int, ClosedClaim]:
        """Copies, which take effect by `amend`. With `survivors`, a merged claim's key gives its survivor."""
        found = self._load_with_survivors(keys := set(keys)) if self._log else {}
        return {key: found.get(int(found[key].row["survivor"]) * survivors, found[key]) for key in keys & found.keys()}

    def merged_with(self, key: int) -> list[int]:
        heads = [int(one.row["key"]) for one in self.get([key], survivors=True).values()]
        return [*heads, *self._load(heads, "survivor")]

    def in_story(self, key: int) -> list[int]:
        return list(self._of_stories([key]))

    def amend(self, claims: Iterable[ClosedClaim]) -> None:
        amended = {int(one.row["key"]): one for one in claims}
        self._store(amended)
        self._prolong(amended)

    @property
    def has_news(self) -> bool:
        return bool(self._unpublished)

    def news(self, revision: int) -> News:
        """Some of the amended records."""
        count = min(len(self._unpublished), _MOST_AT_ONCE)
        keys = np.array(list(dict.fromkeys(self._unpublished[:count])), np.uint64)
        found = self._load(keys.tolist())
        for one in found.values():
            one.claim.revision = revision
        claims = (found[key].claim if key in found else None for key in keys.tolist())
        stories = self._log.find("key", keys).rows["story"].tolist()
        return News(list(zip(claim_ids(keys), claims, strict=True)), stories, count)

    def published(self, count: int) -> None:
        del self._unpublished[:count]

    def forget(self, before_ms: int) -> None:
        """A record that was published again would outlive the memory of its posts, so it is retracted."""
        if expired := [key for key, left_ms in self._prolonged.items() if left_ms < before_ms]:
            found = self._load(expired)
            with self._lock:
                self._log.erase("key", np.array(expired, np.uint64))  # its earlier records hold the deleted text
            self._store(found, expired)
            self._prolonged = {key: left_ms for key, left_ms in self._prolonged.items() if left_ms >= before_ms}
        with self._lock:
            self._log.forget(before_ms)

    def state(self) -> State:
        prolonged = np.array(list(self._prolonged.items()), np.uint64).reshape(-1, 2)
        return prefixed("log/", self._log.state()) | {
            "unpublished": np.array(self._unpublished, np.uint64),
            "prolonged": prolonged,
        }

    def restore(self, state: State) -> None:
        if state:
            self._log.restore(under(state, "log/"))
            self._unpublished, self._prolonged = state["unpublished"].tolist(), dict(state["prolonged"].tolist())
