"""The script that `htla` gives to Streamlit. Its one argument, if any, is what to open on."""

import sys

from htla.dashboard.site import show

if __name__ == "__main__":
    show(*sys.argv[1:2])
