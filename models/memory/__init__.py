"""Published fact-checks and people's verdicts, and finding those that a claim repeats."""
