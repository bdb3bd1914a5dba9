"""The server of the browser app. Nothing here is public: `sparring ui` is the way in."""
