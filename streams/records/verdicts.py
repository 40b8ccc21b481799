"""Which verdicts are in force."""

from collections.abc import Iterable

from claimstream.streams.records import Verdict


def analyst(verdict: Verdict) -> str:
    """Who gave it, however the name was typed."""
    return " ".join((verdict.by or "").split()).casefold()


def verdict_id(verdict: Verdict) -> str:
    """As a Precedent's `id`. A person has one verdict on a claim."""
    return f"{verdict.claim_id.lower()}/{analyst(verdict)}"


def in_force(given: Iterable[Verdict]) -> list[Verdict]:
    """Each person's latest verdict, unless they have withdrawn it. Both are oldest first, so the last one stands.

    A withdrawal with no name, where there is no nameless verdict to take back, clears the claim.

    >>> ana, ben = Verdict("c1", "false", "Ana"), Verdict("c1", "true", "Ben")
    >>> in_force([ana, ben, Verdict("c1", "withdrawn", "ben")]) == [ana]
    True
    """
    held: dict[str, Verdict] = {}
    for verdict in given:
        name = analyst(verdict)
        if held.pop(name, None) is None and not name and verdict.verdict == "withdrawn":
            held.clear()
        if verdict.verdict != "withdrawn":
            held[name] = verdict
    return list(held.values())
