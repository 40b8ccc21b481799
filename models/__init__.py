"""Pure computation: text, clustering, the window, truth discovery, credibility. Not public API."""
