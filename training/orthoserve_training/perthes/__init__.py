"""Training and evaluation of the `perthes` pack."""
