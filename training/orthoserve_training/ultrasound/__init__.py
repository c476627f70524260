"""Training and judging the `hip-ultrasound` pack."""
