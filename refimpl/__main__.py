"""`python -m refimpl` is the same as `refimpl`."""

import sys

from refimpl.cli import main

sys.exit(main())
