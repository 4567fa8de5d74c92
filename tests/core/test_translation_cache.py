"""The cache of translated programs."""

import subprocess

import pytest

from tests.core.programs import SETUP
from tests.processes import command_for, output_of
from webcl import _language as language
from webcl._kernels import translation_cache

SOURCE = "kernel void k(global int* a) { a[0] = N; }"


@pytest.fixture
def entries(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return lambda: list((tmp_path / "webcl" / "programs").iterdir())


def text(number, **target):
    return translation_cache.translate(SOURCE, language.Target(**target), [f"-DN={number}"]).source()


def test_options_and_target_are_part_of_the_key(entries):
    assert text(123) == text(123) != text(456)
    text(123, address_bits=32)
    assert len(entries()) == 3


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-9], lambda b: b.replace(b"123", b"124")])
def test_a_damaged_entry_is_only_a_miss(entries, damage):
    expected = text(123)
    [entry] = entries()
    entry.write_bytes(damage(entry.read_bytes()))
    assert text(123) == expected


def test_the_cache_is_bounded(entries, monkeypatch):
    monkeypatch.setattr(translation_cache, "MAX_ENTRIES", 4)
    for number in range(12):
        text(number)
        assert len(entries()) <= 4


def test_only_entries_are_deleted(entries, monkeypatch):
    monkeypatch.setattr(translation_cache, "MAX_ENTRIES", 2)
    text(0)
    (notes := entries()[0].with_name("notes")).touch()
    for number in range(1, 6):
        text(number)
    assert notes.exists()


def test_processes_may_fill_it_at_once_and_then_need_no_parser(entries):
    report = "launch(); print(first(), 'webcl._language.reader' in sys.modules)"
    racers = [
        subprocess.Popen(command_for(SETUP, report), stdout=subprocess.PIPE, text=True) for _ in range(2)
    ]
    assert [racer.communicate()[0].split()[0] for racer in racers] == ["1", "1"]
    assert len(entries()) == 1
    assert output_of(SETUP, report) == "1 False"
