"""Numbers and strings, from JavaScript's spelling and into Python's."""

import re

from webcl._idl.coercion import EXACT, rounded

_ESCAPE = re.compile(r"\\(?:u\{(\w+)\}|u(\w{4})|x(\w\w)|([0-3][0-7]{0,2}|[4-7][0-7]?)|(.))", re.DOTALL)
_LETTERS = dict(zip("bfnrtv\n\u2028\u2029", [*"\b\f\n\r\t\v", "", "", ""], strict=True))


def read_string(raw: str) -> str:
    """The value of what stands between the quotes, in UTF-16 units. Raises ValueError for a bad escape."""

    def unescape(found: re.Match[str]) -> str:
        *hexadecimal, octal, letter = found.groups()
        if letter in ("u", "x"):
            raise ValueError(found[0])
        if letter:
            return _LETTERS.get(letter, letter)
        return chr(int(octal, 8) if octal else int("".join(filter(None, hexadecimal)), 16))

    def halves(found: re.Match[str]) -> str:
        high, low = divmod(ord(found[0]) - 0x10000, 0x400)
        return chr(0xD800 + high) + chr(0xDC00 + low)

    return re.sub("[\U00010000-\U0010ffff]", halves, _ESCAPE.sub(unescape, raw))


def read_number(text: str) -> float:
    """An int, unless the number is written with a point or is too large to be exact."""
    text = text.lower().replace("_", "")
    if re.fullmatch("0[0-7]+", text):
        return rounded(int(text, 8))
    if text.startswith(("0x", "0o", "0b")):
        return rounded(int(text, 0))
    number = float(text)
    return int(number) if "." not in text and number.is_integer() and number < EXACT else number


def write_number(text: str, number: float) -> str:
    if isinstance(number, float):
        return (
            text
            if re.fullmatch(r"\d*\.\d*([eE].*)?|\d+[eE].*", text)
            else repr(number).replace("inf", "1e999")
        )
    if re.fullmatch(r"0[xXoObB]\w+|[1-9][\d_]*|0", text):
        return text
    return f"{number:_}" if "e" in text.lower() and number > 9999 else str(number)


def escaped(text: str) -> str:
    """`text` as it must stand between double quotes."""
    return "".join('\\"' if c == '"' else c if c.isprintable() and c != "\\" else repr(c)[1:-1] for c in text)


def write_string(text: str) -> str:
    return f'"{escaped(text)}"'


def write_pattern(text: str) -> str:
    return f'r"{text}"' if text.isprintable() and "\\" in text and '"' not in text else write_string(text)


def write_lines(text: str) -> str:
    """A long text, with its lines as they are."""
    lines = ("\t".join(map(escaped, line.split("\t"))) for line in text.split("\n"))
    body = re.sub(r'\\(["\\])', lambda found: '"' if found[1] == '"' else found[0], "\n".join(lines))
    return '"""\\\n' + re.sub(r'"(?=""|"?\Z)', r'\\"', body) + '"""'
