"""Training and evaluation of the `pelvis-tilt` pack."""
