"""The front end from first step to last."""

from collections.abc import Sequence

from webcl._language.diagnostics import Diagnostic, Rejected, format_log
from webcl._language.preprocessor import Preprocessed, preprocess
from webcl._language.program import Program
from webcl._language.reader import chains, environment, lexical, libclang, rules, splats
from webcl._language.reader.declarations import read_unit
from webcl._language.reader.scope import Violation
from webcl._language.target import Target
from webcl._language.tree import Unit
from webcl._language.writer.unit import write_program


def run(source: str, target: Target, options: Sequence[str], name: str) -> Program:
    """See `webcl._language.translate`."""
    text = splats.shield(preprocess(source, environment.macros(target, options), name))
    diagnostics = list(text.warnings)
    try:
        diagnostics += lexical.check(text, target)
        unit = _read(text, target, options, diagnostics)
        rules.check(unit)
        program = write_program(unit, target, lexical.forbids_contraction(text))
    except Violation as violation:
        error = text.source.diagnostic("error", violation.message, violation.line, violation.column)
        raise Rejected(_filtered([*diagnostics, error], options)) from None
    except libclang.CrashError:
        message = "clang failed on this program without saying where; check it a part at a time"
        raise Rejected([text.source.diagnostic("error", message, 1, 1)]) from None
    program.warnings = format_log(_filtered(diagnostics, options))
    return program


def _read(text: Preprocessed, target: Target, options: Sequence[str], diagnostics: list[Diagnostic]) -> Unit:
    """Parse with clang, adding to `diagnostics`, and copy the result out before clang frees it."""
    prelude = environment.prelude(target, {token.text for token in text.tokens})
    with libclang.parse(prelude, chains.cut(text).text, environment.flags(target, options)) as parsed:
        for severity, message, offset in parsed.diagnostics():
            at = text.token_at(offset)
            worded = splats.reworded(message, at)
            diagnostics.append(text.source.diagnostic(severity, worded, at.line, at.column))
        shown = _filtered(diagnostics, options)
        if any(diagnostic.severity == "error" for diagnostic in shown):
            raise Rejected(shown)
        return read_unit(parsed, text, target)


def _filtered(diagnostics: list[Diagnostic], options: Sequence[str]) -> list[Diagnostic]:
    if "-w" in options:
        return [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]
    if "-Werror" in options:
        return [diagnostic._replace(severity="error") for diagnostic in diagnostics]
    return diagnostics
