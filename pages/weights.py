"""Until `st.navigation` has run once, Streamlit looks here for a link to /weights."""

from htla.dashboard.site import show

show()
