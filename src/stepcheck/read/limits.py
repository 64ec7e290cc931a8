"""How much reading one note may cost. Each limit is far above what real notes need."""

FILE_BYTES = 5_000_000
NOTEBOOK_BYTES = 100_000_000  # outputs hold pictures, and are not read
FORMULA_TOKENS = 50_000
MACRO_TOKENS = 50_000  # produced by one use of a macro, with the macros inside it
NOTE_MACRO_TOKENS = 3_000_000  # produced by all uses in a note
NESTED_ENVIRONMENTS = 20  # of one kind, outside dollar signs
LOOKAHEAD = 200  # tokens searched for the end of a root or a numerator, in order to add braces
INCLUDE_DEPTH = 20
INCLUDES = 2_000


class ReadError(Exception):
    """A file or formula cannot be read. The message is for the author."""
