"""Install Tempomix in .venv if need be, and start it. Arguments go to `tempomix serve`."""

import sys

from environment import become, install

if __name__ == "__main__":
    install("runtime")
    become("tempomix", "serve", *sys.argv[1:])
