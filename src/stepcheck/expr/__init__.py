"""The typed expression tree that every other part of the package works on."""
