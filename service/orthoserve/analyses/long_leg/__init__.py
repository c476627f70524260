"""A standing film of one leg or both: alignment angles and lengths."""
