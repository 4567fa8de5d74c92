"""How much source the preprocessor accepts.

Each limit is far above real kernels, and low enough that reaching it takes less than a second.
"""

MAX_SOURCE_CHARACTERS = 1 << 20
MAX_LINES = 50_000
MAX_OUTPUT_CHARACTERS = 4 << 20
# Counted in the source and again in the result.
MAX_TOKENS = 200_000
# Tokens that macro expansion reads as arguments or writes, at every level, over the whole program.
MAX_EXPANSION = 400_000
# Macro calls within the arguments of macro calls, and operands within operands in #if.
MAX_RECURSION = 100
MAX_CONDITIONAL_NESTING = 256
# Round, square and curly brackets together.
MAX_BRACKET_NESTING = 256
# Later warnings are dropped.
MAX_WARNINGS = 100
