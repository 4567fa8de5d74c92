"""The front end from first step to last."""

import re
from collections.abc import Sequence
from itertools import accumulate

from webcl._language import footprint, limits, passes, spills, usage, writer
from webcl._language.diagnostics import Diagnostic, Rejected, format_log
from webcl._language.interface import Features, Kernel
from webcl._language.preprocessor import Preprocessed, preprocess
from webcl._language.program import Program
from webcl._language.proof.divergence import functions_to_mask, untrusted_conditions
from webcl._language.proof.outline import Outline
from webcl._language.proof.short_loops import mark_short_loops
from webcl._language.reader import chains, environment, lexical, libclang, rules, splats, wording
from webcl._language.reader.declarations import read_unit
from webcl._language.reader.scope import Violation
from webcl._language.signatures import parameters_of, uses_groups
from webcl._language.target import Target
from webcl._language.tree import Function, Site, SiteKind, Unit

_BRACKETS = re.compile(r"[][(){}]")
_FULLEST = Features(report=True, stop=True, rolled=True)
_UTF_16 = re.compile(r"(?:[^\0]\0){8}")


def run(source: str, target: Target, options: Sequence[str], name: str) -> Program:
    """See `webcl._language.translate`."""
    if _UTF_16.search(source, 0, 64):
        message = "this text is UTF-16 that was read a byte at a time; save the file as UTF-8"
        raise Rejected([Diagnostic("error", message, name, 1, 1, "")])
    text = splats.shield(preprocess(source, environment.macros(target, options), name))
    diagnostics = list(text.warnings)
    try:
        diagnostics += lexical.check(text, target)
        unit = _read(text, target, options, diagnostics)
        rules.check(unit)
        unit.preamble = _pragmas(text, target)
        _place_stop_sites(unit, target)
        if not target.gpu:
            _place_split_sites(unit)
        if target.debugging:
            unit.marks, unit.numbers_objects = usage.marks_of(unit), True
        fullest = passes.lower(unit, passes.Variant(target, frozenset(), _FULLEST))
        _check_brackets(fullest)
    except Violation as violation:
        error = text.source.diagnostic("error", violation.message, violation.line, violation.column)
        raise Rejected(_filtered([*diagnostics, error], options)) from None
    except libclang.CrashError:
        message = "clang failed on this program without saying where; check it a part at a time"
        raise Rejected([text.source.diagnostic("error", message, 1, 1)]) from None
    return Program(unit, target, _kernels(unit, fullest, target), format_log(_filtered(diagnostics, options)))


def _read(text: Preprocessed, target: Target, options: Sequence[str], diagnostics: list[Diagnostic]) -> Unit:
    """Parse with clang, adding to `diagnostics`, and copy the result out before clang frees it."""
    prelude = environment.prelude(target, {token.text for token in text.tokens})
    with libclang.parse(prelude, chains.cut(text).text, environment.flags(target, options)) as parsed:
        for severity, message, offset in parsed.diagnostics():
            at = text.token_at(offset)
            worded = wording.reworded(splats.reworded(message, at), target)
            diagnostics.append(text.source.diagnostic(severity, worded, at.line, at.column))
        shown = _filtered(diagnostics, options)
        if any(diagnostic.severity == "error" for diagnostic in shown):
            raise Rejected(shown)
        return read_unit(parsed, text, target)


def _pragmas(text: Preprocessed, target: Target) -> list[str]:
    lines = [f"#pragma OPENCL EXTENSION {name} : enable" for name in environment.enabled_extensions(target)]
    return lines + ["#pragma OPENCL FP_CONTRACT OFF"] * lexical.forbids_contraction(text)


def _place_stop_sites(unit: Unit, target: Target) -> None:
    """The reader has given every loop one."""
    for function in unit.functions.values():
        if function.kernel and target.gpu:
            function.site = _add_site(unit, "entry", function)
    mark_short_loops(unit, target.gpu)


def _place_split_sites(unit: Unit) -> None:
    for kernel in (each for each in unit.functions.values() if each.kernel):
        outline = Outline(unit, kernel)
        if untrusted_conditions(outline, outline.stoppable_loops()):
            kernel.split_site = _add_site(unit, "split", kernel)


def _add_site(unit: Unit, kind: SiteKind, kernel: Function) -> int:
    number = max(unit.sites, default=-1) + 1
    unit.sites[number] = Site(kind, kernel.line, kernel.column, kernel.name)
    return number


def _check_brackets(lowered: Unit) -> None:
    for function in lowered.functions.values():
        brackets = _BRACKETS.findall(writer.write_function(function))
        if (
            max(accumulate(1 if bracket in "([{" else -1 for bracket in brackets))
            > limits.MAX_WRITTEN_BRACKETS
        ):
            message = f"'{function.name}' is nested too deeply for a driver once guarded; use more variables"
            raise Violation(message, function.line, function.column)


def _kernels(unit: Unit, lowered: Unit, target: Target) -> dict[str, Kernel]:
    private_bytes = footprint.variable_bytes(unit, lowered)
    masked = functions_to_mask(unit)
    with_masks = passes.mask(unit, passes.Variant(target, frozenset(), _FULLEST)) if masked else unit

    def saved_bytes(name: str) -> int:
        """Of the variant that needs more."""
        plain = 0 if target.gpu else spills.saved_bytes(unit, name)
        return max(plain, spills.saved_bytes(with_masks, name, masked=True)) if name in masked else plain

    return {
        name: Kernel(
            name,
            parameters_of(function),
            function.required_group_size,
            local_bytes=sum(each.type.size for each in function.variables if each.space == "local"),
            private_bytes=private_bytes[name] + saved_bytes(name),
            uses_groups=uses_groups(unit, function),
        )
        for name, function in unit.functions.items()
        if function.kernel
    }


def _filtered(diagnostics: list[Diagnostic], options: Sequence[str]) -> list[Diagnostic]:
    if "-w" in options:
        return [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]
    if "-Werror" in options:
        return [diagnostic._replace(severity="error") for diagnostic in diagnostics]
    return diagnostics
