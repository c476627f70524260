"""Training and evaluation of the `child-pelvis` pack."""
