"""The streams that are measured. Each is written once into a folder, and found there afterwards."""

import gzip
import json
import random
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

from benchmarks.timing import command

Tweet = dict[str, Any]
_START, _SPAN_SECONDS = 1_700_000_000, 6 * 3600


def _time(n: int, count: int) -> datetime:
    return datetime.fromtimestamp(_START + n * _SPAN_SECONDS // count, UTC)


class Inputs:
    def __init__(self, folder: Path, real: Sequence[Path]) -> None:
        self.folder, self._real = folder, real

    def _written(self, name: str, records: Callable[[], Iterator[Tweet]]) -> Path:
        path = self.folder / f"{name}.jsonl"
        if not path.exists():
            with path.with_suffix(".partial").open("w") as out:
                out.writelines(json.dumps(record, separators=(",", ":")) + "\n" for record in records())
            path.with_suffix(".partial").rename(path)
        return path

    def simulated(self, posts: int, duration: str = "23h") -> Path:
        """Its labels are beside it, with the suffix .csv."""
        path = self.folder / f"simulated-{posts}-{duration}.jsonl"
        if not path.exists():
            draft, labels = path.with_suffix(".partial"), path.with_suffix(".csv")
            command("simulate", "--posts", posts, "--duration", duration, "--out", draft, "--labels", labels)
            draft.rename(path)
        return path

    def real(self) -> Path | None:
        """The v1.1 tweets given, each once, re-dated into six hours so that all share one window."""

        def records() -> Iterator[Tweet]:
            tweets: dict[int, Tweet] = {}
            for path in self._real:
                with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
                    tweets.update((int(tweet["id_str"]), tweet) for tweet in map(json.loads, lines))
            for n, id_ in enumerate(sorted(tweets)):
                yield tweets[id_] | {"created_at": f"{_time(n, len(tweets)):%a %b %d %H:%M:%S +0000 %Y}"}

        return self._written("real", records) if self._real else None

    def hard(self, name: str, posts: int) -> Path:
        """A simulated stream, with each tweet changed by one of `HARD`."""

        def records() -> Iterator[Tweet]:
            rng = random.Random(0)
            with self.simulated(posts).open("rb") as lines:
                first = json.loads(next(lines))
                for tweet in islice(map(json.loads, lines), posts):
                    yield HARD[name](tweet, first, rng)

        return self._written(f"{name.replace(' ', '-')}-{posts}", records)


_RNG = random.Random(1)
_WORDS = ["".join(_RNG.choices("etaoinshrdlucmfwypvbgk", k=_RNG.randint(4, 8))) for _ in range(200_000)]
_KANJI = ["".join(chr(0x4E00 + _RNG.randrange(2000)) for _ in range(2)) for _ in range(20_000)]
_ZIPF = list(accumulate(1 / (rank + 10) for rank in range(len(_KANJI))))
_PARTICLES = ("が", "の", "で", "に", "を", "しています。", "から")


def _standalone(tweet: Tweet, text: str) -> Tweet:
    dropped = ("retweeted_status", "extended_tweet", "full_text", "entities", "in_reply_to")
    return {key: value for key, value in tweet.items() if not key.startswith(dropped)} | {"text": text}


def _viral(tweet: Tweet, first: Tweet, _: random.Random) -> Tweet:
    return _standalone(tweet, f"RT @{first['user']['screen_name']}: {first['text']}") | {"retweeted_status": first}


def _spam(tweet: Tweet, _: Tweet, rng: random.Random) -> Tweet:
    prize, brand, link = rng.randrange(1000), rng.choice(_WORDS), rng.getrandbits(40)
    return _standalone(tweet, f"Win {prize} gift cards from {brand} today, claim yours #flood https://s.example/{link}")


def _unique(tweet: Tweet, _: Tweet, rng: random.Random) -> Tweet:
    return _standalone(tweet, " ".join(rng.choices(_WORDS, k=14)))


def _japanese(tweet: Tweet, _: Tweet, rng: random.Random) -> Tweet:
    text = "".join(word + rng.choice(_PARTICLES) for word in rng.choices(_KANJI, cum_weights=_ZIPF, k=12))
    return _standalone(tweet, text) | {"lang": "ja"}


def _iso(twitter_time: str) -> str:
    return f"{datetime.strptime(twitter_time, '%a %b %d %H:%M:%S %z %Y'):%Y-%m-%dT%H:%M:%S.000Z}"


def _x_v2(tweet: Tweet, *_: object) -> Tweet:
    def post(source: Tweet) -> Tweet:
        plain = {"id": source["id_str"], "text": source["text"], "author_id": source["user"]["id_str"], "lang": "en"}
        return plain | {"created_at": _iso(source["created_at"]), "edit_history_tweet_ids": [source["id_str"]]}

    def user(source: Tweet) -> Tweet:
        metrics = {"followers_count": source["followers_count"], "following_count": source["friends_count"]}
        metrics |= {"tweet_count": source["statuses_count"], "listed_count": source["listed_count"]}
        plain = {key: source[key] for key in ("name", "description", "verified")}
        names = {"id": source["id_str"], "username": source["screen_name"]}
        return plain | names | {"created_at": _iso(source["created_at"]), "public_metrics": metrics}

    data, includes = post(tweet), {"users": [user(tweet["user"])]}
    if original := tweet.get("retweeted_status"):
        data["referenced_tweets"] = [{"type": "retweeted", "id": original["id_str"]}]
        includes = {"users": [*includes["users"], user(original["user"])], "tweets": [post(original)]}
    elif parent := tweet.get("in_reply_to_status_id_str"):
        data["referenced_tweets"] = [{"type": "replied_to", "id": parent}]
    return {"data": data, "includes": includes, "matching_rules": [{"id": "1", "tag": "flood"}]}


def _bluesky(tweet: Tweet, *_: object) -> Tweet:
    def reference(id_: str, author: str) -> Tweet:
        return {"cid": "bafyrei" + "a" * 52, "uri": f"at://did:plc:{author}/app.bsky.feed.post/{id_}"}

    created = _iso(tweet["created_at"])
    record: Tweet = {"$type": "app.bsky.feed.post", "createdAt": created, "langs": ["en"], "text": tweet["text"]}
    if original := tweet.get("retweeted_status"):
        subject = reference(original["id_str"], original["user"]["id_str"])
        record = {"$type": "app.bsky.feed.repost", "createdAt": created, "subject": subject}
    elif parent := tweet.get("in_reply_to_status_id_str"):
        record["reply"] = dict.fromkeys(("parent", "root"), reference(parent, tweet.get("in_reply_to_user_id_str", "")))
    commit = {"rev": "3l3qo2vutsw2b", "operation": "create", "collection": record["$type"], "rkey": tweet["id_str"]}
    event = {
        "did": f"did:plc:{tweet['user']['id_str']}",
        "time_us": int(datetime.fromisoformat(created).timestamp() * 1e6),
    }
    return event | {"kind": "commit", "commit": commit | {"record": record, "cid": "bafyrei" + "b" * 52}}


HARD: dict[str, Callable[[Tweet, Tweet, random.Random], Tweet]] = {
    "one viral claim": _viral,
    "templated spam": _spam,
    "no two posts alike": _unique,
    "Japanese": _japanese,
    "X v2": _x_v2,
    "Bluesky": _bluesky,
}
