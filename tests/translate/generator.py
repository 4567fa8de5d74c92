"""Random JavaScript programs that end, and print all that they compute.

Most variables keep to one kind of value, so that the translator can choose Python's own operators, and some do not.
"""

import random

INTEGERS = [
    "0",
    "1",
    "2",
    "3",
    "5",
    "7",
    "8",
    "31",
    "33",
    "255",
    "-1",
    "-4",
    "1000",
    "0x7fffffff",
    "4294967295",
    "1103515245",
]
FLOATS = ["0.5", "2.5", "-1.5", "8.0", "0.1", "1e21", "1e-7", "0.0"]
STRINGS = ['""', '"a"', '"12"', '" 3.5 "', '"0"', '"b{c}"', "'q\"'", r'"\\n\n"', '"0x1f"', '"é"']
OTHERS = ["null", "undefined", "true", "false", "NaN", "Infinity", "[]", "[4]", "[1, 2]", "({})"]
BITWISE = ["&", "|", "^", "<<", ">>", ">>>"]
FORMATS = ["toFixed(2)", "toFixed()", "toPrecision(3)", "toExponential(1)"]
VARIABLES = {"int": ["a", "b", "len"], "float": ["x", "lambda"], "text": ["s", "t"], "any": ["u", "v"]}
START = """
var a = 3, b = 10, len = 4, x = 1.5, lambda = -2.25, s = "ab", t = "7", u, v = null, i = 0, j = 0;
var list = [1, 2, 3], ints = new Int32Array(4), floats = new Float32Array(4), bytes = new Uint8ClampedArray(4);
var o = {n: 1, from: "k", bump: function (k) { this.n += k; return this.n; }};
function Point(n) { this.n = n; }
Point.prototype.twice = function () { return this.n * 2; };
"""
END = """
console.log(a, b, len, x, lambda, s, t, u, v);
console.log(list.join("|"), ints.join(), floats.join(), bytes.join(), JSON.stringify(o));
"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.functions, self.counters, self.labels = [], [], []
        self.names = 0
        self.inside = False

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def variable(self, kind):
        return self.pick(*VARIABLES[kind])

    def value(self, kind, depth=2):
        if kind == "any":
            kind = self.pick("int", "float", "text", "test", "mixed", "mixed")
        return getattr(self, kind)(depth - 1)

    def int(self, depth):
        if depth < 0:
            return self.pick(
                f"({self.pick(*INTEGERS)})", self.variable("int"), self.pick(*self.counters, "2")
            )
        n, f, anything = (lambda kind=kind: self.value(kind, depth) for kind in ("int", "float", "any"))
        return self.pick(
            lambda: f"({n()} {self.pick('+', '-', '*', '%')} {n()})",
            lambda: f"({n()} {self.pick('+', '-', '*')} {n()})",
            lambda: f"({self.pick(n, n, f, anything)} {self.pick(*BITWISE)} {self.pick(n, n, anything)})",
            lambda: f"({self.pick('-', '~', '+')} {n()})",
            lambda: f"Math.{self.pick('floor', 'ceil', 'round', 'abs')}({self.pick(n, f)})",
            lambda: f"Math.{self.pick('min', 'max')}({n()}, {n()})",
            lambda: self.pick("{}++", "{}--", "++{}", "--{}").format(self.variable("int")).join("()"),
            lambda: f"({self.variable('int')} {self.pick('=', '+=', '*=', '^=')} {n()})",
            lambda: f"{self.pick('list', self.text(-1), 'ints')}.length",
            lambda: f"({self.value('test', depth)} ? {n()} : {n()})",
            lambda: self.int(-1),
        )

    def float(self, depth):
        if depth < 0:
            return self.pick(f"({self.pick(*FLOATS)})", self.variable("float"))
        n, f = (lambda kind=kind: self.value(kind, depth) for kind in ("int", "float"))
        return self.pick(
            lambda: f"({self.pick(n, f)} {self.pick('+', '-', '*', '/', '/', '%')} {self.pick(n, f)})",
            lambda: f"({n()} / {n()})",
            lambda: f"Math.sqrt({self.pick(n, f)})",
            lambda: self.element(depth),
            lambda: f"{self.pick('parseInt', 'parseFloat', 'Number')}({self.value('any', depth)})",
            lambda: f"o.bump({n()})",
            lambda: f"new Point({f()}).twice()",
            lambda: f"({self.variable('float')}++)",
            lambda: self.float(-1),
        )

    def element(self, depth):
        index = self.pick(
            "0", "3", "-1", "1.5", "len / 2", "a++ % 5", lambda: f"{self.value('int', depth)} % 6"
        )
        return f"{self.pick('list', 'ints', 'floats', 'bytes')}[{index}]"

    def text(self, depth):
        if depth < 0:
            return self.pick(self.pick(*STRINGS), self.variable("text"))
        s, n, anything = (lambda kind=kind: self.value(kind, depth) for kind in ("text", "int", "any"))
        return self.pick(
            lambda: f"({s()} + {anything()}).slice(-30)",
            lambda: f"({anything()} + {self.pick(*STRINGS)} + {anything()}).substr(0, 30)",
            lambda: f"`<${{{anything()}}}>`.substring(0, 30)",
            lambda: f"(typeof {anything()})",
            lambda: f"(+{self.value('float', depth)}).{self.pick(*FORMATS)}",
            lambda: f"({n()} | 0).toString(16)",
            lambda: f"{s()}.{self.pick('charAt', 'slice', 'substring')}({n()})",
            lambda: self.text(-1),
        )

    def test(self, depth):
        kind = self.pick("int", "float", "text", "any")
        if depth < 0:
            return self.variable(kind)
        one, other = (
            lambda kind=kind: self.value(kind, depth) for kind in (kind, self.pick(kind, kind, "any"))
        )
        return self.pick(
            lambda: f"({one()} {self.pick('<', '<=', '>', '>=', '==', '!=', '===', '!==')} {other()})",
            lambda: (
                f"({one()} {self.pick('==', '!=', '===', '!==')} {self.pick('null', 'undefined', '0', 'true')})"
            ),
            lambda: f"({self.value('int', depth)} % 2 {self.pick('== 0', '== 1', '')})",
            lambda: f"(!{one()})",
            lambda: f"({self.value('test', depth)} {self.pick('&&', '||')} {other()})",
        )

    def mixed(self, depth):
        if depth < 0:
            return self.pick(self.pick(*OTHERS), self.variable("any"))

        def anything():
            return self.value("any", depth)

        return self.pick(
            lambda: f"({anything()} {self.pick('+', '-', '*', '/', '%', '&&', '||')} {anything()})",
            lambda: f"({anything()}, {anything()})",
            lambda: f"o{self.pick('.n', '.from', '.none', '[t]')}",
            lambda: f"{self.text(-1)}[{self.int(-1)}]",
            lambda: (
                f"{self.pick(*self.functions, 'String')}({', '.join(anything() for _ in range(self.pick(1, 1, 2, 3)))})"
                if self.functions
                else anything()
            ),
            lambda: f"list.map(e => e + {self.int(-1)}).length",
            lambda: self.mixed(-1),
        )

    def block(self, depth):
        return "{\n" + "\n".join(self.statement(depth - 1) for _ in range(self.pick(1, 2, 3))) + "\n}"

    def simple(self):
        kind = self.pick(*VARIABLES)
        operators = {"text": ["="], "any": ["=", "=", "-=", "|="]}.get(kind, ["=", "+=", "-=", "*=", "%="])
        return self.pick(
            lambda: f"{self.variable(kind)} {self.pick(*operators)} {self.value(kind)};",
            lambda: f"console.log({self.value(kind, 3)});",
            lambda: f'console.log("is " + {self.value("any")} + {self.value(kind)});',
            lambda: (
                f"{self.element(1)} {self.pick('=', '=', '+=', '>>=')} {self.value(self.pick('int', 'float'))};"
            ),
            lambda: f"o.{self.pick('n', 'from')} = {self.value('int')};",
            lambda: f"{self.value('test')} && ({self.variable('int')}++, {self.element(0)}--);",
        )

    def jump(self):
        jumps = [f"{verb} {label}" for label in self.labels for verb in ("break", "continue")]
        jumps += ["break", "continue"] * bool(self.labels) + [f"return {self.value('any')}"] * self.inside
        return f"if ({self.value('test')}) {self.pick(*jumps)};" if jumps else self.simple()

    def loop(self, depth):
        free = [name for name in "ij" if name not in self.counters and not self.inside]
        counter, label, fuel = self.pick(*free, self.fresh("k")), self.fresh("L"), self.fresh("fuel")
        start = f"{'' if counter in free else self.pick('var', 'let')} {counter}"
        bound = self.pick("3", "2.5", "ints.length", "Math.min(len, 4)", "b % 4", "Math.min(list.length, 5)")
        self.counters.append(counter)
        self.labels.append(label)
        body = self.block(depth)
        self.counters.pop()
        self.labels.pop()
        after = f" console.log({counter});" * (self.pick(0, 0, 1) and not start.startswith("let"))
        keep = f"{fuel}.push(() => {counter});"
        return self.pick(
            f"{label}: for ({start} = 0; {counter} {self.pick('<', '<=')} {bound}; "
            f"{counter}{self.pick('++', ' += 2')}) {body}{after}",
            f"{label}: for ({start} = 3; {counter} {self.pick('>', '>=')} {self.pick('0', '-1.5')}; "
            f"{counter}--) {body}{after}",
            f"var {fuel} = []; {label}: for ({start} = 0; {counter} < 3; ++{counter}) {{ {keep} {body} }} "
            f"console.log({fuel}.map(f => f()));",
            f"var {counter} = 0; {label}: do {body} while (++{counter} < 3);",
            f"var {counter} = 3; {label}: while ({counter}--) {body}",
            f"{label}: for (var {counter} in {{p: 1, 2: 1}}) {body}",
        )

    def switch(self, depth):
        labels = self.random.sample(["case 0:", "case 1:", "case 2:", 'case "7":', "default:"], 4)
        ends = self.pick(["break;"], ["break;", "", "if (a & 1) break;"])
        cases = [
            f"{label} {self.pick('', lambda: self.statement(depth - 1) + self.pick(*ends))}"
            for label in labels
        ]
        return f"switch ({self.pick('t', 'a & 3', 'b++ % 3', 'u')}) {{\n" + "\n".join(cases) + "\n}"

    def statement(self, depth):
        if depth < 0:
            return self.pick(self.simple, self.simple, self.simple, self.jump)
        return self.pick(
            self.simple,
            self.simple,
            self.simple,
            self.jump,
            lambda: self.loop(depth),
            lambda: self.switch(depth),
            lambda: f"if ({self.value('test')}) {self.block(depth)} else {self.block(depth)}",
            lambda: f"{{ let b = {self.int(-1).replace('b', 'a')}; {self.block(depth)} console.log(b); }}",
            lambda: (
                f"try {{ {self.block(depth)} if ({self.value('test')}) throw {self.value('any')}; }} "
                "catch (e) { console.log(e); }"
            ),
        )

    def function(self):
        name, self.inside = self.fresh("f"), True
        local = self.pick("", "var x;", "var a = 1;", "var t = s;")
        end = self.pick("", "return u;", "return a;")
        text = f"function {name}({self.pick('u', 'u, v', '')}) {{ {local} {self.block(1)} {end} }}"
        self.inside = False
        self.functions.append(name)
        return text

    def program(self):
        functions = "\n".join(self.function() for _ in range(self.pick(0, 1, 3)))
        body = START + "\n".join(self.statement(2) for _ in range(self.pick(3, 8))) + END + functions
        return self.pick(body, f"(function () {{{body}}})();")


def program(seed):
    return Generator(seed).program()
