"""The preprocessing that every route and its training share."""
