"""Serves the page over a batch's results, and saves each reader's decisions beside them."""
