"""Derivations and single identities written in Python. The public names are listed in `stepcheck`."""
