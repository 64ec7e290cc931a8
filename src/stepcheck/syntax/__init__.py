"""LaTeX tokens to syntax trees: rows, chains of relations, and the terms between the signs."""
