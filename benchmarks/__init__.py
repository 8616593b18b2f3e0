"""fourfold beside its peers. Each `bench_*.py` has a `cases()` that yields Case objects."""
