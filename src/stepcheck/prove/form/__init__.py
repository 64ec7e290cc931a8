"""The normal form: every entry of every matrix is a polynomial in interned atoms (see `poly`).

Each module builds one family of atoms in canonical form. An atom's arguments are polynomials again, so the
modules call each other; they import each other as modules, and use the names only when called.
"""
