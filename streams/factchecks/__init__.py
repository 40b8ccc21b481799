"""Published fact-checks: reading them in the forms that publishers give, and writing ClaimReview."""

from claimstream.streams.factchecks.claim_review import as_claim_review
from claimstream.streams.factchecks.loading import open_memory
from claimstream.streams.factchecks.reading import read_files, read_message

__all__ = ["as_claim_review", "open_memory", "read_files", "read_message"]
