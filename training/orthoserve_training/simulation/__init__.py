"""Radiographs with exact labels, rendered from posed and diseased skeletons."""
