"""`python -m webcl` is the `webcl` command."""

import sys

from webcl._cli import main

sys.exit(main())
