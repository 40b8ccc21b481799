"""What claims state, in the words of their posts."""

from collections.abc import Sequence

from claimstream.models.claims.survey import Survey
from claimstream.models.compiled import Array
from claimstream.models.evidence import Role
from claimstream.models.statements.denial import denied_statement
from claimstream.models.statements.statement import statements
from claimstream.models.window.strings import StringColumn


def stated(texts: Sequence[str], denying: Sequence[bool]) -> list[str]:
    """The claim that each text stands for. A denial states its claim only if it spells out what it denies."""
    return [
        denied_statement(text) or "" if denies else statement or text
        for text, denies, statement in zip(texts, denying, statements(texts), strict=True)
    ]


def stated_by(survey: Survey, texts: StringColumn, places: Array) -> list[str]:
    """The same for posts of a survey, and nothing for the place -1."""
    known = places[places >= 0]
    found = iter(stated(texts.take(survey.rows[known]), (survey.posts["role"][known] == Role.DENIES).tolist()))
    return [next(found) if place >= 0 else "" for place in places.tolist()]
