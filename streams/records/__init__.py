"""The public records. Ids are strings, times are UTC ISO 8601, and probabilities are in [0, 1]."""

from typing import Literal

from msgspec import Struct

SCHEMA = 1

RoleName = Literal["asserts", "repeats", "denies", "questions", "comments"]
StatusName = Literal["unverified", "disputed", "likely_true", "likely_false", "confirmed", "refuted"]


class Score(Struct, gc=False):
    """How credibly a post presents itself, which is not whether it is true. Key: the post's id."""

    id: str
    author_id: str | None
    created_at: str | None
    credibility: float
    reasons: tuple[str, ...]
    model: str
    schema: int = SCHEMA


class Assignment(Struct, gc=False):
    """The claim that a post is about, or the `reason` that it has none. Key: THEME/POST_ID.

    `revision` is 0 at first, and rises whenever the post's claim or role is revised.
    """

    id: str
    theme: str | None
    claim_id: str | None
    role: RoleName | None
    reason: str | None = None
    revision: int = 0
    schema: int = SCHEMA


class Verdict(Struct, gc=False):
    """A person's judgement of a claim. Of those in force, the latest stands. Key: the claim's id.

    `withdrawn` takes back the verdict of the person named in `by`, and nobody else's.
    `text` is the words that were judged, and `post_id` the post that they come from. The engine fills in whichever is
    left out, and takes `text` away if that post is deleted.
    """

    claim_id: str
    verdict: Literal["true", "false", "withdrawn"]
    by: str | None = None
    note: str | None = None
    at: str | None = None
    text: str | None = None
    post_id: str | None = None
    schema: int = SCHEMA


class Correction(Struct, gc=False):
    """A person's change to what the engine made of the posts. Key: `correction_id`, which its sender makes up.

    `set_role` gives `post_ids` the `role`. `move` takes `post_ids` to the claim `into`, or to one new claim.
    `merge_claims` puts `claim_id`, and `merge_stories` puts `story_id`, into `into`. `reword` gives `claim_id` the
    `statement`. `undo` takes back the correction that `undoes` names.
    """

    correction_id: str
    theme: str
    action: Literal["set_role", "move", "merge_claims", "merge_stories", "reword", "undo"]
    post_ids: tuple[str, ...] = ()
    role: RoleName | None = None
    claim_id: str | None = None
    story_id: str | None = None
    into: str | None = None
    statement: str | None = None
    undoes: str | None = None
    by: str | None = None
    note: str | None = None
    at: str | None = None
    schema: int = SCHEMA


class Outcome(Struct, gc=False):
    """What came of a correction. `detail` says why it was not applied, or not to all its posts. Key: `correction_id`.

    `claim_id` is the claim that its posts were moved to.
    """

    correction_id: str
    theme: str
    applied: bool
    detail: str = ""
    claim_id: str | None = None
    schema: int = SCHEMA


class Precedent(Struct, gc=False):
    """A published fact-check, or a verdict on another claim, that is surely about this claim.

    `match` is the probability of that. `relation` is how the reader finds this claim to bear on what was checked.
    `rating` is in the publisher's words, and `ruling` is what they mean. `url` is http or https, or null.
    For a verdict, `publisher` is who gave it, and `claim_id` leads to the words that were judged.
    `decides` marks the one that the claim's status rests on.
    """

    id: str
    kind: Literal["fact_check", "verdict"]
    match: float
    relation: Literal["same", "denies", "related"]
    ruling: Literal["true", "false", "mixed", "unknown"]
    rating: str | None = None
    publisher: str | None = None
    date: str | None = None
    url: str | None = None
    text: str | None = None
    claim_id: str | None = None
    decides: bool = False


class Exhibit(Struct, gc=False):
    """A post shown as evidence for or against a claim."""

    id: str
    source_id: str | None
    source_name: str | None
    created_at: str | None
    text: str
    role: RoleName
    credibility: float | None
    reasons: tuple[str, ...]


