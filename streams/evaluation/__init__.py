"""What `claimstream evaluate` reads, runs, prints and plots."""
