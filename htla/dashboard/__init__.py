"""All the Streamlit code."""
