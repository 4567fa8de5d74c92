"""How large a program may be once preprocessed. The preprocessor has limits of its own."""

# WebCL 1.0, "Differences between WebCL and OpenCL 1.1".
MAX_IDENTIFIER = 255
# Bounds the depth of clang's recursion, which ends the process when it overflows. Along any path into
# a statement, a binary operator counts 1 and whatever makes the parser call itself counts RECURSION_COST.
MAX_COMPLEXITY = 4096
RECURSION_COST = 8
# Levels of the tree, which the writer and the prover recurse over.
MAX_DEPTH = 128
# Levels of clang's tree, not counting brackets and chains, which the reader recurses over.
MAX_READ_DEPTH = 200
# What clang, and so every driver, accepts by default, less room for the support code.
MAX_WRITTEN_BRACKETS = 250
MAX_TYPE_DEPTH = 32
MAX_TYPE_DECLARATIONS = 2048
MAX_MEMBERS = 1024
MAX_TYPE_BYTES = 1 << 28
# Drivers align a buffer to the largest built-in type, and no further.
MAX_ALIGNMENT = 128
# clang fills the gap before `[n] = x`, so a few characters could claim any amount of memory.
MAX_DESIGNATED = 1 << 20
# Over all string literals. Each character costs as much as a token.
MAX_STRING_CHARACTERS = 1 << 16
# Drivers inline every call, so a short program can grow exponentially there.
MAX_INLINED_NODES = 2_000_000
MAX_CALL_DEPTH = 64
