"""The thin facade over all stages. `smvgen` itself exports the public names."""
