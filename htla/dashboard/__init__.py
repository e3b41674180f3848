"""What the pages share. With `app.py` and `pages/`, it is all the Streamlit code."""
