"""A site's own images and checkpoints: its labels, training, export and evaluation."""
