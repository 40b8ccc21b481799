"""The settings that `run` and `worker` share."""

from dataclasses import dataclass
from pathlib import Path

from claimstream.models.accounts import accounts
from claimstream.models.errors import InputError
from claimstream.models.reading.relations import DEFAULT_ENCODER
from claimstream.streams.engine.themes import Theme, parse_themes
from claimstream.streams.terminal.settings import duration_ms, one_of, paths, setting, whole, words


def _trusted(value: object) -> tuple[str, ...]:
    return tuple(entry for entry in words(value) if accounts(entry))


@dataclass(frozen=True)
class AnalysisSettings:
    window_ms: int = setting("24h", "how long a post counts as evidence, in event time", duration_ms)
    window_posts: int = setting(
        3_000_000, "the most posts in a theme's window; past it, the oldest leave early", whole(1000, 30_000_000)
    )
    method: str = setting(
        "default", "`default`, or `paper` for clustering and TR-EM as published", one_of("default", "paper")
    )
    keywords: tuple[str, ...] = setting(
        "", "words and #hashtags, comma-separated, that suggest that a post is relevant; they never filter", words
    )
    trusted: tuple[str, ...] = setting(
        "",
        "trusted sources, comma-separated: an id or @handle on X, `mastodon:@acct`, or a Bluesky `did:...`",
        _trusted,
    )
    model: Path | None = setting(None, "a folder written by `claimstream train` (default: the shipped model)", Path)
    reading: str = setting(
        "on", "`on`, or `off` to load no neural model; no claim is then likely true or false", one_of("on", "off")
    )
    encoder: str = setting(
        DEFAULT_ENCODER, "the reader's sentence encoder: a name on the Hugging Face hub, or a folder"
    )
    reader_rate: int = setting(
        30, "in the service, the pairs a second that each theme may have read; a pair takes 10 ms", whole(1, 100_000)
    )
    reader_models: Path | None = setting(
        None, "a folder that `claimstream fetch-models` filled (default: download them to your cache)", Path
    )
    fact_checks: tuple[Path, ...] = setting(
        "", "a file of published fact-checks: ClaimReview, Google's API answers or CSV", paths, repeatable=True
    )
    themes: tuple[Theme, ...] = setting({}, "one `[themes.NAME]` table for each theme", parse_themes, file_only=True)

    def __post_init__(self) -> None:
        if self.themes and self.keywords:
            raise InputError("keywords is for the default theme: with [themes.NAME] tables, put keywords in each")

    @property
    def reads(self) -> bool:
        return self.reading == "on" and self.method != "paper"

    def active_themes(self) -> tuple[Theme, ...]:
        return self.themes or (Theme("default", self.keywords),)
