"""Coronal ultrasound of an infant hip: femoral head coverage, Graf angles and Graf type."""
