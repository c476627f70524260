"""Writes an image's Secondary Capture, structured report and presentation state."""
