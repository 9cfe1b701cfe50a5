"""`python -m decodebook.learn.build`. The work is done in authoring/."""

import sys

from .authoring.build import main

if __name__ == "__main__":
    sys.exit(main())
