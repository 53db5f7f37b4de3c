"""Our worlds for Stable-Baselines3. Only `vec_env` needs the extra."""
