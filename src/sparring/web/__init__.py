"""The server of the browser app. A game plugs in through `adapter.WebAdapter`."""
