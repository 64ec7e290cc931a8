"""NumPy cross-checks of the results in `derivations/`, and the figures of the notes: `python -m numeric`."""
