"""Training of the `survey` pack: the joint detector and the marker network."""
