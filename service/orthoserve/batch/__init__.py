"""Analyses many files into a directory of results, resumably."""
