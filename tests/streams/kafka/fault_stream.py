"""The seeded stream of the fault suite, with what a service should make of it."""

import json
import random
from dataclasses import dataclass, field

from claimstream.models.simulation import Scenario, simulate
from claimstream.streams.formats import write_native

THEMES = ("north", "south", "east", "west")


@dataclass
class Stream:
    """Simulated posts in four themes, with repeats, deletes, takedowns and unreadable messages among them."""

    posts: int
    seed: int
    messages: list = field(default_factory=list)
    assignment_keys: dict = field(default_factory=dict)
    deleted: set = field(default_factory=set)
    taken_down: set = field(default_factory=set)
    unreadable: int = 0
    _accounts: set = field(default_factory=set)  # those that have had a takedown, whether or not they are back

    def __post_init__(self):
        rng, recent, posts = random.Random(self.seed), [], []
        items = list(simulate(Scenario(posts=self.posts, seed=self.seed)))
        shares = THEMES[:1] * 3 + THEMES  # one theme is busy, so that its window expires often in a short stream too
        for item in items:
            post, theme = item.post, shares[sum((item.story or item.post.author_id).encode()) % len(shares)]
            self.assignment_keys[post.id] = f"{theme}/{post.id}"
            message = {"key": post.id, "value": write_native(post), "headers": [("theme", theme)]}
            self.messages.append(message)
            posts.append(post)
            recent = [*recent[-50:], message]
            draw, earlier = rng.random(), rng.choice(recent)
            if draw < 0.01:
                self.messages.append(earlier)
            elif draw < 0.013:
                self._delete(earlier["key"])
            elif draw < 0.014:
                self.unreadable += 1
                self.messages.append({"key": post.id, "value": b'{"id": '})
            elif draw < 0.019:
                self._delete(rng.choice(posts).id)
            elif draw < 0.02:
                self._take_down(rng.choice(posts).author_id, post.created_ms, [item.post for item in items])
        self._note_withdrawn(posts)

    def _delete(self, id_):
        self.deleted.add(id_)
        self.messages.append({"key": id_, "value": json.dumps({"delete": {"status": {"id_str": id_}}})})

    def _take_down(self, author, until_ms, posts):
        self._accounts.add(author)
        own = [post for post in posts if post.author_id == author]
        self.deleted.update(post.id for post in own if post.created_ms <= until_ms)
        if own[-1].created_ms <= until_ms:
            self.taken_down.add(author)
        notice = {"type": "delete_account", "author_id": author, "until": until_ms}
        self.messages.append({"key": f"account:{author}", "value": json.dumps(notice)})

    def _note_withdrawn(self, posts):
        """A repost's text is its original's. A text that is also in a post that stands may stay, as its statement."""
        gone = self.deleted | {post.id for post in posts if post.repost_of in self.deleted}
        self.misquoting = gone | {post.id for post in posts if post.original_author_id in self._accounts}
        kept = "\n".join({post.text for post in posts if post.id not in gone})
        self.withdrawn = {text for text in {post.text for post in posts if post.id in gone} if text not in kept}
