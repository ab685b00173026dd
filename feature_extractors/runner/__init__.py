"""The one runner: workers, batches and the cache. `measuring.measure` is the way in."""
