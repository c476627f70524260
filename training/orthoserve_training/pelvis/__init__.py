"""Training and judging the `pelvis-xray` pack."""
