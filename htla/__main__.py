import sys

from htla.cli import main

sys.exit(main())
