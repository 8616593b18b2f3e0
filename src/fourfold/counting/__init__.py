"""The passes over rows: the only place with threads and tuning."""
