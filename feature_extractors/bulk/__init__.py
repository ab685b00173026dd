"""Bulk jobs: folders, archives and shards in, tables out. `run.run_bulk` is the way in."""
