"""Grid worlds: one compiled kernel that runs any world file."""
