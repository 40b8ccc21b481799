"""Times as the records spell them."""

import numpy as np

from claimstream.models.batch import UNDATED
from claimstream.models.compiled import Array

_SPELLING = np.dtype([("date", "S10"), ("minute", "S7"), ("second", "S4")])
_MINUTES = np.array([f"T{minute // 60:02}:{minute % 60:02}:" for minute in range(1440)], "S7")
_SECONDS = np.array([f"{second:02}Z " for second in range(60)], "S4")


def iso_times(times_ms: Array) -> list[str | None]:
    """UTC ISO 8601 to the second; None for `UNDATED`.

    >>> iso_times(np.array([86_400_000, UNDATED]))
    ['1970-01-02T00:00:00Z', None]
    """
    # NumPy is slow to spell a time, so it spells only each date, and once.
    days, seconds = np.divmod(times_ms // 1000, 86_400)
    dates, which = np.unique(days, return_inverse=True)
    parts = np.empty(len(times_ms), _SPELLING)
    parts["date"] = np.datetime_as_string(dates.astype("datetime64[D]")).astype("S10")[which]
    parts["minute"], parts["second"] = _MINUTES[seconds // 60], _SECONDS[seconds % 60]
    spelled: list[str | None] = [*parts.tobytes().decode().split()]
    for i in np.flatnonzero(times_ms // 1000 == UNDATED // 1000).tolist():
        spelled[i] = None
    return spelled
