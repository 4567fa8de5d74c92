"""Rules and limits on the preprocessed tokens, checked before clang sees them."""

import re
from dataclasses import dataclass

from webcl._language import limits
from webcl._language.ctype import VECTOR_LENGTHS
from webcl._language.diagnostics import Diagnostic
from webcl._language.preprocessor import Kind, Preprocessed, Token
from webcl._language.preprocessor.limits import MAX_WARNINGS
from webcl._language.reader.environment import CORE_EXTENSIONS, FP16, FP64
from webcl._language.reader.scope import Violation
from webcl._language.target import Target


def _banning(words: str, remedy: str) -> dict[str, str]:
    return {word: f"'{word}' is not part of WebCL C; {remedy}" for word in words.split()}


_BANNED = {
    **_banning("goto", "use break, continue or return"),
    **_banning("extern", "define everything in this program"),
    **_banning("asm __asm __asm__ ... typeof __typeof __typeof__ __auto_type ^^", "write plain OpenCL C 1.1"),
    **_banning(
        "async_work_group_copy async_work_group_strided_copy wait_group_events event_t",
        "copy with a loop and a barrier",
    ),
    **_banning(
        "image1d_t image1d_array_t image1d_buffer_t image2d_array_t image3d_t", "use image2d_t or a buffer"
    ),
    **_banning("CLK_ADDRESS_NONE", "use CLK_ADDRESS_CLAMP_TO_EDGE"),
}
_NEEDS_EXTENSION = {
    "double": FP64,
    **{f"double{length}": FP64 for length in VECTOR_LENGTHS},
    **{f"half{length}": FP16 for length in VECTOR_LENGTHS},
}
_ATTRIBUTES = {
    *("aligned", "packed", "endian", "ext_vector_type", "overloadable"),
    *("reqd_work_group_size", "work_group_size_hint", "vec_type_hint", "opencl_unroll_hint"),
    *("always_inline", "noinline", "unused", "const", "pure", "fallthrough"),
    # More hints, some of them one vendor's. The driver sees none of them.
    *("convergent", "noduplicate", "nothrow", "used", "deprecated", "warn_unused_result", "nosvm"),
    *("num_simd_work_items", "num_compute_units", "max_work_group_size", "max_global_work_dim"),
    *("xcl_pipeline_loop", "xcl_pipeline_workitems", "xcl_dataflow"),
}
_EXTENSION_PRAGMA = re.compile(r"#pragma OPENCL EXTENSION (cl_\w+) : enable")

_OPENING, _CLOSING = frozenset("([{"), frozenset(")]}")
_ENDS_OPERAND = _CLOSING | {"++", "--"}
_ASSIGNMENTS = "= += -= *= /= %= &= |= ^= <<= >>="
_STATEMENTS = frozenset({"if", "for", "while", "do", "switch"})
_RECURSIVE = _STATEMENTS | set(f"sizeof vec_step __extension__ ? ! ~ {_ASSIGNMENTS}".split())
_RECURSIVE |= {"__alignof__", "__alignof", "_Alignof", "__real", "__imag", "__real__", "__imag__"}


def check(text: Preprocessed, target: Target) -> list[Diagnostic]:
    """Raise `Violation` at the first token that breaks a rule, or else return the warnings."""
    warnings = []
    tokens = text.tokens
    for position, token in enumerate(tokens):
        if token.text in _BANNED:
            raise _at(token, _BANNED[token.text])
        if token.kind is Kind.NAME:
            _check_name(token, target)
            if token.text in ("__attribute__", "__attribute"):
                _check_attributes(tokens, position)
        elif token.kind is Kind.PRAGMA:
            asked = _EXTENSION_PRAGMA.fullmatch(token.text)
            if asked and asked[1] not in (*CORE_EXTENSIONS, *target.extensions):
                message = f"the extension {asked[1]} is not enabled, so this pragma is ignored"
                warnings.append(text.source.diagnostic("warning", message, token.line, token.column))
        elif token.text == ":" and position and tokens[position - 1].text == "?":
            raise _at(token, "'?:' needs a middle operand in WebCL C")
    _check_declarations(tokens)
    _check_complexity(tokens)
    return warnings[:MAX_WARNINGS]


def forbids_contraction(text: Preprocessed) -> bool:
    """Whether the program anywhere asks that `a * b + c` be rounded twice."""
    return "#pragma OPENCL FP_CONTRACT OFF\n" in text.text


def _at(token: Token, message: str) -> Violation:
    return Violation(message, token.line, token.column)


def _check_name(token: Token, target: Target) -> None:
    name = token.text
    if len(name) > limits.MAX_IDENTIFIER:
        raise _at(token, f"this identifier has {len(name)} characters; the limit is {limits.MAX_IDENTIFIER}")
    if name.startswith(("__builtin", "__sync_", "__atomic_", "__c11_", "__opencl_")):
        raise _at(token, f"'{name}' is not part of WebCL C; use the built-in functions of OpenCL 1.1")
    if name == "printf" and not target.debugging:
        raise _at(token, "'printf' is not part of WebCL C; set WEBCL_DEBUG=1 to use it while debugging")
    extension = _NEEDS_EXTENSION.get(name)
    if extension and extension not in target.extensions:
        remedy = f'call enableExtension("KHR_{extension[7:]}") or use float'
        raise _at(token, f"'{name}' needs the extension {extension}; {remedy}")


