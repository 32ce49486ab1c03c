"""What `benches/run` and `benches/limits` share."""
