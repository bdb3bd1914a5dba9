"""The app's own API, a module a page."""
