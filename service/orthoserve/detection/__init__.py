"""Joint detection: an image's orientation, polarity, joints, side markers and calibration ball."""
