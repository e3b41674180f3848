"""The script that `htla` gives to Streamlit."""

from htla.dashboard.site import show

if __name__ == "__main__":
    show()
