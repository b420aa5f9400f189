import sys

from milenio.cli import main

sys.exit(main())
