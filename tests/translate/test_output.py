"""What a port looks like, and what it says of the parts that it could not translate."""

import ast
import textwrap

import pytest

from tests.translate.sides import ported, printed_by
from webcl import js


def body_of(source, folder):
    """The port without its heading and imports."""
    text = ported(textwrap.dedent(source), folder).text
    last = max(node.end_lineno for node in ast.parse(text).body if isinstance(node, ast.ImportFrom))
    return "\n".join(text.splitlines()[last:]).strip()


def test_a_port_reads_beside_its_original(tmp_path):
    source = """
        /**
         * Fills and launches.
         */
        function launch(queue, kernel, n) {
          var data = new Float32Array(n * 2), i; // two to an item

          for (i = 0; i < data.length; i++) {
            // A ramp.
            data[i] = i % 2 ? i / 4 : i + 1;
          }
          switch (n) {
            case 1:
            case 2: console.log("only " + n + " items"); break;
            default: queue.enqueueNDRangeKernel(kernel, 1, null, [n], [8]); // all at once
          }
        }
        var context = webcl.createContext({deviceType: webcl.DEVICE_TYPE_GPU});
        launch(context.createCommandQueue(), null, 64);
    """
    expected = """
        # Fills and launches.
        def launch(queue, kernel, n):
            data = Float32Array(n * 2)
            i = undefined  # two to an item

            for i in range(data.length):
                # A ramp.
                data[i] = i / 4 if i % 2 else i + 1
            if n in (1, 2):
                console.log(f"only {n} items")
            else:
                queue.enqueueNDRangeKernel(kernel, 1, None, [n], [8])  # all at once


        context = webcl.createContext({"deviceType": webcl.DEVICE_TYPE_GPU})
        launch(context.createCommandQueue(), None, 64)
    """
    assert body_of(source, tmp_path) == textwrap.dedent(expected).strip()


def test_a_heading_stays_on_top_and_a_folder_is_named_once(tmp_path):
    source = "// Licence.\n\n// Load.\nconsole.log(early, __dirname + '/a', __dirname + '/b');\nvar early;"
    lines = list(filter(None, ported(source, tmp_path).text.splitlines()))
    assert lines[1] == "# Licence."
    assert lines[-3:] == [
        "__dirname = str(Path(__file__).resolve().parent)",
        "# Load.",
        'console.log(early, f"{__dirname}/a", f"{__dirname}/b")',
    ]


def test_a_table_keeps_its_rows(tmp_path):
    rows = [", ".join(str(row * 100 + column) for column in range(12)) + "," for row in range(1, 4)]
    source = f"var table = new Int32Array([\n{rows[0]} // one\n// two\n{rows[1]}\n{rows[2]}\n]);"
    lines = body_of(source, tmp_path).splitlines()
    assert [line.strip() for line in lines[2:6]] == [f"{rows[0]}  # one", "# two", *rows[1:]]


@pytest.mark.parametrize(
    ("code", "what"),
    [
        ('document.createElement("canvas").getContext("experimental-webgl").clear(0)', "WebGL"),
        ('$("#a").hide()', "jQuery"),
        ('eval("1")', "`eval`"),
        ('new Function("return 1")', "`Function(...)`"),
        ("class A {}", "a class"),
        ("var [a, b] = [1, 2]", "destructuring"),
        ("with (Math) { PI; }", "`with`"),
        ("(async function () {})()", "an async function or a generator"),
        ("new Map()", "`Map`"),
        ("[[1]].flat()", "the method `flat`"),
        ("new Date().setHours(1)", "Date.setHours"),
        ("WebCLKernel.prototype.run = 1", "the prototype of a WebCL class"),
        ("RegExp.$1", "RegExp.$1"),
        ("document.body.offsetWidth", "an element's offsetWidth"),
        ("/(?<=a+)b/.test('')", "a regular expression that Python lacks"),
        (
            "(function (a) { a = 2; return arguments[0]; })(1)",
            "a change to a parameter that `arguments` would show",
        ),
        (
            "for (let i = 0; i < 2; i++) (() => i++)()",
            "a function that shares a changing `let` variable with its loop",
        ),
    ],
)
def test_what_is_not_translated_is_marked_listed_and_raises_when_reached(code, what, tmp_path):
    page = (
        f"<script>function risky() {{\ntry {{ {code}; }} catch (e) {{}} }}\nconsole.log('loaded');\n</script>"
    )
    port = ported(page, tmp_path, "page.html")
    assert [(place.line, text) for place, text in port.problems] == [(2, what)]
    assert f"# NOT TRANSLATED: {what} (page.html:2)\n" in port.text
    assert port.text.endswith(f"# Not translated:\n#   {what} (page.html:2)\n")
    assert printed_by(port.text, tmp_path) == "loaded\n"
    with pytest.raises(js.Untranslated):
        printed_by(port.text + "risky()", tmp_path)


def test_a_library_that_is_left_out_is_listed_and_its_names_raise(tmp_path):
    page = '<script src="lib/jquery-1.9.min.js"></script><script>if (typeof plot) plot();</script>'
    port = ported(page, tmp_path, "page.html")
    assert "the library 'lib/jquery-1.9.min.js'" in [what for _, what in port.problems]
    with pytest.raises(js.Untranslated, match="plot"):
        printed_by(port.text, tmp_path)


HOSTILE = [
    '"""',
    "'''",
    '\\"; print(1) #',
    "{print(1)}",
    "\\",
    '"',
    "\f",
    "\0",
    "\u2028",
    "\\N{DASH}",
    "%s",
    "\x85",
]


@pytest.mark.parametrize("text", HOSTILE, ids=ascii)
def test_text_stays_text(text, tmp_path):
    """In a string, a sum, a template, a key, a comment and the page itself."""
    literal = "".join(f"\\u{ord(c):04x}" if c in "\\\"'\0\u2028" else c for c in text)
    remark = text.replace("\u2028", "").replace("\0", "")
    page = f"""<script id="k" type="x-kernel">{remark}</script><script>
        // {remark} print(2)
        var n = 1; /* {remark}
        print(3) */
        console.log("{literal}" + n + `{literal}${{n}}` + Object.keys({{"{literal}": 1}}) + k.text);
    </script>{remark}"""
    assert (
        printed_by(ported(page, tmp_path, 'a"""b.html').text, tmp_path) == f"{text}1{text}1{text}{remark}\n"
    )


def test_an_object_with_many_methods_needs_no_helpers(tmp_path):
    methods = "".join(f"lib.f{number} = function (a) {{ return a[0] + a[1]; }};\n" for number in range(40))
    text = body_of(f"var lib = {{}};\n{methods}console.log(lib.f39([1, 2]));", tmp_path)
    assert text.count("a[0] + a[1]") == 40


def test_a_long_product_is_made_a_float_once(tmp_path):
    text = body_of("var x = 3; for (var i = 0; i < 9; i++) x = x * x * x + x * Math.abs(x);", tmp_path)
    assert text.endswith("x = x * float(x) * x + x * float(Math.abs(x))")
