"""What the memory has said of a theme's claims, and what to ask it next."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from claimstream.models.claims.survey import REPRESENTATIVE, Survey
from claimstream.models.compiled import Array, State, from_array, to_array
from claimstream.models.inquiry.questions import Answer, Purpose, Question, Subject
from claimstream.models.keys import KeyedRows
from claimstream.models.reading.relations import Pair
from claimstream.models.window.strings import StringColumn
from claimstream.models.window.tables import POSTS, tags
from claimstream.streams.engine.annotations import Known, words_of
from claimstream.streams.engine.notes import Recollection, Words

if TYPE_CHECKING:
    from claimstream.models.memory.memory import Memory

ASKED = np.dtype([("key", np.uint64), ("edition", np.uint64), ("post_tag", np.uint32)])
"""By claim: the edition of the memory that last answered for it, and the `tags` of the post that then stated it."""

_GLANCED = np.dtype([("key", np.uint64), ("edition", np.uint64), ("share", np.float32)])

_CHECKABLE = 0.5
_SUSPECT, _CITING, _NEW = 200.0, 100.0, 3.0  # priorities, beside the log of a claim's posts
_FAMILIAR = 0.5  # as `Memory.glance`
_MOST_GLANCES = 4000  # for one agenda


class Recollections:
    def __init__(self) -> None:
        self.found: dict[int, Recollection] = {}
        """By the key of a claim, open or closed. Most claims have none."""
        self._asked = KeyedRows(np.zeros(0, ASKED))

    def take(self, answer: Answer) -> bool:
        """Returns whether it changes what was found."""
        subject, key = answer.subject, answer.subject.post_key
        asked = np.array([(key, answer.edition, subject.post_tag)], ASKED)
        if (row := int(self._asked.table.rows(asked["key"])[0])) >= 0:
            self._asked.rows[row] = asked[0]
        else:
            self._asked.extend(asked)
        before = self.found.pop(key, None)
        if answer.recalled:
            self.found[key] = Recollection(subject.anchor_tag, answer.recalled)
        return self.found.get(key) != before

    def ask_again(self, key: int) -> None:
        self._asked.rows["edition"][self._asked.rows["key"] == key] = 0

    def asked(self) -> Array:
        return self._asked.rows.copy()

    def keep(self, claims: Array) -> None:
        """These are the keys of the open claims."""
        self._asked.keep(np.isin(self._asked.rows["key"], np.append(claims, np.fromiter(self.found, np.uint64))))

    def state(self) -> State:
        return {"asked": self._asked.rows, "found": to_array(self.found)}

    def restore(self, state: State) -> None:
        if state:
            self._asked = KeyedRows(state["asked"].copy())
            self.found = from_array(state["found"], dict[int, Recollection])


class Suspicions:
    """Which claims are worded much like something in the memory. In a flood there is no time to match them all."""

    def __init__(self) -> None:
        self._seen = KeyedRows(np.zeros(0, _GLANCED))

    def of(self, memory: "Memory", keys: Array, texts: Callable[[Array], list[str]]) -> Array:
        """By claim, the most pressing first. `texts` gives the words of those at some places."""
        seen, edition = self._seen, memory.edition
        seen.keep(np.isin(seen.rows["key"], keys))
        fresh = np.zeros(np.count_nonzero(new := seen.table.rows(keys) < 0), _GLANCED)
        fresh["key"] = keys[new]
        seen.extend(fresh)
        rows = seen.table.rows(keys)
        editions = seen.rows["edition"][rows]
        due = np.append(np.flatnonzero(editions == 0), np.flatnonzero((editions != 0) & (editions != edition)))
        due = due[: _MOST_GLANCES * bool(edition)]
        seen.rows["edition"][rows[due]], seen.rows["share"][rows[due]] = edition, memory.glance(texts(due))
        shares = seen.rows["share"][rows]
        return np.asarray(shares * (shares >= _FAMILIAR))


class RecallAgenda:
    """The claims to match against the memory: those that cite something, then by attention.

    `closed` has the words of the closed claims that cite something, as a retraction must reach them too.
    """

    def __init__(
        self, survey: Survey, texts: StringColumn, known: Known, asked: Array, closed: Mapping[int, Words], edition: int
    ) -> None:
        self._survey, self._texts, self._known = survey, texts, known
        table = KeyedRows(asked).table
        asked, keys = np.append(asked, np.zeros(1, ASKED)), survey.claims["key"]
        stale = asked["edition"][table.rows(np.fromiter(closed, np.uint64))] != edition
        self._closed = [item for item, due in zip(closed.items(), stale.tolist(), strict=True) if due]

        places = survey.exhibits[:, REPRESENTATIVE]
        cites = np.isin(keys, np.fromiter(known.recollections, np.uint64))
        named = np.isin(keys, np.fromiter(known.statements, np.uint64))
        wanted = cites | (edition != 0) & (named | (survey.checkable >= _CHECKABLE))
        claims = np.flatnonzero(wanted & ~survey.merged & (places >= 0))
        self._tags, last = np.zeros(len(keys), np.uint32), asked[table.rows(keys[claims])]
        self._tags[claims] = tags(survey.posts.take(places[claims]))
        new, posts = last["post_tag"] != self._tags[claims], survey.tallies[claims, POSTS]
        priority = np.log1p(posts) + _NEW * new + _CITING * cites[claims]
        due = np.flatnonzero(new | (last["edition"] != edition))
        due = due[np.argsort(-priority[due], kind="stable")]
        self._claims, self._priority = claims[due], priority[due]
        self.urgent = self.pressing = len(self._closed) + int(np.count_nonzero(cites[self._claims]))

    def put_suspects_first(self, suspicions: Suspicions, memory: "Memory") -> None:
        survey, claims = self._survey, self._claims

        def texts(some: Array) -> list[str]:
            return self._texts.take(survey.rows[survey.exhibits[claims[some], REPRESENTATIVE]])

        priority = self._priority + _SUSPECT * suspicions.of(memory, survey.claims["key"][claims], texts)
        self._claims = claims[np.argsort(-priority, kind="stable")]
        self.urgent = self.pressing = len(self._closed) + int(np.count_nonzero(priority >= _CITING))

    def __len__(self) -> int:
        return len(self._closed) + len(self._claims)

    def questions(self) -> Iterator[Question]:
        for key, words in self._closed:
            yield _question(key, 0, words)
        for start in range(0, len(self._claims), 256):
            claims = self._claims[start : start + 256]
            keys, post_tags = self._survey.claims["key"][claims].tolist(), self._tags[claims].tolist()
            yield from map(
                _question, keys, post_tags, words_of(self._survey, self._texts, self._known.statements, claims)
            )


def _question(key: int, post_tag: int, words: Words) -> Question:
    return Question(Subject(Purpose.RECALL, key, post_tag, 0, words.tag), Pair(words.asked, ""))
