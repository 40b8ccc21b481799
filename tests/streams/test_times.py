from datetime import datetime, timedelta

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from claimstream.models.batch import UNDATED
from claimstream.streams.records.times import iso_times


@given(st.lists(st.none() | st.datetimes(), max_size=5))
def test_times_are_spelled_as_the_standard_library_does(times):
    times_ms = [(time - datetime(1970, 1, 1)) // timedelta(milliseconds=1) if time else UNDATED for time in times]
    assert iso_times(np.array(times_ms, np.int64)) == [time and f"{time.isoformat('T', 'seconds')}Z" for time in times]
