"""Finds the checks in a module, and rewrites it so that each can be made wrong at run time."""

import ast
import copy
from collections import Counter

import spec

ERRORS = {name for name, value in spec.constants().items() if value < 0} | set(spec.ERRORS_WITHOUT_CONSTANT)
SLIPS = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
}


def expression(text):
    return ast.parse(text, mode="eval").body


def slips(node):
    """Yield the nodes that a slip of the pen could put in the place of this one."""
    if isinstance(node, ast.BoolOp):
        for index in range(len(node.values)):
            rest = node.values[:index] + node.values[index + 1 :]
            yield ast.BoolOp(node.op, rest) if len(rest) > 1 else rest[0]
    elif isinstance(node, ast.Compare):
        for index, operator in enumerate(node.ops):
            if type(operator) in SLIPS:
                operators = [*node.ops[:index], SLIPS[type(operator)](), *node.ops[index + 1 :]]
                yield ast.Compare(node.left, operators, node.comparators)
    elif isinstance(node, ast.BinOp) and type(node.op) in SLIPS:
        yield ast.BinOp(node.left, SLIPS[type(node.op)](), node.right)
    elif isinstance(node, ast.Name) and node.id in ("any", "all"):
        yield ast.Name("all" if node.id == "any" else "any")


def wrong_conditions(condition):
    """Yield the text of each mutant of a condition: never, always, and each slip anywhere inside it."""
    yield from ("False", "True")
    for node in ast.walk(condition):
        for replacement in slips(node):
            yield ast.unparse(copy.deepcopy(condition, {id(node): replacement}))


class Instrumenter(ast.NodeTransformer):
    """Rewrites one module. `mutants` then has the line of each mutant, by a name that survives edits."""

    def __init__(self, module, raisers):
        self.scope = [module]
        self.raisers = raisers
        self.mutants = {}
        self.seen = Counter()

    def add(self, node, before, after):
        name = f"{'.'.join(self.scope)}: {before} -> {after}"
        self.seen[name] += 1
        name += f" #{self.seen[name]}" if self.seen[name] > 1 else ""
        self.mutants[name] = node.lineno
        return name

    def raises(self, statement):
        """Whether a statement is a raise, or the call of a function that always raises."""
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
            return ast.unparse(statement.value.func).rpartition(".")[2] in self.raisers
        return isinstance(statement, ast.Raise)

    def visit_FunctionDef(self, node):
        """Mutate each `if` with a raise in a branch, and all those of a function that ends in a raise."""
        self.scope.append(node.name)
        for statement in [inner for inner in ast.walk(node) if isinstance(inner, ast.If)]:
            if any(map(self.raises, [statement.body[-1], *statement.orelse[-1:], node.body[-1]])):
                self.mutate_condition(statement)
        self.generic_visit(node)
        self.scope.pop()
        return node

    def mutate_condition(self, statement):
        original = ast.unparse(statement.test)
        choices = [
            f"({wrong}) if _switch.plays({self.add(statement, original, wrong)!r}) else "
            for wrong in dict.fromkeys(wrong_conditions(statement.test))
        ]
        statement.test = expression(f"{''.join(choices)}({original})")

    def visit_Compare(self, node):
        return node  # a name that is only compared is never raised

    def visit_Dict(self, node):
        node.values = [self.visit(value) for value in node.values]  # nor is a key
        return node

    def visit_Constant(self, node):
        if node.value not in ERRORS:
            return node
        return expression(
            f"_switch.ErrorName({node.value!r}, {self.add(node, node.value, 'another error')!r})"
        )

    def visit_ClassDef(self, node):
        self.scope.append(node.name)
        self.generic_visit(node)
        self.scope.pop()
        if node.name == "WebCLException":
            [constructor] = [member for member in node.body if getattr(member, "name", "") == "__init__"]
            constructor.body.insert(0, ast.parse("name = _switch.name_to_raise(name)").body[0])
        return node


def always_raising(source):
    """Return the names of a module's functions that never return."""
    functions = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
    return {node.name for node in functions if getattr(node.returns, "id", None) == "NoReturn"}


def instrument(module, source, raisers):
    """Return a module's source with all its mutants in it, and their lines by name."""
    instrumenter = Instrumenter(module, raisers)
    tree = instrumenter.visit(ast.parse(source))
    futures = sum(getattr(statement, "module", "") == "__future__" for statement in tree.body)
    tree.body.insert(1 + futures, ast.parse("from conformance.mutation import switch as _switch").body[0])
    return ast.unparse(tree), instrumenter.mutants
