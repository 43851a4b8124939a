"""The explorer: `app` has the JSON API, `served` what it asks of a model, and `static` the page."""
