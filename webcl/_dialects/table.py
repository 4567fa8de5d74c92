"""Every older form. `webcl.strict`, the JavaScript bridge and the manual's table all read these rows."""

from webcl._dialects import commands, context, devices, events, kernel, memory, program, root
from webcl._dialects.forms import Forms

FORMS = Forms(
    *(
        row
        for each in (root, devices, context, memory, program, kernel, commands, events)
        for row in each.FORMS.rows
    )
)
