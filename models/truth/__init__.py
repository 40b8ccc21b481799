"""Truth discovery: which claims are relevant and true, and which sources are aware and reliable."""