class Timeline(Struct, gc=False):
    """A claim's posts over its life, in at most 24 equal steps from `start`. `denials` is a part of `posts`."""

    start: str | None
    step_seconds: int
    posts: list[int]
    denials: list[int]


class Claim(Struct, gc=False):
    """A group of posts that say the same thing, and what is believed about it. Key: the claim's id.

    `text` is its representative post, `value` is `relevance` times `truth`, and `basis` says in words what `status`
    rests on. `posts` is its reach; `independent_sources` asserted it in their own words. `denials` and `questions`
    count sources. `credibility` is the mean score of the posts that voice it and takes no part in `truth`.
    `recent_posts` came in the 15 minutes up to `as_of`, the theme's event time at this revision.
    `statement` is `text` without its trimmings, and always the side that `status` is about: it is empty if only denials
    have been seen that do not spell it out. `checkable` is the probability that it states a fact.
    `superseded_by` names a later claim that has overtaken this one, without making it false.
    `verdicts` are those in force, oldest first, and `verdict` is the one that sets `status`. `review` says why a person
    should look at it first: the evidence stands against a `precedent`, or it has `drifted` from what `verdicts` judged.
    `post_id` names the post that gives `text`. `reworded` says that a person wrote `statement`.
    """

    claim_id: str
    theme: str
    revision: int
    text: str
    relevance: float
    truth: float
    value: float
    status: StatusName
    basis: str
    posts: int
    sources: int
    independent_sources: int
    denials: int
    questions: int
    credibility: float | None
    recent_posts: int
    first_seen: str | None
    last_seen: str | None
    as_of: str | None
    active: bool
    merged_into: str | None
    timeline: Timeline | None = None
    first_post: Exhibit | None = None
    supporting: tuple[Exhibit, ...] = ()
    denying: tuple[Exhibit, ...] = ()
    verdict: Verdict | None = None
    superseded_by: str | None = None
    story_id: str | None = None
    checkable: float = 0.5
    statement: str = ""
    post_id: str | None = None
    precedents: tuple[Precedent, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    review: Literal["precedent", "drifted"] | None = None
    reworded: bool = False
    schema: int = SCHEMA


class Change(Struct, gc=False):
    """The status that a claim's posts up to `at` give it, where that differs from before. Only `run` writes these."""

    claim_id: str
    theme: str
    at: str
    status: StatusName
    truth: float
    basis: str
    schema: int = SCHEMA


class Story(Struct, gc=False):
    """The claims about one happening. Key: the story's id.

    `claim_ids` has its main claim first, whose statement is the `title`. A story that has joined another points to it
    in `merged_into`, and keeps only the claims that had left the window by then.
    """

    story_id: str
    theme: str
    revision: int
    title: str
    claim_ids: list[str]
    posts: int
    first_seen: str | None
    last_seen: str | None
    merged_into: str | None = None
    schema: int = SCHEMA


class Takedown(Struct, gc=False):
    """All that an account posted up to `until` is withdrawn. Key: the account's id.

    Each such post that the outputs still hold gets tombstones. This is for whoever keeps posts for longer.
    """

    author_id: str
    until: str | None
    schema: int = SCHEMA


class Source(Struct, gc=False):
    """An author's record within a theme. Key: THEME/SOURCE_ID.

    `claims` counts the claims that it posted about in the window. `track_record` is the weight of judged claims behind
    `reliability`, past windows included: near 0, the figure is only the prior.
    """

    source_id: str
    theme: str
    name: str | None
    reliability: float
    awareness: float
    claims: int
    track_record: float
    trusted: bool
    schema: int = SCHEMA


class Alert(Struct, gc=False):
    """A claim that is surging, newly disputed, known from a precedent to be false, or whose status has reversed.

    Key: `alert_id`, which a repeat shares.
    `text` is that of the post `post_id`. If that post is withdrawn, the alert is published again without it.
    """

    alert_id: str
    kind: Literal["surge", "reversal", "disputed", "precedent"]
    theme: str
    claim_id: str
    text: str
    detail: str
    at: str | None
    post_id: str | None = None
    schema: int = SCHEMA
