"""`python -m tangency_editor` is the `tangency` command."""

import sys

from tangency_editor.launch import main

if __name__ == "__main__":
    sys.exit(main())
