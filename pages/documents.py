"""Until `st.navigation` has run once, Streamlit looks here for a link to /documents."""

from htla.dashboard.site import show

show()
