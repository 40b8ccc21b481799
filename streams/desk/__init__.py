"""The analysts' web page: live from the public topics, or as the report of a run."""
