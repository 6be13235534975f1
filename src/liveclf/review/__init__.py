"""Check and correct finished recordings in the browser. `static/` holds the page."""
