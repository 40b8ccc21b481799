"""Reading text: tokens, stems and what a post does with a claim."""
