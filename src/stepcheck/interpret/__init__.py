"""Syntax trees to typed steps, and the facts in scope at each."""
