"""The report as one HTML page, which needs no other file and runs no script."""

from collections import Counter
from html import escape
from pathlib import Path
from urllib.parse import quote

from conformance.report import khronos

STYLE = Path(__file__).with_name("page.css")


def render(report):
    """Return the page for a report."""
    about = f"webcl {report['webcl']} · Python {report['python']} · {report['system']} · {report['date']}"
    cards = "".join(card(index, device) for index, device in enumerate(report["devices"]))
    sections = "".join(map(section_of, report["sections"]))
    sections += "".join(khronos.render(index, device) for index, device in enumerate(report["devices"]))
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>WebCL conformance report</title>
<style>{STYLE.read_text(encoding="utf-8")}</style>
<h1>WebCL conformance report</h1>
<div class="cards">{cards}</div>
<p><code>{escape(report["command"])}</code><br><span class="quiet">{escape(about)}</span></p>
<p class="quiet">Open a section to see its rules and tests. Each has a result for each device.
A rule is <i>unprovoked</i> if no call can bring its condition about, and a row is <i>partial</i> if
only some of its tests ran.</p>
{sections}
</html>
"""


def badge(result, text):
    return f'<span class="badge {result.replace(" ", "-")}">{escape(text)}</span>'


def totals(tally, noun):
    """Return a badge for each result, such as "3 rules passed"."""
    return " ".join(
        badge(result, f"{count:,} {noun}{'s' * (count > 1)} {result}")
        for result, count in tally.items()
        if count
    )


def card(index, device):
    return f"""<div class="card"><h2>{escape(device["name"])} {badge(device["verdict"], device["verdict"])}</h2>
<p>{escape(device["reason"])}</p><dl>
<dt>Tests<dd>{totals(device["tests"], "test")}
<dt>Exception rules<dd>{totals(device["rules"], "rule")}
<dt>Platform<dd>{escape(device["platform"])}, driver {escape(device["driver"])}
<dt>Extensions<dd>{escape(", ".join(device["extensions"]))}
<dt>Label<dd>device{index}
</dl></div>"""


def section_of(section):
    """Return a section's table, folded away unless something in it failed."""
    rows = section["rows"]
    by_device = labelled([section_totals(rows, index) for index in range(len(rows[0]["results"]))])
    summary = f'<span class="total">{"<br>".join(by_device)}</span>'
    title = escape(f"{section['id'] or ''} {section['title']}".strip())
    state = " open" if any(entry["result"] == "failed" for row in rows for entry in row["results"]) else ""
    table = "".join(row_of(row, section["id"]) for row in rows)
    return f"<details{state}><summary><b>{title}</b>{summary}</summary><table>{table}</table></details>\n"


def section_totals(rows, index):
    """Return one device's count of a section's rules, and of its other tests."""
    rules = Counter(row["results"][index]["result"] for row in rows if "error" in row)
    tests = sum((Counter(row["results"][index]["tests"]) for row in rows if "error" not in row), Counter())
    return f"{totals(rules, 'rule')} {totals(tests, 'test')}"


def labelled(results):
    """Return the devices' results, each with its device's label if there are several."""
    if len(results) == 1:
        return results
    return [f'{each}&nbsp;<span class="quiet">device{index}</span>' for index, each in enumerate(results)]


def row_of(row, section):
    """A test may have cases in several sections, so its anchor names the section."""
    anchor = row["id"] if "error" in row or section is None else f"{section}:{row['id']}"
    error = f" <code>{row['error']}</code>" if "error" in row else ""
    notes = sorted({note for entry in row["results"] for note in entry["notes"]})
    text = escape(row["text"]) + error + "".join(f"<pre>{escape(note)}</pre>" for note in notes)
    results = "<br>".join(labelled([cell(entry) for entry in row["results"]]))
    link = f'<a class="quiet" href="#{quote(anchor)}">{escape(row["id"])}</a>'
    return f'<tr id="{escape(anchor)}"><td>{text}<div>{link}</div><td class="result">{results}\n'


def cell(entry):
    """Return a result, with the numbers if there are several tests behind it."""
    several = sum(entry["tests"].values()) > 1
    return totals(entry["tests"], "test") if several else badge(entry["result"], entry["result"])
