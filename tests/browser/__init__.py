"""The pages in Chromium. As a package, these tests share one browser."""
