"""Until `st.navigation` has run once, Streamlit looks here for a link to /budget."""

from htla.dashboard.site import show

show()
