"""Finding a user's words and phrases in posts."""

import re
from collections.abc import Iterable, Sequence

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff"
_INSIDE_HASHTAG = 4  # letters; shorter phrases turn up inside other words by chance


class Keywords:
    """Matches any of the phrases, in any letter case, at the start of a word or inside a hashtag.

    >>> Keywords(["flood", "red cross"]).positions(["Flooding!", "bloodflood", "#yycflood", "the Red  Cross"])
    [0, 2, 3]
    """

    def __init__(self, phrases: Iterable[str]) -> None:
        in_text, in_hashtag = [], []
        for phrase in filter(None, map(str.split, map(str.casefold, phrases))):
            first, *rest = map(re.escape, phrase)
            if not re.match(f"[{_UNSPACED}]", first):
                first += f"(?<![^\\W{_UNSPACED}]{first})"  # after the word, so that the search can skip ahead to it
            in_text.append(r"\s+".join([first, *rest]))
            if len(joined := "".join(phrase)) >= _INSIDE_HASHTAG:
                in_hashtag.append(re.escape(joined))
        if in_hashtag:
            in_text.append(rf"#\w*?(?:{'|'.join(in_hashtag)})")
        self._search = re.compile("|".join(in_text)).search if in_text else None

    def positions(self, texts: Sequence[str]) -> list[int]:
        """Which of the texts match."""
        search = self._search
        return [i for i, text in enumerate(texts) if search(text.casefold())] if search else []
