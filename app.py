"""The dashboard, for `streamlit run app.py`."""

from htla.dashboard.site import show

show()