def _check_attributes(tokens: list[Token], start: int) -> None:
    depth = 0
    for position in range(start + 1, len(tokens)):
        token = tokens[position]
        depth += (token.text == "(") - (token.text == ")")
        if depth <= 0:
            return
        if depth == 2 and token.kind is Kind.NAME and token.text.strip("_") not in _ATTRIBUTES:
            raise _at(token, f"the attribute '{token.text}' is not part of WebCL C; remove it")


def _check_declarations(tokens: list[Token]) -> None:
    """Limit what would use time, memory or stack out of proportion to the text."""
    types = designated = characters = 0
    for position, token in enumerate(tokens):
        if token.text == "typedef" or (token.text in ("struct", "union") and _defines(tokens, position)):
            types += 1
            if types > limits.MAX_TYPE_DECLARATIONS:
                raise _at(token, f"the program declares more than {limits.MAX_TYPE_DECLARATIONS} types")
        elif token.text in ("[", ".") and position and tokens[position - 1].text in ("{", ","):
            designated += _designated(tokens, position)
            if designated > limits.MAX_DESIGNATED:
                message = f"the indices of designators add up to more than {limits.MAX_DESIGNATED}"
                raise _at(token, f"{message}; assign to the elements instead")
        elif token.kind is Kind.STRING:
            characters += len(token.text)
            if characters > limits.MAX_STRING_CHARACTERS:
                message = f"the strings have more than {limits.MAX_STRING_CHARACTERS} characters"
                raise _at(token, f"{message}; pass the text in a buffer")


def _defines(tokens: list[Token], position: int) -> bool:
    return any(token.text in ("{", "__attribute__") for token in tokens[position + 1 : position + 3])


def _designated(tokens: list[Token], position: int) -> int:
    """The sum of the indices in a designator such as `[1].v[2]`."""
    total = 0
    while position + 2 < len(tokens) and tokens[position].text in ("[", "."):
        if tokens[position].text == ".":
            position += 2
            continue
        index = re.fullmatch(r"(\d{1,9}|0[xX][0-9a-fA-F]{1,8})[uUlL]*", tokens[position + 1].text)
        if not index or tokens[position + 2].text != "]":
            raise _at(tokens[position], "the index of a designator must be a plain number in WebCL C")
        total += int(index[1], 16 if index[1][:2] in ("0x", "0X") else 10)
        position += 3
    return total


@dataclass
class _Level:
    """One open bracket: the cost so far of its current statement, and of the deepest part within it."""

    outside: int
    is_list: bool = False
    own: int = 0
    inner: int = 0
    deepest: int = 0
    # The part of `own` that is still open at an `else`: that of statements, as opposed to operators.
    open: int = 0
    unfinished_dos: int = 0

    def start_with(self, word: str) -> None:
        """Note the word after a statement. `else`, and the `while` of a `do`, go on with an outer one."""
        ends_do = word == "while" and self.unfinished_dos > 0
        self.end_statement(continued=ends_do or word == "else")
        if ends_do:
            self.unfinished_dos -= 1
            self.open -= 2 * limits.RECURSION_COST  # Neither the `do` nor this `while` encloses what follows.

    def end_statement(self, continued: bool = False) -> None:
        self.deepest = max(self.deepest, self.own + self.inner)
        self.own = self.open = self.open if continued else 0
        self.inner = 0


def _opens_list(tokens: list[Token], position: int) -> bool:
    """Whether a brace starts an initialiser or an enumeration, whose items do not nest in one another."""
    before = [token.text for token in tokens[max(position - 2, 0) : position]]
    return before[-1:] == ["="] or "enum" in before


def _check_complexity(tokens: list[Token]) -> None:
    """Bound the depth of clang's tree from above, without parsing."""
    levels = [_Level(0)]
    previous = Token(Kind.PUNCTUATOR, ";", 1, 1)
    for position, token in enumerate(tokens):
        level, text = levels[-1], token.text
        after_statement = previous.text == ";" or (previous.text == "}" and token.kind is Kind.NAME)
        if after_statement:
            level.start_with(text)
        if text in _OPENING:
            # A bracket straight after another may be a cast of a cast, which the parser recurses on.
            level.own += limits.RECURSION_COST if previous.text == ")" and text == "(" else text == "["
            is_list = text == "{" and (level.is_list or _opens_list(tokens, position))
            levels.append(_Level(level.outside + level.own + limits.RECURSION_COST, is_list))
        elif text in _CLOSING and len(levels) > 1:
            levels.pop().end_statement()
            levels[-1].inner = max(levels[-1].inner, level.deepest + limits.RECURSION_COST)
        elif text == "," and level.is_list:
            level.end_statement()
        elif text in _RECURSIVE:
            level.own += limits.RECURSION_COST
            level.open += limits.RECURSION_COST * (text in _STATEMENTS)
            level.unfinished_dos += text == "do"
        elif token.kind is Kind.PUNCTUATOR:
            prefix = previous.kind is Kind.PUNCTUATOR and previous.text not in _ENDS_OPERAND
            prefix = prefix or (text in ("++", "--") and previous.text in ("++", "--"))
            level.own += limits.RECURSION_COST if prefix else 1
            level.open += text == ":"
        if levels[-1].outside + levels[-1].own + levels[-1].inner > limits.MAX_COMPLEXITY:
            raise _at(token, "this statement is too long or too deeply nested; split it")
        previous = token
