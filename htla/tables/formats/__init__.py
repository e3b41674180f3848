"""The file formats: text and workbooks in, and .xlsx out."""
