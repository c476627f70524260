"""Training and judging the `long-leg` pack."""
